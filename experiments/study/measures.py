"""All that the tables need of one run, in one small file. Apart from Table 3's examples, it holds no text."""

import io
import json
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from softgrade.errors import SoftgradeError
from softgrade.metrics.statistics import Statistics
from softgrade.text.files import replacing


@dataclass(frozen=True)
class Measures:
    statistics: dict[str, Statistics]  # By test set.
    fingerprint: str  # Of the settings and data that gave them.
    curve: list[dict[str, Any]]  # The run's `metrics.jsonl`.
    mean_weights: dict[str, list[float]]  # By grade, and for "all": f of new target tokens, and of copied ones.
    examples: list[str]

    def save(self, path: Path) -> None:
        notes = {name: value for name, value in vars(self).items() if name != "statistics"}
        # Column by column, like numbers lie together and compress well.
        arrays: dict[str, Any] = {
            f"{test}/{name}": np.asfortranarray(values)
            for test, found in self.statistics.items()
            for name, values in found.items()
        }
        np.savez_compressed(packed := io.BytesIO(), notes=json.dumps(notes).encode(), **arrays)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(packed.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Measures":
        try:
            with path.open("rb") as file:
                arrays = dict(np.load(file))
            notes, statistics = json.loads(arrays.pop("notes").item()), defaultdict[str, Statistics](dict)
            for key, values in arrays.items():
                test, name = key.rsplit("/", 1)
                statistics[test][name] = values
            return cls(dict(statistics), **notes)
        except (zipfile.BadZipFile, EOFError, ValueError, KeyError, TypeError):
            raise SoftgradeError(f"{path} is damaged: remove it, and that run is measured again") from None
