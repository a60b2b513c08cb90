"""The tables of sizes and of scaling."""

from collections.abc import Iterator, Sequence

from benchctl import CaseView, Quantity, Table
from benchctl_plugins.shared.pqc.measure.schemes import UNSTATED
from benchctl_plugins.shared.pqc.tables import Cell, bare, place, quantity, what_ran


def sizes(cases: Sequence[CaseView]) -> Iterator[Table]:
    metrics = [name for name in cases[0].metrics if name.endswith("_size")]
    rows: dict[tuple[str, str], list[Cell]] = {}
    for case in cases:
        for arm in case.arms:
            key = case.params[arm]["algorithm"], case.notes(arm).get("backend", "")
            if key[0] == UNSTATED:
                key = case.notes(arm).get("algorithm", UNSTATED), key[1]
            rows[key] = [*key, *(_bytes(bare(case, arm, metric)) for metric in metrics)]
    if metrics:
        names = [metric.removesuffix("_size").replace("_", " ") for metric in metrics]
        note = "A secret key is as its library stores it: a seed, or the expanded key."
        yield Table(
            title="Sizes in bytes",
            columns=["algorithm", "back end", *names],
            rows=list(rows.values()),
            note=note if "secret key" in names else "",
        )


def _bytes(size: Quantity | None) -> str | None:
    """Every digit, which a scaled unit would round away."""
    return None if size is None or size.value is None else f"{size.value:.0f}"


def scaling(cases: Sequence[CaseView]) -> Table:
    rows: list[list[Cell]] = []
    for arm in cases[0].arms:
        for case in cases:
            # The same arm with the same parameters, at other numbers of users.
            setting = {**case.params[arm], "users": None}
            tiers = [other for other in cases if {**other.params[arm], "users": None} == setting]
            peak = max(tier.repeats(arm, "throughput").mean() for tier in tiers)
            share = float(case.repeats(arm, "throughput").mean() / peak)
            rows.append(
                [
                    place(case, arm),
                    bare(case, arm, "wall_time"),
                    Quantity(value=share, unit="ratio"),
                    bare(case, arm, "latency"),
                    bare(case, arm, "latency", "p95"),
                    quantity(case, arm, "efficiency"),
                    quantity(case, arm, "cpu_per_wall"),
                ]
            )
    sizes = sorted({case.params[arm]["pool_size"] for case in cases for arm in case.arms})
    return Table(
        title=f"Scaling on a pool of {', '.join(map(str, sizes))}",
        columns=["", "wall", "of peak", "latency", "p95", "efficiency", "CPU / wall"],
        rows=rows,
        note="Latency includes the wait in the queue. A flat throughput does not show parallelism; "
        "CPU / wall above 100% shows that something ran in parallel, and efficiency whether that "
        f"paid: a plain loop's is 100% divided by the pool's size. {what_ran(cases)}",
    )
