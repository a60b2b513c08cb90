"""A trial's file: a zip of JSON and packed arrays that `numpy.load` can read."""

import io
import zipfile
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchctl.model.trials import Series, Traits, TrialData, TrialHeader


def encode_trial(trial: TrialData) -> bytes:
    traits = {"traits": _traits(trial.series), "stretch_traits": _traits(trial.stretch)}
    header = trial.header.model_copy(update=traits)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("trial.json", header.model_dump_json(exclude_defaults=True))
        for index, series in enumerate([*trial.series.values(), *trial.stretch.values()]):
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
            series = _series(archive, header.traits, 0)
            stretch = _series(archive, header.stretch_traits, len(series))
            # No checksum covers a zip's directory, and weights that it loses would not be missed.
            arrays = sum(1 + (s.weights is not None) for s in (*series.values(), *stretch.values()))
            members = archive.infolist()
            if len(members) != 1 + arrays or any(m.comment or len(m.extra) > 32 for m in members):
                raise ValueError("its directory does not match its contents")
            return TrialData(header, series, stretch)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError, RuntimeError) as error:
        raise ValueError(str(error)) from error


def _traits(by_metric: dict[str, Series]) -> dict[str, Traits]:
    return {metric: series.traits for metric, series in by_metric.items()}


def _series(archive: zipfile.ZipFile, metrics: dict[str, Traits], first: int) -> dict[str, Series]:
    found = {}
    for index, (metric, traits) in enumerate(metrics.items(), first):
        weighted = f"weights{index}.npy" in archive.namelist()
        weights = _array(archive, f"weights{index}.npy") if weighted else None
        found[metric] = Series(_array(archive, f"values{index}.npy"), weights, traits)
    return found


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[np.float64]:
    return np.asarray(np.load(io.BytesIO(archive.read(name)), allow_pickle=False), np.float64)
