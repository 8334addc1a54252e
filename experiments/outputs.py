"""A model's rewrites of the evaluation sets, kept on disk if a folder is given, since T5 takes hours on a CPU."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import softgrade
from softgrade.leveling.records import Rewrite
from softgrade.metrics.grade_fit import mpmi
from softgrade.models.stored import open_model
from softgrade.notices import Notice
from softgrade.simplifier import Simplifier
from softgrade.text.files import read_lines, write_text


@dataclass(frozen=True)
class Outputs:
    model: str
    precision: str | None
    folder: Path | None

    @cached_property
    def _loaded(self) -> Simplifier:
        return softgrade.load(self.model, precision=self.precision)

    def mpmi(self, records: Sequence[Rewrite]) -> float | None:
        """By the model's own word counts."""
        return mpmi([r.output for r in records], [r.grade for r in records], open_model(self.model).word_counts()).mean

    def of(self, name: str, sources: str | Sequence[str], grades: Iterable[int], style: str = "raw") -> list[Rewrite]:
        """`style` is "raw", "condensed" (which is raw too) or "checked"."""
        path = self.folder / f"{name}-{style}.jsonl" if self.folder else None
        if path and path.exists():
            rows = map(json.loads, read_lines(path))
            return [Rewrite(**row | {"warnings": tuple(Notice(**why) for why in row["warnings"])}) for row in rows]
        records = self._loaded.rewrite(sources, grades, raw=style != "checked", condense=style == "condensed")
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, "".join(json.dumps(asdict(record)) + "\n" for record in records))
        return records
