"""The parameters that choose the other end of a connection, which may be the user's client."""

import re
from collections.abc import Sequence
from operator import not_
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from benchctl import Metric, Params, Requirement
from benchctl_plugins.mse.common import LIBTORRENT, PSUTIL, REQUIREMENTS, MseScenario
from benchctl_plugins.shared.programs import check_command, script_of

CLIENT_MEMORY = Metric(
    "client_memory", "B", "lower", "max", "With `client`: its peak resident memory.", True
)


class PeerParams(Params):
    peer: str
    # Unset, these are not stored, so that a history begun without them goes on.
    info_hash: str | None = Field(
        None,
        exclude_if=not_,
        description="A torrent that the client at HOST:PORT serves, as 40 hex digits.",
    )
    torrent: str | None = Field(
        None, exclude_if=not_, description="Its .torrent file, in place of `info_hash`."
    )
    client: str | None = Field(
        None,
        exclude_if=not_,
        description="In place of `peer`, the command that starts your client for each trial. It "
        "is to seed `{torrent}` from `{folder}`, and listen on `{address}` and `{port}`.",
    )
    files: list[str] = Field(
        [], exclude_if=not_, description="Files or folders to send to a remote target."
    )

    @field_validator("peer")
    @classmethod
    def _is_a_peer(cls, peer: str) -> str:
        address = re.fullmatch(r"(?:\[[\w:.%]+\]|[\w.-]+):([0-9]{1,5})", peer)
        if peer not in ("benchctl", "libtorrent") and not (address and 0 < int(address[1]) < 2**16):
            raise ValueError("expected benchctl, libtorrent, or HOST:PORT such as 127.0.0.1:6881")
        return peer

    @field_validator("info_hash")
    @classmethod
    def _is_an_info_hash(cls, info_hash: str | None) -> str | None:
        if info_hash is not None and not re.fullmatch("[0-9a-fA-F]{40}", info_hash):
            raise ValueError("expected 40 hex digits, as after `btih:` in a magnet link")
        return info_hash

    @field_validator("client")
    @classmethod
    def _is_told_what_to_seed(cls, client: str | None) -> str | None:
        if client and (lacking := [n for n in ("{torrent}", "{port}") if n not in client]):
            raise ValueError(f"the command must pass {' and '.join(lacking)} to the client")
        return check_command(client)

    @model_validator(mode="after")
    def _names_one_peer(self) -> Self:
        if self.client and self.peer != "benchctl":
            raise ValueError("give `peer` or `client`, not both")
        if self.client and (self.torrent or self.info_hash):
            raise ValueError("`client` seeds a torrent of benchctl's; name no other")
        if ":" in self.peer and not (self.info_hash or self.torrent):
            raise ValueError(
                f"set info_hash to a torrent that the client at {self.peer} serves, or `torrent` "
                "to its file"
            )
        if self.torrent and ":" not in self.peer:
            raise ValueError("`torrent` goes with a running client; set peer to its HOST:PORT")
        return self

    @property
    def is_users_client(self) -> bool:
        return bool(self.client) or ":" in self.peer


class PeerScenario(MseScenario):
    """A scenario whose other end may be libtorrent, or the user's client."""

    def requirements_for(self, params: Any) -> Sequence[Requirement]:
        if params.peer == "libtorrent":
            return (*REQUIREMENTS, LIBTORRENT, PSUTIL)
        return (*REQUIREMENTS, PSUTIL) if params.client else REQUIREMENTS

    def borrows(self, params: Any) -> Sequence[str]:
        return ["benchctl_plugins.shared.programs"]

    def files(self, params: Any) -> Sequence[str]:
        return [*filter(None, [params.torrent]), *script_of(params.client), *params.files]
