"""A figure, a change or a verdict as a sentence. Each names both sides of what it compares."""

import math
from collections.abc import Sequence

from benchctl import DEFAULT_ARM, BudgetResult, Comparison, Interval, Result, Row
from benchctl_reports.text import numbers, wording

TOO_FEW = "too few repeats to tell"
#: From here on a change is told in times, not in percent.
MANY_TIMES, MANY_TIMES_FASTER = 2.0, 1.5
#: At so little of the baseline, a figure is told as a fraction of it.
SMALL_PART = 0.05
#: Revisions are measured until a change this large is ruled out, so more repeats are not lacking.
SCREENED = 0.04
REVISION_NAMES = {"base": "the base", "change": "the change"}


def _revision_names(result: Result) -> dict[str, str]:
    """A backfill's base is not the commit before, which "the change" and "the base" suggest."""
    if len(result.revisions) < 2:
        return {}
    if result.purpose != "backfill":
        return REVISION_NAMES
    base, change = (result.revisions[arm].commit[:10] for arm in REVISION_NAMES)
    return {"base": f"the fixed commit {base}", "change": f"the commit {change}"}


class Narrator:
    """Writes the sentences about one benchmark of a result, without their last full stop."""

    def __init__(self, result: Result, benchmark: str) -> None:
        self.rows = result.rows(benchmark=benchmark)
        self.budgets = [budget for budget in result.budgets if budget.benchmark == benchmark]
        self._by_place = {(r.run, r.case_label, r.arm, r.metric): r for r in self.rows}
        self._texts = {row.case_label: row.case_texts for row in self.rows}
        self._runs = wording.run_names(result)
        labels = [info.labels for info in result.benchmarks if info.name == benchmark]
        self._names = {label: label for own in labels for label in own.values()}
        self._names |= _revision_names(result)
        self._of_revisions = len(result.revisions) > 1

    def name(self, arm: str) -> str:
        """A command needs quotation marks, to show where it ends."""
        return self._names.get(arm, f"‘{arm}’" if " " in arm else arm)

    def sides(self, row: Row, versus: Comparison) -> tuple[str, str]:
        if versus.run:
            return self._runs[str(row.run)], self._runs[versus.run]
        return self.name(row.arm), self.name(versus.baseline)

    def at(self, where: Row | BudgetResult) -> str:
        """` for keygen at 1 kHz`"""
        texts = self._texts.get(where.case_label)
        if texts is None:
            return f" at {where.case_label}" if where.case_label else ""
        words = {key: text for key, text in texts.items() if wording.is_word(text)}
        rest = {key: text for key, text in texts.items() if key not in words}
        parts = ("for", ", ".join(words.values())), ("at", wording.case_name(rest, in_prose=True))
        return "".join(f" {word} {text}" for word, text in parts if text)

    def value(self, row: Row) -> str:
        """`The median latency of sealed is 108 µs (104 to 112)`"""
        if row.metric == "time" and row.arm != DEFAULT_ARM and not row.bounded:
            stat = f"a {stat} of " if (stat := _stat(row)) else ""
            told = f"{self.name(row.arm)} takes {stat}{wording.value(row)}{self.at(row)}"
        else:
            figure = _bounds(row) if row.bounded else wording.value(row)
            told = f"{self._subject(row)}{self.at(row)} is {figure}"
        return _started(told + _reservation(row))

    def values(self, rows: Sequence[Row]) -> str:
        """The least and the most of one metric."""
        known = sorted((row for row in rows if row.value is not None), key=lambda r: r.value or 0)
        if len(known) < 2:
            return self.value((known or rows)[0])
        least, most = known[0], known[-1]
        one_arm = len({row.arm for row in known}) == 1
        subject = self._subject(least, with_arm=one_arm)
        if least.value == most.value:
            return _started(f"{subject} is {wording.value(least)} throughout{_reservation(least)}")
        low, high = (
            wording.value(row) + ("" if one_arm else f" with {self.name(row.arm)}") + self.at(row)
            for row in (least, most)
        )
        reservation = _reservation(least if least.doubt else most)
        return _started(f"{subject} runs from {low} to {high}{reservation}")

    def _subject(self, row: Row | BudgetResult, with_arm: bool = True) -> str:
        stat = _stat(row) if isinstance(row, Row) else row.stat
        words = ["the", "" if stat == "proportion" else stat, row.metric]
        if with_arm and row.arm != DEFAULT_ARM:
            words += ["of", self.name(row.arm)]
        return " ".join(filter(None, words))

    def change(self, row: Row, versus: Comparison) -> str:
        """`b is 2.1 times as fast as a (median 58 µs against 124 µs), saving 66 µs (62 to 70)`"""
        other = self._baseline(row, versus)
        if other is None or row.value is None or other.value is None:
            return self.value(row)
        (arm, baseline), at = self.sides(row, versus), self.at(row)
        figures = _figures(row, other)
        if versus.change in ("better", "worse"):
            # In noisy turns a difference can exceed both values, which no reader would believe.
            least, most = sorted((row.value, other.value))
            is_too_large = least > 0 and abs(versus.difference or 0) > most
            tail = "" if row.bounded or is_too_large else _amount(row, versus)
            claim, interval = _clear_claim(row, versus, with_interval=not tail)
            gap = row.value - other.value
            if tail and not math.isclose(gap, versus.difference or 0, rel_tol=0.02):
                tail += " in the typical turn"
            if gap * (versus.relative or 0) < 0:
                figures += ", but a stall moves these more than the side-by-side ratio"
            told = f"{arm} {claim} {baseline}{at} ({figures}{interval}){tail}"
        elif wording.doubt(row, versus):
            told = f"{arm} cannot be judged against {baseline}{at}: its {row.metric} reads "
            told += figures
            return _started(told + _reservation(row, versus))
        elif row.bounded and not row.assumption and row.value == other.value:
            told = f"{arm} cannot be told from {baseline} in {row.metric}{at} ({figures})"
        elif row.value == other.value or versus.change == "same":
            within = "" if row.value == other.value else ", to within 1%"
            told = f"{arm} {same_claim(row)} {baseline}{at}{within} ({figures})"
        elif closeness := self.screened([(row, versus)]):
            told = f"{arm} {same_claim(row)} {baseline}{at}, {closeness} "
            told += f"({figures}{_interval(row, versus)})"
        elif versus.p_adjusted is None and wording.leans(versus):
            told = f"{arm} may differ from {baseline} in {row.metric}{at} ({figures})"
            told += ", but a difference that is the same in every repeat cannot be tested"
        else:
            claim, interval = _open_claim(row, versus), _interval(row, versus)
            told = f"{arm} {claim} {baseline}{at}: {TOO_FEW} ({figures}{interval})"
        return _started(told + _reservation(row, versus))

    def screened(self, pairs: Sequence[tuple[Row, Comparison]]) -> str | None:
        """`to within 2%`, if these compare revisions and rule out all but a small change."""
        ends = [end for _, versus in pairs for end in versus.relative_interval or (None,)]
        reach = max(math.inf if end is None else abs(end) for end in ends)
        is_sound = not any(row.bounded or wording.doubt(row, versus) for row, versus in pairs)
        if self._of_revisions and is_sound and reach <= SCREENED:
            return f"to within {math.ceil(100 * reach)}%"
        return None

    def figures(self, row: Row, versus: Comparison) -> str:
        """`median 58 µs against 124 µs for keygen`, or nothing where one is missing."""
        other = self._baseline(row, versus)
        if other is None or row.value is None or other.value is None:
            return ""
        return _figures(row, other) + self.at(row)

    def _baseline(self, row: Row, versus: Comparison) -> Row | None:
        return self._by_place.get((versus.run, row.case_label, versus.baseline, row.metric))

    def row_of(self, budget: BudgetResult) -> Row | None:
        return self._by_place.get((None, budget.case_label, budget.arm, budget.metric))

    def alike(self, budget: BudgetResult, among: Sequence[BudgetResult]) -> list[BudgetResult]:
        """The verdicts of the same budget. One that names no statistic takes each row's own."""

        def key(own: BudgetResult) -> tuple[object, ...]:
            row = self.row_of(own)
            stat = None if row and row.stat == own.stat else own.stat
            return own.metric, stat, own.limit, own.advisory

        return [other for other in among if key(other) == key(budget)]

    def budget(
        self, budget: BudgetResult, alike: Sequence[BudgetResult] = (), rank: str = ""
    ) -> str:
        """What one verdict rests on, and then that verdict. `alike` are all of the same budget.

        `rank` follows a change, and says where it stands among the others.
        """
        row, overhead = self.row_of(budget), "max_overhead" in budget.limit
        if row and row.stat == budget.stat and budget.value is not None:
            if overhead and row.versus:
                finding = self.change(row, row.versus) + rank
                return f"{finding}. {self.verdicts(alike or [budget], row)}"
            if not overhead:
                return f"{self.value(row)}. {self.verdicts(alike or [budget], row)}"
        subject = self._subject(budget) + self.at(budget)
        if budget.value is None:
            finding = f"{subject} has no figure"
        elif overhead:
            baseline = self.name(row.versus.baseline) if row and row.versus else "the baseline"
            finding = f"{subject} has an overhead of {wording.budget_value(budget)} on {baseline}"
        else:
            finding = f"{subject} is {wording.budget_value(budget)}"
        finding += f", but {row.doubt}" if row and row.doubt and not budget.doubt else ""
        return f"{_started(finding)}. {self.verdicts(alike or [budget], budget)}"

    def verdicts(self, alike: Sequence[BudgetResult], told: Row | BudgetResult | None) -> str:
        """`Budget p99 ≤ 500 ms: pass, at 2.1 ms`. It repeats nothing of what was just `told`."""
        worst = wording.worst_first(alike)[0]
        is_there = told and (told.case_label, told.arm) == (worst.case_label, worst.arm)
        same_stat = told is not None and told.stat == worst.stat
        title = "Advisory budget" if worst.advisory else "Budget" if worst.limit else "Check"
        stat = "" if same_stat else worst.stat
        title = " ".join(filter(None, (title, stat, wording.limit(worst))))
        arms = {budget.arm for budget in self.alike(worst, self.budgets)}
        if len(alike) > 1 and len(arms) > len({budget.arm for budget in alike}) == 1:
            title += f" on {self.name(worst.arm)}"  # a table counts the other arms' checks too
        saved = sum(budget.by_allowance for budget in alike)
        if len(alike) == 1:
            text = worst.verdict + (", by the allowance only" if saved else "")
        else:
            text = wording.tally(alike)
            if all(budget.verdict == worst.verdict for budget in alike):
                text = f"{worst.verdict} in {wording.all_of(len(alike), 'check')}"
            text += f" ({saved} of them by the allowance only)" if saved else ""
        is_known = same_stat and (is_there or (told is not None and told.value == worst.value))
        is_placed = worst.value is not None and not is_known and _figure_matters(worst, len(alike))
        if is_placed:
            text += f", at {'worst ' if len(alike) > 1 else ''}{wording.budget_value(worst)}"
            if told is None or told.arm != worst.arm:
                text += "" if worst.arm == DEFAULT_ARM else f" with {self.name(worst.arm)}"
            text += "" if is_there or len(self._texts) == 1 else self.at(worst)
        said = isinstance(told, Row) and (
            worst.reason_code == "one-repeat" or worst.assumption or (is_there and worst.doubt)
        )
        reason = "" if said or (len(alike) > 1 and worst.reason_code) else worst.reason
        if reason and len({budget.reason for budget in alike}) > 1:
            reason = f"there, {reason}" if is_placed else f"at worst, {reason}"
        row = self.row_of(worst)
        is_open = row and row.versus and row.versus.change == "unclear" and not row.doubt
        if is_open and worst.verdict == "fail" and "max_overhead" in worst.limit:
            reason = reason or "a verdict is not corrected for making many comparisons"
        return f"{title}: {text}" + (f" ({reason})" if reason else "")


def _figure_matters(worst: BudgetResult, checks: int) -> bool:
    """Of many undecided checks, the worst figure is only the noisiest."""
    return checks == 1 or not (worst.advisory or worst.verdict == "inconclusive")


def _started(sentence: str) -> str:
    """Only our own first word takes a capital: a name keeps its spelling."""
    return f"T{sentence[1:]}" if sentence.startswith("the ") else sentence


def _stat(row: Row) -> str:
    """The statistic, unless a reader could mean no other."""
    is_total = row.stat == "proportion" or (row.stat == "mean" and row.unit != "s")
    return "" if is_total or row.exact or row.derived or row.bounded else row.stat


def _bounds(row: Row) -> str:
    low, high = row.interval or (row.value, None)
    if high is None:
        return f"at least {numbers.estimate(row.value, None, row.unit)}"
    return numbers.span(low or 0, high, row.unit)


def _figures(row: Row, other: Row) -> str:
    """`median 58 µs against 124 µs`"""
    if row.bounded or other.bounded:
        own, others = (_bounds(r) if r.bounded else wording.value(r) for r in (row, other))
        stat = "estimated" if row.assumption else ""
    else:
        pair = [numbers.RawFigure(r.value, _rough(r), r.unit, rivals="") for r in (row, other)]
        own, others = (number for number, _ in numbers.together(pair))
        stat = _stat(row)
        if row.value == other.value:
            own = others = numbers.estimate(row.value, None, row.unit)
    both = f"{own} for both" if row.value == other.value else f"{own} against {others}"
    return f"{stat} {both}".strip()


def _rough(row: Row) -> Interval | None:
    """An interval that gives a value three digits, or its own if that supports fewer."""
    low, high = row.interval or (None, None)
    if low is None or high is None or low == high:
        return None
    half = max((high - low) / 2, 0.03 * abs(row.value or 0))
    return low, low + 2 * half


def _clear_claim(row: Row, versus: Comparison, with_interval: bool) -> tuple[str, str]:
    """The words between the two names, and the interval of their figure if it is asked for."""
    rose = (versus.change == "worse") == (row.better == "lower")
    is_time, amount, ends = row.metric == "time", "", ""
    if versus.relative is not None:
        low, high = (end or 0.0 for end in versus.relative_interval or (versus.relative,) * 2)
        factor, interval = 1 + versus.relative, (1 + low, 1 + high)
        is_faster = is_time and low > -1 and factor <= 1 / MANY_TIMES_FASTER
        if is_faster:
            factor, interval = 1 / factor, (1 / interval[1], 1 / interval[0])
        if is_faster or factor >= MANY_TIMES:
            times, ends = numbers.estimate_parts(factor, interval, "count")
            times = times if with_interval and ends else numbers.two_digits(factor)
            claim = f"takes {times} times as long as" if rose else f"is {times} times as fast as"
            claim = claim if is_time else f"has {times} times the {row.metric} of"
            return claim, _level(row, ends) if with_interval else ""
        if low > -1 and factor <= SMALL_PART:
            least, most, part = (f"1/{numbers.two_digits(1 / x)}" for x in (*interval, factor))
            ends = f"{least} to {most}" if with_interval and least != most else ""
            return f"has {part} of the {row.metric} of", _level(row, ends)
        interval = (low, high) if rose else (-high, -low)
        amount, ends = numbers.estimate_parts(abs(versus.relative), interval, "ratio")
        if not (with_interval and ends) and factor > SMALL_PART:  # else every digit counts
            amount = f"{numbers.two_digits(100 * abs(versus.relative))}%"
        amount, ends = f"{amount} ", ends and f"{ends}%"
    if is_time:
        claim = f"takes {amount}{'longer' if rose else 'less time'} than"
    else:
        claim = f"has {amount}{_directions(row)[not rose]} {row.metric} than"
    shown = _level(row, ends) if versus.relative is not None else _interval(row, versus)
    return claim, shown if with_interval and not row.bounded else ""


def _directions(row: Row) -> tuple[str, str]:
    is_plural = row.unit == "count" and row.metric.endswith("s")
    return ("more", "fewer") if is_plural else ("higher", "lower")


def same_claim(row: Row) -> str:
    return "is as fast as" if row.metric == "time" else f"has the same {row.metric} as"


def _open_claim(row: Row, versus: Comparison) -> str:
    """An interval may lean one way, and yet not survive the correction for many comparisons."""
    up, down = ("slower", "faster") if row.metric == "time" else _directions(row)
    way = {1: up, -1: down, 0: f"{up} or {down}"}[wording.leans(versus)]
    return f"may be {way} than" if row.metric == "time" else f"may have {way} {row.metric} than"


def _amount(row: Row, versus: Comparison) -> str:
    """`, adding 18 µs (12 to 24)`. Empty for a rate, and where only the ratio is clear."""
    difference, (low, high) = versus.difference, versus.difference_interval or (None, None)
    if row.better == "higher" or difference is None or low is None or high is None:
        return ""
    if low <= 0 <= high or wording.disagrees(versus):
        return ""
    verb, ends = ("adding", (low, high)) if difference > 0 else ("saving", (-high, -low))
    amount = numbers.difference(abs(difference), ends, row.unit)
    return f", {verb} {amount.replace('points', 'percentage points')}"


def _interval(row: Row, versus: Comparison) -> str:
    """`; 95% interval -3% to +5%`"""
    if versus.relative_interval:
        return _level(row, numbers.change_span(versus.relative_interval, "ratio"))
    ends = versus.difference_interval
    return _level(row, numbers.change_span(ends, row.unit).replace("%", " points") if ends else "")


def _level(row: Row, ends: str) -> str:
    return f"; {wording.level(row)} interval {ends}" if ends else ""


def _reservation(row: Row, versus: Comparison | None = None) -> str:
    if doubt := wording.doubt(row, versus):
        return f", {'and' if versus and versus.change == 'unclear' else 'but'} {doubt}"
    if row.assumption:
        return f", assuming {row.assumption}"
    if row.bounded:
        return ", going by lower bounds" if versus else ""
    return "" if row.interval or row.exact else "; one repeat gives no interval"


def size(versus: Comparison) -> float:
    """How large a change is, on a scale where a halving and a doubling are alike."""
    relative = versus.relative
    return math.inf if relative is None or relative <= -1 else abs(math.log1p(relative))
