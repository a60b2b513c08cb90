"""What looks like a secret: a value with a telling name, or a password in a URL or a command."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from benchctl_spec.nodes import PLACEHOLDER, VARIABLE

MASK = "***"
#: Text without any of these holds no secret, which spares most of it the slower patterns.
_HINT = r"(?i)pass|pw|secret|token|key|auth|cred|cookie|pat\b|@|curl|mysql|mariadb|redis-cli"

_TELLING = (
    r"pass(word|wd|phrase|code)s?|secrets?|token|credentials?|authorization|cookie|sshpass"
    r"|(api|access|private|secret)key"
)
#: These tell only as the last word of a longer name, and not after one of `_HARMLESS`.
_AMBIGUOUS = {"key", "pass", "pw", "pwd", "auth", "pat", "creds"}
_HARMLESS = {
    *("sort", "cache", "primary", "foreign", "partition", "public", "pub", "group", "row", "hash"),
    *("index", "lookup", "search", "object", "s3", "routing", "shard", "join", "map", "host"),
    *("start", "end", "first", "second", "last", "single", "two", "multi", "opt", "llvm", "old"),
}
#: A name that starts or ends with one of these is about a secret, as PASSWORD_FILE is.
_BEFORE = {"no", "use", "ask", "max", "min", "num", "n", "per", "eos", "bos", "pad", "stop", "skip"}
_AFTER = {
    *("file", "path", "dir", "folder", "url", "uri", "endpoint", "name", "id", "env", "stdin"),
    *("size", "length", "len", "bits", "bytes", "count", "limit", "budget", "rate", "time", "ttl"),
    *("timeout", "expiry", "type", "kind", "mode", "method", "format", "algorithm", "scheme"),
    *("cost", "rounds", "iterations", "hasher", "encryption", "backend", "store", "helper", "jar"),
}
_NO_VALUE = r"(?i)true|false|yes|no|on|off|none|null|~|\d{1,3}|-.*|[\W_]*"
_SHELL_VARIABLE = r"\$\{\w+[^}]*\}|\$[A-Z_][A-Z0-9_]*\b|\$[a-z_]+$|\$\(.*|`.*|%\w+%"
_AUTH_SCHEME = r"(?i:bearer|basic|token) +"

_NAME = r"(?<![\w.-])-{0,2}(?P<name>[A-Za-z_][\w.-]{0,80})"
_QUOTED = r"""\\"(?P<escaped>[^"\n]*)\\"|"(?P<double>(?:[^"\\\n]|\\.)*)"|'(?P<single>[^'\n]*)'"""
_WORD = rf"""(?:{_QUOTED}|(?P<bare>(?:[^\s'"&;|,]|,(?=\S))+))"""
_NAMED = (
    rf"{_NAME}(?: *= *[bfr]?(?=['\"])|=)(?:{_AUTH_SCHEME})?{_WORD}",
    rf"(?=--?\w){_NAME},? +{_WORD}",
    rf"""{_NAME}(?P<quote>\\?["'])?:(?(quote) *|(?: +|(?={_AUTH_SCHEME})))"""
    rf"""(?:{_AUTH_SCHEME})?(?:{_QUOTED}|(?P<bare>\{{[\w:-]+\}}|[^\s'",\[\]{{}}]+))""",
)
_URL = r"(?<=\w)://[^\s/:@'\"]*:(?!\d+/)(?P<bare>[^\s/]+|[^\s@]+)@(?=[\w\[{$])"
_OPTIONS = r"(?: +[^\s|;&]+){0,40}?"
#: By what a warning calls it.
_PLACES = {
    "a URL's password": _URL,
    "a URL's token": r"(?<=\w)://(?=[\w-]*\d)(?P<bare>[\w-]{20,})@",
    "sshpass -p": rf"\bsshpass +-p *{_WORD}",
    "mysql -p": rf"\b(?:mysql|mariadb)[\w-]*{_OPTIONS} +-p{_WORD}",
    "redis-cli -a": rf"\bredis-cli{_OPTIONS} +-a +{_WORD}",
    "curl -u": rf"""\bcurl{_OPTIONS} +(?:-u *|--user +)['"]?[^\s:]*:(?P<bare>[^\s'"]+)""",
}


class Suspect(NamedTuple):
    """A secret within a text."""

    name: str
    value: str
    start: int


def may_hold_secret(text: str) -> bool:
    return re.search(_HINT, text) is not None


@lru_cache(maxsize=4096)
def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])", name)]


def is_secret_name(name: str, value: str = "") -> bool:
    """API_TOKEN and dbPassword are; MAX_TOKENS, PASSWORD_FILE and SORT_KEY are not."""
    words = [word.rstrip("0123456789") if word != "s3" else word for word in _words(name)]
    if not words or words[0] in _BEFORE or words[-1] in _AFTER or "per" in words:
        return False
    joined = (first + second for first, second in pairwise(words))
    if any(re.search(f"(?:{_TELLING})$", word) for word in (*words, *joined)):
        return True
    if words[-1] not in _AMBIGUOUS or name == "PWD":
        return False
    if len(words) > 1:
        return words[-2] not in _HARMLESS
    is_random = re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=-]{16,}", value) is not None
    return is_random or name.isupper() or words[0] in ("pw", "pwd")


def literal_part(value: str) -> str | None:
    """The secret in a value that has a secret's place. None for a flag or a reference."""
    value = re.sub(f"^{_AUTH_SCHEME}", "", value.strip())
    own = re.sub(f"{PLACEHOLDER.pattern}|{_SHELL_VARIABLE}", "", value)
    is_flag = re.fullmatch(_NO_VALUE, own, re.DOTALL) and not re.fullmatch(r"-.{11,}", own, re.S)
    return None if is_flag or MASK in value or VARIABLE.search(value) else value


def places(text: str, *, prose: bool = True) -> Iterator[Suspect]:
    """Where a text has a secret's place, whatever stands there.

    In what may be `prose`, not every name before a colon or `=` counts.
    """
    if not may_hold_secret(text):
        return
    for name, pattern in _PLACES.items():
        yield from (_found(name, match) for match in re.finditer(pattern, text))
    for pattern in _NAMED:
        # Looking ahead finds those within another's value too, as in `env={TOKEN: x}`.
        for match in re.finditer(f"(?={pattern})", text):
            found = _found(match["name"], match)
            if is_secret_name(found.name, found.value) and not (prose and _is_prose(match)):
                yield found


def _is_prose(match: re.Match[str]) -> bool:
    """As `unexpected token: comma` is, or the code `login(password=typed)`."""
    value = match["bare"]
    if value is None or re.search(r"\d", value):
        return False
    if "quote" in match.re.groupindex:
        is_word = re.fullmatch(r"(?!Authorization|Cookie)[A-Za-z][a-z]+", match["name"])
        return bool(is_word) and not match["quote"]
    return match.string.endswith(("(", ", "), 0, match.start()) or "(" in value


def url_passwords(text: str) -> Iterator[Suspect]:
    if "@" in text:
        yield from (_found("", match) for match in re.finditer(_URL, text))


def _found(name: str, match: re.Match[str]) -> Suspect:
    groups = match.groupdict()
    group = next(g for g in ("escaped", "double", "single", "bare") if groups.get(g) is not None)
    value = match[group]
    # The bracket that closes a list or a mapping around it.
    while group == "bare" and value[-1:] in ("]", "}") and not {"[", "{"} & set(value):
        value = value[:-1]
    return Suspect(name, value, match.start(group))
