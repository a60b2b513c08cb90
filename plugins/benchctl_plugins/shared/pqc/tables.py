"""The cells and notes of tables about schemes."""

from collections.abc import Sequence

from benchctl import CaseView, Quantity

Cell = str | Quantity | None

MODERATE, HIGH = 0.03, 0.05
COV_MARKS = (
    "~ is a CoV of 3 to 5%, and * is more. CoV measures stability, not leakage: for that, "
    "see timing.leakage."
)


def mark(cov: float | None) -> str:
    if cov is None or cov < MODERATE:
        return ""
    return "~" if cov <= HIGH else "*"


def quantity(case: CaseView, arm: str, metric: str, stat: str | None = None) -> Quantity | None:
    row = case.row(arm, metric, stat)
    return Quantity(value=row.value, unit=row.unit, interval=row.interval) if row else None


def bare(case: CaseView, arm: str, metric: str, stat: str | None = None) -> Quantity | None:
    """Without its interval, to keep a wide table readable."""
    cell = quantity(case, arm, metric, stat)
    return cell and cell.model_copy(update={"interval": None})


def place(case: CaseView, arm: str) -> str:
    """`x-wing keygen`: the arm, and what the sweep varies."""
    swept = [
        text if name in ("operation", "algorithm", "subject", "call") else f"{name}={text}"
        for name, text in case.texts.items()
    ]
    named = [arm] if len(case.arms) > 1 else []
    params = case.params[arm]
    return " ".join(named + swept) or str(
        params.get("implementation") or params.get("algorithm", "")
    )


def what_ran(cases: Sequence[CaseView]) -> str:
    notes = [case.notes(arm) for case in cases for arm in case.arms]
    libraries = sorted({library for note in notes for library in note.get("libraries", ())})
    return f"Run on {'; '.join(libraries)}."
