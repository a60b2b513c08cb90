"""How a scenario lets its user choose a back end, and what the back ends need."""

from typing import Literal

from pydantic import Field

from benchctl import Params, Requirement

#: The measuring module with the back ends, for `Scenario.borrows`.
BACKENDS = "benchctl_plugins.shared.pqc.measure"


class BackendParams(Params):
    backend: Literal["auto", "liboqs", "cryptography", "pynacl"] = Field(
        "auto", description="auto is liboqs where it is installed, and otherwise cryptography."
    )
    classical: Literal["auto", "cryptography", "pynacl"] = Field(
        "auto",
        description="The library for X25519 and Ed25519. auto is PyNaCl beside liboqs, "
        "and otherwise the back end itself.",
    )


CRYPTOGRAPHY = Requirement("cryptography>=51", "cryptography")
REQUIREMENTS = (
    CRYPTOGRAPHY,
    Requirement("pynacl>=1.6", "nacl"),
    Requirement(
        "liboqs-python>=0.16; python_version >= '3.10'",
        "oqs",
        "pip install liboqs-python, then run `benchctl setup liboqs`.",
        optional=True,
    ),
)
