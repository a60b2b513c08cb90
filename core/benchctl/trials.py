"""A trial's data, and its file: a zip of JSON and packed arrays that `numpy.load` can read."""

import io
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, FiniteFloat

from benchctl.model import Model
from benchctl.results import Caveat, Samples


class Traits(Model):
    """What `Trial.record` was told about some samples."""

    exact: bool = False
    bound: tuple[FiniteFloat, FiniteFloat | None] | None = None
    assumption: str | None = None
    uncertainty: FiniteFloat | None = None
    span: FiniteFloat | None = None
    blocks: int | None = Field(default=None, gt=0)
    batched: bool = False
    trim: float = Field(default=0.0, ge=0, lt=0.5)
    floor: FiniteFloat | None = None
    #: All that an imported file has, where it has no samples.
    reported: Samples | None = None


@dataclass(frozen=True)
class Series:
    """The raw samples of one metric in one trial, in the order taken."""

    values: NDArray[np.float64]
    weights: NDArray[np.float64] | None = None
    traits: Traits = field(default_factory=Traits)

    def __post_init__(self) -> None:
        """Read-only, since every plugin and the analysis share these arrays."""
        for name in ("values", "weights"):
            if (array := getattr(self, name)) is not None:
                view = vars(self)[name] = array.view()
                view.flags.writeable = False


class TrialHeader(Model):
    arm: str
    repeat: int
    #: Wall time, shared equally where arms were interleaved.
    seconds: float = 0.0
    notes: dict[str, Any] = {}
    caveats: list[Caveat] = []
    #: By role: the host's name, and the libraries that were loaded.
    hosts: dict[str, str] = {}
    libraries: dict[str, dict[str, str]] = {}
    #: By role, in cores: what the whole machine was doing (`busy`), the part of that which was
    #: the trial's own (`own`), and what the hypervisor took (`stolen`); and the `load` average.
    activity: dict[str, dict[str, float]] = {}
    traits: dict[str, Traits] = {}


@dataclass
class TrialData:
    header: TrialHeader
    series: dict[str, Series] = field(default_factory=dict)


def encode_trial(trial: TrialData) -> bytes:
    traits = {metric: series.traits for metric, series in trial.series.items()}
    header = trial.header.model_copy(update={"traits": traits})
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("trial.json", header.model_dump_json(exclude_defaults=True))
        for index, series in enumerate(trial.series.values()):
            for kind, array in (("values", series.values), ("weights", series.weights)):
                if array is not None:
                    with archive.open(f"{kind}{index}.npy", "w") as member:
                        np.save(member, array.astype("<f8", copy=False), allow_pickle=False)
    return buffer.getvalue()


def read_trial(path: Path) -> TrialData:
    """Raises ValueError if the file is damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = TrialHeader.model_validate_json(archive.read("trial.json"))
            trial = TrialData(header)
            for index, (metric, traits) in enumerate(header.traits.items()):
                weighted = f"weights{index}.npy" in archive.namelist()
                weights = _array(archive, f"weights{index}.npy") if weighted else None
                trial.series[metric] = Series(
                    _array(archive, f"values{index}.npy"), weights, traits
                )
            # No checksum covers a zip's directory, and weights that it loses would not be missed.
            arrays = sum(1 + (series.weights is not None) for series in trial.series.values())
            members = archive.infolist()
            if len(members) != 1 + arrays or any(m.comment or len(m.extra) > 32 for m in members):
                raise ValueError("its directory does not match its contents")
            return trial
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError, RuntimeError) as error:
        raise ValueError(str(error)) from error


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[np.float64]:
    return np.asarray(np.load(io.BytesIO(archive.read(name)), allow_pickle=False), np.float64)
