"""What the words in a header, or at the start of a row, say about it."""

import re
from functools import lru_cache

from benchctl import unit_of

_REPEAT = (
    r"(repeat|repetition|replicate|rep|iteration|iter|run|trial|round|sample|test|measurement"
    r"|index|idx|row|session|attempt|pair|lauf|durchlauf|messung|versuch|essai)"
)
_NUMBERED = r"(#|no|nr|num|number|id|index)"
_ARM = r"arm|variant|option|condition|treatment|group|config|configuration|implementation|impl"
_TOTAL = (
    r"((grand|sub|geo|geometric|arithmetic) ?)?(mean|average|avg|median|total|sum|min|max|minimum"
    r"|maximum|count|n|sd|std|st ?dev|std ?dev|stdev [sp]|standard (deviation|error)|se|sem|var"
    r"|variance|cov|cv|p\d\d|mittelwert|summe|gesamt|moyenne|media|promedio)s?( [( ]?\w+\)?)?"
)
_BRACKETED = re.compile(r"(.*?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
# Bare endings such as `_b`, `_x` and `_min` more often belong to a name than give a unit.
_ENDING = re.compile(
    r"(.*?[^\d _/,-])(?: in |, ?| ?/ ?|[ _-])"
    r"([nuµμm]?s|[mu]?secs?|(?:nano|micro|milli)?seconds|[km]?hz|bytes|[kmg]i?b(?:/s)?"
    r"|[kmg]bit/s|[kmg]bps|ops/s|pct|percent|%)",
    re.IGNORECASE,
)
_GLUED_ENDING = re.compile(r"(.*[A-Za-z]\d+)_([nuµμm]s)")


@lru_cache(maxsize=1024)
def _is(pattern: str, text: str) -> bool:
    words = re.sub(r"[\s_.:-]+", " ", text.lower()).strip()
    return re.fullmatch(pattern, words) is not None


def is_repeat(name: str) -> bool:
    return _is(rf"{_REPEAT}s? ?{_NUMBERED}?|{_NUMBERED}( {_REPEAT})?|i|n°|unnamed \d+", name)


def is_arm(name: str) -> bool:
    return _is(rf"({_ARM})( name)?", name)


def is_label(name: str) -> bool:
    """A column whose cells are names, which may well be `sum` or `max`."""
    return is_arm(name) or _is(r"benchmark|metric|name|function|operation|case", name)


def is_value(name: str) -> bool:
    return _is(r"values?|result", name)


def is_remark(name: str) -> bool:
    return _is(r"notes?|comments?|remarks?|date|timestamp|datetime|seed", name)


def is_derived(name: str) -> bool:
    """Worked out from the arms before it."""
    return _is(r"(diff|difference|delta|δ|overhead|speed ?up|ratio|change)( ?%)?", name) or _is(
        r"mean|average|avg|total|sum", name
    )


def is_statistic(name: str) -> bool:
    return _is(r"mean|average|avg|median|sd|std|st ?dev|std ?dev|p\d\d", name)


def is_total(text: str) -> bool:
    return _is(_TOTAL, text) or _is(r"(mean|average) ?(±|\+/ ?) ?\w+", text)


def is_date(text: str) -> bool:
    return bool(re.match(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|\d{1,2}:\d\d", text))


def unit_alone(text: str) -> str:
    """The unit, if that is all that a cell holds."""
    symbol = text.strip("()[] ")
    try:
        unit_of(symbol)
    except ValueError:
        return ""
    return symbol


def split_unit(title: str) -> tuple[str, str]:
    """A header's name and unit: `secure (ms)`, `secure [ms]`, `secure_ms`, `secure / ms`."""
    for pattern in (_BRACKETED, _ENDING, _GLUED_ENDING):
        match = pattern.fullmatch(title) if len(title) < 200 else None
        if match and unit_alone(match[2]):
            return match[1] or title, match[2].strip()
    return title, ""
