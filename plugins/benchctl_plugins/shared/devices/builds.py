"""Checks that a board which was flashed in different ways really ran different builds."""

from collections.abc import Iterable, Iterator

from benchctl import BenchmarkView, CaseView, Caveat, TrialData

REMEDY = (
    "Make the value reach the compiler. `idf.py -D NAME=...` sets only a CMake variable, which "
    "CMakeLists.txt must pass on with target_compile_definitions."
)


def arms_alike(case: CaseView) -> Iterator[Caveat]:
    """Such arms are one program, so the option would look free."""
    for arm in case.arms:
        for other in case.arms[: case.arms.index(arm)]:
            if build := _shared_build(case.trials[other], case.trials[arm]):
                yield case.caveat(
                    "same-build",
                    f"{other} and {arm} were flashed differently, yet the board reports the same "
                    f"build ({build}) for both.",
                    REMEDY,
                    arm,
                    doubt=f"it ran the same firmware as {other}",
                )
                break


def cases_alike(benchmark: BenchmarkView) -> Iterator[Caveat]:
    """The same, for the values of a sweep."""
    for index, case in enumerate(benchmark.cases):
        pairs = ((other, arm) for other in benchmark.cases[:index] for arm in case.arms)
        for other, arm in pairs:
            if build := _shared_build(other.trials[arm], case.trials[arm]):
                yield case.caveat(
                    "same-build",
                    f"It was flashed differently from {other.label}, yet the board reports the "
                    f"same build ({build}) for both.",
                    REMEDY,
                )
                break


def unknown(benchmark: BenchmarkView) -> Iterator[Caveat]:
    trials = [trial for case in benchmark.cases for own in case.trials.values() for trial in own]
    commands = {trial.header.notes.get("flashed") for trial in trials} - {None}
    if len(commands) > 1 and len({command for command, _ in _flashes(trials)}) < len(commands):
        yield Caveat(
            code="build-unknown",
            message="The board does not say which build it runs, so nothing shows that the "
            "different `flash` commands made different firmware.",
            remedy="Set `reset: true`, as ESP-IDF logs a hash when it boots; or log one yourself, "
            "and name its field in `log_facts: {build: FIELD}`.",
        )


def _shared_build(first: list[TrialData], second: list[TrialData]) -> str | None:
    others = _flashes(second)
    for command, build in _flashes(first):
        if any(build == same and command != other for other, same in others):
            return build
    return None


def _flashes(trials: Iterable[TrialData]) -> set[tuple[str, str]]:
    """Each `flash` command's hash, with the build that the board then reported."""
    notes = (trial.header.notes for trial in trials)
    pairs = ((note.get("flashed"), note.get("device", {}).get("build")) for note in notes)
    return {(command, str(build)) for command, build in pairs if command and build}
