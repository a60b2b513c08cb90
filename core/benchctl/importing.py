"""Other tools' results, brought under the same analysis."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Importer:
    name: str
