"""The table of what users' implementations passed before they were timed."""

from collections.abc import Iterator, Sequence

from benchctl import CaseView, Quantity, Table


def checks_table(cases: Sequence[CaseView]) -> Iterator[Table]:
    """From the notes `algorithm`, `checks`, `checked_against` and any `backend`."""
    rows: dict[tuple[str, ...], list[str | Quantity | None]] = {}
    steps: dict[str, None] = {}
    for case in cases:
        for arm in case.arms:
            notes, name = case.notes(arm), case.params[arm].get("implementation")
            if name and "checks" in notes:
                name = notes.get("backend", name)
                row = name, notes["algorithm"], notes.get("checked_against", "only itself")
                rows[row] = [*row]
                steps |= dict.fromkeys(notes["checks"])
    if rows:
        yield Table(
            title="Checked before timing",
            columns=["implementation", "claims to be", "works with"],
            rows=list(rows.values()),
            note=f"The checks in every trial: {', '.join(steps)}. They find slips, and say "
            "nothing of security.",
        )
