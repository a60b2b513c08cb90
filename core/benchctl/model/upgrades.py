"""Recovers from the words of 0.1.0's results the facts that later ones hold as fields.

The sentences here are those that are stored, so they must not follow any rewording.
"""

import re
from collections.abc import Mapping
from typing import Any


def case_texts(values: Mapping[str, Any], label: str) -> dict[str, str]:
    pattern = ", ".join(f"{re.escape(name)}=(.*?)" for name in values)
    if match := re.fullmatch(pattern, label, re.DOTALL):
        return dict(zip(values, match.groups(), strict=True))
    return {"case": label}


def reason_fields(reason: str) -> dict[str, str | None]:
    if reason.startswith("assuming "):
        return {"assumption": reason.removeprefix("assuming ")}
    codes = {
        "one repeat gives no interval": "one-repeat",
        "the interval spans the limit": "spans-limit",
    }
    return {"reason_code": codes.get(reason)}
