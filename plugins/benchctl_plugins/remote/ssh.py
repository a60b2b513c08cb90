"""ssh://, by way of the system's OpenSSH, so that all of a user's configuration applies."""

import os
import re
import shutil
from collections.abc import Iterable

from benchctl import BenchctlError, Diagnosis, MeasureError, Target, UsageError
from benchctl_plugins.remote import words

# ssh pastes user and host into a ProxyCommand, so neither may hold anything a shell would read.
URL = re.compile(
    r"ssh://(?:(?P<user>\w[\w.@-]*)@)?"
    r"(?:(?P<name>\w[\w.+-]*)|\[(?P<ipv6>[0-9a-fA-F:][0-9a-fA-F:.]+(?:%\w[\w.-]*)?)\])"
    r"(?::(?P<port>\d{1,5}))?/?",
    re.ASCII,
)
OPTIONS = (
    "BatchMode=yes",
    "ConnectTimeout=15",
    "ServerAliveInterval=5",
    "ServerAliveCountMax=3",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    # A master that is open is still used, but none is left behind.
    "ControlMaster=no",
)


class Ssh(Target):
    scheme = "ssh"
    usage = "ssh://[user@]host[:port]"
    description = "Another machine, through the system's ssh. It needs only Python 3.9 or later."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        parts = URL.fullmatch(url)
        if re.match(r"ssh://[^:@\[]*:.*@", url):
            raise UsageError(
                "An ssh:// target cannot hold a password.", "Set up a key with `ssh-copy-id`."
            )
        if not parts or not 0 < int(parts["port"] or 22) < 65536:
            raise UsageError(
                f"{url!r} is not an SSH target.",
                f"Write {self.usage}, such as ssh://pi@raspberrypi.local. "
                "Anything else belongs in ~/.ssh/config.",
            )
        self.host: str = parts["name"] or parts["ipv6"]
        # Only what the URL says is passed, because arguments beat ~/.ssh/config.
        self._port = ["-p", parts["port"]] if parts["port"] else []
        self._login = f"{parts['user']}@{self.host}" if parts["user"] else self.host

    def command(self, argv: list[str]) -> list[str]:
        options = [word for option in OPTIONS for word in ("-o", option)]
        return [*_client(), "-T", "-x", *options, *self._port, "--", self._login, words.join(argv)]

    def explain(self, exit_code: int | None, stderr: str) -> BenchctlError | None:
        said, where = words.last_line(stderr), " ".join([*self._port, self._login])
        if exit_code in (126, 127) and os.environ.get("BENCHCTL_SSH_COMMAND"):
            return MeasureError(
                f"Cannot reach {self.url}: {said}", "Check the command in BENCHCTL_SSH_COMMAND."
            )
        if exit_code != 255:
            return None
        if "HOST IDENTIFICATION HAS CHANGED" in stderr:
            return MeasureError(
                f"The host key of {self.url} has changed, so this may be another machine.",
                f"If it was reinstalled, `ssh {where}` shows how to forget the old key.",
            )
        if "Host key verification failed" in stderr:
            return MeasureError(
                f"The host key of {self.url} is unknown.",
                f"Run `ssh {where}` once by hand, and accept the key if its fingerprint is right.",
            )
        if refusal := re.search(r"Permission denied \(.*\)|Too many authentication \w+", stderr):
            return MeasureError(
                f"{self.url} refused the login: {refusal[0]}.",
                "benchctl cannot ask for a password or passphrase. Check the user name, and run "
                f"`ssh-copy-id {where}` or `ssh-add`.",
            )
        if "Could not resolve hostname" in stderr:
            return MeasureError(
                f"Cannot find {self.url}: {said}",
                "Check the name, or give its address. On a direct cable, try NAME.local.",
            )
        return MeasureError(
            f"Cannot connect to {self.url}: {said or 'ssh failed'}",
            f"Check that the host is up and runs an SSH server; `ssh -v {where}` says more.",
        )

    @classmethod
    def diagnose(cls) -> Iterable[Diagnosis]:
        found = os.environ.get("BENCHCTL_SSH_COMMAND") or shutil.which("ssh")
        remedy = "" if found else "Install OpenSSH's client to use ssh:// targets."
        yield Diagnosis("ssh", bool(found), found or "not found", remedy)


def _client() -> list[str]:
    custom = os.environ.get("BENCHCTL_SSH_COMMAND", "").strip()
    if not custom:
        return ["ssh"]
    if os.name == "nt":
        return words.split(custom, "BENCHCTL_SSH_COMMAND")
    # As with GIT_SSH_COMMAND, a shell reads the variable, and never the arguments.
    return ["/bin/sh", "-c", f'{custom} "$@"', "BENCHCTL_SSH_COMMAND"]
