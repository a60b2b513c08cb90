"""JSON through CPython's C core alone.

Importing `json` brings in `re` and `enum`, which is a third of a worker's start. Whatever the
core cannot do, or another interpreter lacks, falls back on `json`, which also words the errors.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def dumps(value: Any) -> bytes:
    try:
        core: Any = __import__("_json")
        quote = core.encode_basestring_ascii
        encode = core.make_encoder({}, None, quote, None, ":", ",", False, False, True)
        return "".join(encode(value, 0)).encode("ascii")
    except Exception:
        import json

        return json.dumps(value, separators=(",", ":")).encode("ascii")


def loads(data: bytes) -> Any:
    try:
        text = data.decode("ascii")
        value, end = __import__("_json").make_scanner(_Decoding)(text, 0)
        if end == len(text):
            return value
    except Exception:
        pass
    import json

    return json.loads(data)
