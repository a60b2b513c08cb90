"""What the declarations of all `mse` scenarios share."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from benchctl import BenchmarkView, Caveat, Finding, Requirement, Scenario

RealCipher = Literal["rc4", "aes-128-cfb", "aes-256-cfb", "aes-128-ctr", "aes-256-ctr"]
ConnectionCipher = Annotated[
    Literal["none", "header-only", RealCipher],
    Field(
        description="`none` is BitTorrent without MSE, and `header-only` is MSE with the payload "
        "in the clear. AES is non-standard."
    ),
]
GroupBits = Annotated[
    Literal[768, 1024], Field(description="Size of the DH group. 1024 is non-standard.")
]

REQUIREMENTS: Sequence[Requirement] = (
    Requirement("cryptography>=43", "cryptography"),
    Requirement("gmpy2>=2.1", "gmpy2"),
)
PSUTIL = Requirement("psutil>=5.9", "psutil")
LIBTORRENT = Requirement(
    "libtorrent>=2.0.11",
    "libtorrent",
    "Install it with: pip install libtorrent. "
    "Its wheels end at Python 3.13, and there is none for Windows on ARM.",
)


class MseScenario(Scenario):
    """The base of the `mse` scenarios, which notes what is not standard MSE."""

    requirements = REQUIREMENTS

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        every = [params for case in benchmark.cases for params in case.params.values()]
        if any(map(_is_non_standard, every)):
            yield Caveat(
                code="non-standard",
                message="AES and the 1024-bit group are not part of MSE, and mainstream clients "
                "speak neither.",
                remedy="For what real peers pay, read the figures of RC4 and the 768-bit group.",
                benchmark=benchmark.plan.name,
            )


def _is_non_standard(params: Mapping[str, Any]) -> bool:
    cipher: str = params.get("cipher", "")
    return cipher.startswith("aes") or (params.get("dh_bits") == 1024 and cipher != "none")
