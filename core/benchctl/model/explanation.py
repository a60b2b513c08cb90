"""What `explain` finds: where the time of a run's arms goes."""

import json
from typing import Any

from benchctl.model.base import Model
from benchctl.model.results import Change, Interval


class Function(Model):
    """A Python function. Its file is given from the import path, so it is alike in all arms."""

    name: str
    file: str
    line: int


class Profile(Model):
    """Where one arm's time goes, in the mean over the profiling repeats."""

    benchmark: str
    case: dict[str, Any]
    case_label: str = ""
    arm: str
    functions: list[Function]
    #: Each stack's functions by position, the outermost first, and its seconds per call.
    stacks: list[tuple[list[int], float]]

    @property
    def seconds(self) -> float:
        return sum(seconds for _, seconds in self.stacks)


class FunctionChange(Function):
    """A clear change in a function's own time, in seconds per call of the benchmark."""

    benchmark: str
    case: dict[str, Any]
    case_label: str = ""
    arm: str
    baseline: str
    #: Its own time in the baseline, and in the arm.
    before: float
    after: float
    difference: float
    difference_interval: Interval | None
    #: The difference as a share of the baseline's whole call.
    share: float
    change: Change


class Unseen(Model):
    """A benchmark that cannot be profiled, and why."""

    benchmark: str
    reason: str


class Explanation(Model):
    """The functions in which a run's arms differ, the largest difference first."""

    run: str
    functions: list[FunctionChange] = []
    #: Of each case, the baseline's comes first.
    profiles: list[Profile] = []
    unseen: list[Unseen] = []
    repeats: int

    def over(self, earlier: "Explanation") -> "Explanation":
        """With what an earlier one has of the benchmarks that this one lacks."""
        own = {p.benchmark for p in self.profiles} | {u.benchmark for u in self.unseen}
        parts = {
            name: [
                *getattr(self, name),
                *(p for p in getattr(earlier, name) if p.benchmark not in own),
            ]
            for name in ("functions", "profiles", "unseen")
        }
        return self.model_copy(update=parts)

    def speedscope(self) -> str:
        """A file in speedscope's format, with a profile of one mean call for each arm."""
        frames: list[dict[str, Any]] = []
        profiles = []
        for profile in self.profiles:
            stacks = sorted(profile.stacks)
            profiles.append(
                {
                    "type": "sampled",
                    "name": ", ".join(
                        filter(None, (profile.benchmark, profile.case_label, profile.arm))
                    ),
                    "unit": "nanoseconds",
                    "startValue": 0,
                    "endValue": profile.seconds * 1e9,
                    "samples": [[len(frames) + at for at in stack] for stack, _ in stacks],
                    "weights": [seconds * 1e9 for _, seconds in stacks],
                }
            )
            frames += [function.model_dump() for function in profile.functions]
        schema = "https://www.speedscope.app/file-format-schema.json"
        return json.dumps({"$schema": schema, "shared": {"frames": frames}, "profiles": profiles})
