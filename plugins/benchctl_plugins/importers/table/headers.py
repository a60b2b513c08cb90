"""What the words in a header, or at the start of a row, say about it."""

import re
from functools import lru_cache
from typing import NamedTuple

from benchctl_plugins.importers.common import measured_unit

_REPEAT = (
    r"(repeat|repetition|replicate|rep|iteration|iter|run|trial|round|sample|test|measurement"
    r"|index|idx|row|session|attempt|pair|participant|lauf|durchlauf|messung|versuch|essai)"
)
_NUMBERED = r"(#|no|nr|num|number|id|index)"
_ARM = r"arm|variant|option|condition|treatment|group|config|configuration|implementation|impl"
_TOTAL = (
    r"((grand|sub|geo|geometric|arithmetic) ?)?(mean|average|avg|median|total|sum|min|max|minimum"
    r"|maximum|count|n|sd|std|st ?dev|std ?dev|stdev [sp]|standard (deviation|error)|se|sem|var"
    r"|variance|cov|cv|p\d\d|mittelwert|summe|gesamt|moyenne|media|promedio)s?( [( ]?\w+\)?)?"
)
_COMPARED = (
    r"algorithm|algo?|method|scheme|library|lib|tool|backend|engine|framework|language|solver|mode"
    r"|strategy|version|solution|server|system|model|cipher|codec|function|structure|database"
    r"|command"
)
_SUBJECT = (
    r"name|operation|op|task|test|case|scenario|workload|data ?set|input|query|kernel|problem|type"
    r"|distribution|pattern|link|benchmark|bench|platform|device|phase|stage"
)
_PARAMETER = (
    r"n|nnz|rows|cols|width|height|(\w+ )*(size|length|len|channels?|threads?|workers?|procs"
    r"|processes|processors|cores|nodes|clients|users|concurrency|batch|elements|vertices|edges"
    r"|bits|dim|dimensions?)"
    r"( (count|n|bytes))?|\w{2,}size|n ?(threads|procs)|bytes|payload|(num|number of|n) \w+"
    r"|param .+"
)
#: What a header without a unit says that it measures.
_QUANTITIES = {
    "s": r"time|runtime|latency|duration|dur|elapsed|delay|rtt|seconds|secs?",
    "B": r"memory|mem|rss|ram|bytes",
    "rate": r"throughput|bandwidth|rate|[gmt]?flops|qps|rps|fps|tps",
    "count": r"comparisons|swaps|allocations|allocs|errors|count|accesses|depth|checksum|cycles",
    "quality": r"accuracy|loss|precision|recall|f1|energy|power|cost|temperature",
}
_STATISTICS = {
    "mean": r"mean|average|avg",
    "median": r"median|p50",
    "min": r"min|minimum",
    "max": r"max|maximum",
    "stdev": r"sd|std[ _.]*(?:dev|deviation)|st[ _]?dev|standard[ _]deviation|std",
    "p95": r"p95",
    "p99": r"p99",
    "other": r"p\d\d\d?|stderr|sem|error|err|ci(?:95|99)?|variance|cov|cv|iqr",
}
_BRACKETED = re.compile(r"(.*?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
# Bare endings such as `_b`, `_x` and `_min` more often belong to a name than give a unit.
_ENDING = re.compile(
    r"(.*?[^\d _/,-])(?: in |, ?| ?/ ?|[ _-])"
    r"([nuµμm]?s|[mu]?secs?|(?:nano|micro|milli)?seconds|[km]?hz|bytes|[kmg]i?b(?:/s)?"
    r"|[kmg]bit/s|[kmg]bps|ops/s|pct|percent|%)",
    re.IGNORECASE,
)
_GLUED_ENDING = re.compile(r"(.*[A-Za-z]\d+)_([nuµμm]s)")
#: Units that stay in the name, which would be empty or unclear without them.
_UNIT_IN_NAME = re.compile(
    r".*[a-z]([NUM]s|Secs?|Seconds)|(?i:(?:.*[ _(\[])?(cycles|[nuµμm]?s/op)[)\]]?"
    r"|((?:nano|micro|milli)?seconds|[nµμm]s|ops/s(?:ec)?|[qrf]ps|[kmg]i?b/s))"
)
_LONGEST = 200


class Heading(NamedTuple):
    """What a header says: `sign_mean_ms` is named `sign_mean`, and is the mean of `sign` in ms."""

    name: str
    unit: str
    subject: str
    statistic: str = ""


@lru_cache(maxsize=4096)
def _is(pattern: str, text: str) -> bool:
    if len(text) > _LONGEST:
        return False
    spellings = {text, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)}
    words = (re.sub(r"[\s_.:-]+", " ", spelling.lower()).strip() for spelling in spellings)
    return any(re.fullmatch(pattern, spelling) for spelling in words)


def is_repeat(name: str) -> bool:
    return _is(rf"{_REPEAT}s? ?{_NUMBERED}?|{_NUMBERED}( {_REPEAT})?|i|n°|unnamed \d+", name)


def is_within_repeat(name: str) -> bool:
    """A counter that gives way to one such as `run`, where a table has both."""
    return _is(rf"(iteration|iter|sample|index|idx|row|i) ?{_NUMBERED}?|{_NUMBERED}", name)


def is_one_repeat(text: str) -> bool:
    """Such as `run 3`."""
    return _is(rf"(\w+ )?{_REPEAT} ?#? ?\d+", text)


def is_compared(name: str) -> bool:
    """Names the kind of thing that people compare, such as `algorithm`."""
    return _is(rf"(\w+ )?({_COMPARED})( name)?", name)


def is_subject(name: str) -> bool:
    """Names what was measured, so that rows which differ in it are not repeats."""
    return is_compared(name) or is_arm(name) or _is(rf"(\w+ )?({_SUBJECT})( name| id)?", name)


def is_parameter(name: str) -> bool:
    return _is(_PARAMETER, name)


def is_moment(name: str) -> bool:
    """Says when something happened, as `start` does, rather than how long it took."""
    moment = r"start|started|begin|end|ended|stop|finish|sent|received|ts|t|t[01]|epoch|clock|now"
    return _is(rf"(t |time )?({moment})( time| at)?|\w+ at", name)


def may_be_moment(name: str) -> bool:
    return _is(r"(elapsed|wall|unix|cumulative)? ?time|elapsed|seconds|ms|millis|uptime", name)


def quantity(name: str) -> str:
    """The kind of thing that a name measures, or nothing if it does not say."""
    said = (kind for kind, words in _QUANTITIES.items() if _is(rf"(.* )?({words})( .*)?", name))
    return next(said, "")


def is_arm(name: str) -> bool:
    return _is(rf"({_ARM})( name)?", name)


def is_label(name: str) -> bool:
    """A column whose cells are names, which may well be `sum` or `max`."""
    return is_subject(name) or _is(r"metric", name)


def is_value(name: str) -> bool:
    return _is(r"values?|result", name)


def is_remark(name: str) -> bool:
    return _is(r"notes?|comments?|remarks?|date|(\w+ )?time ?stamp|datetime|seed|pid", name)


def is_derived(name: str) -> bool:
    """Could be worked out from two arms."""
    return _is(r"(diff|difference|delta|δ|overhead|ratio|change)( ?%)?|total|sum", name)


def is_speedup(name: str) -> bool:
    return _is(r"(.* )?(speed ?up|efficiency)( .*)?", name)


def is_total(text: str) -> bool:
    return _is(_TOTAL, text) or _is(r"(mean|average) ?(±|\+/ ?) ?\w+", text)


def is_date(text: str) -> bool:
    """With points, only what a version such as `3.11.2` is not: `4.3.2026` or `04.03.26`."""
    pointed = r"\d\d?\.\d\d?\.(19|20)\d\d|(\d\d){1,2}\.\d\d\.\d\d"
    return bool(re.match(rf"\d{{1,4}}([-/])\d\d?\1\d|\d\d?:\d\d|{pointed}", text))


def unit_alone(text: str) -> str:
    """The unit, if that is all that a cell holds."""
    symbol = text.strip("()[] ")
    try:
        measured_unit(symbol)
    except ValueError:
        return ""
    return symbol


def split_unit(title: str) -> tuple[str, str]:
    """A header's name and unit: `secure (ms)`, `secure [ms]`, `secure_ms`, `secure / ms`."""
    for pattern in (_BRACKETED, _ENDING, _GLUED_ENDING):
        match = pattern.fullmatch(title) if len(title) < _LONGEST else None
        if match and unit_alone(match[2]):
            return match[1] or title, match[2].strip()
    match = _UNIT_IN_NAME.fullmatch(title) if len(title) < _LONGEST else None
    return title, unit_alone(next(filter(None, match.groups()))) if match else ""


def read_heading(title: str, *, minutes: bool) -> Heading:
    """The parts of a header. `minutes` says what a bare `(min)` stands for."""
    name, unit = split_unit(title)
    rest, statistic = _split_statistic(title)
    subject, other_unit = split_unit(rest)
    if unit.lower() == "min" and (other_unit or not minutes):
        return Heading(f"{subject} (min)", other_unit, subject, "min")
    if statistic and not unit:
        return Heading(title, other_unit, subject, statistic)
    return Heading(name, unit, *_split_statistic(name))


def _split_statistic(name: str) -> tuple[str, str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:_LONGEST])
    for statistic, words in _STATISTICS.items():
        last = rf"(?:(.*?)[ _:.,(\[-]+)?(?:{words})\.?[)\]]?"
        for pattern in (last, rf"(?:{words})[ _.-]+(.*)"):
            for spelling in (name[:_LONGEST], spaced):
                if match := re.fullmatch(pattern, spelling, re.IGNORECASE):
                    return match[1] or "", statistic
    return name, ""
