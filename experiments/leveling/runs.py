"""One system's sentences on a set of passages, as a file that can be labelled and measured later."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from softgrade.documents.formats import parse_document
from softgrade.leveling.flags import CHECK_MEANING
from softgrade.leveling.settings import Settings
from softgrade.simplifier import Simplifier
from softgrade.text.files import read_lines, write_text

GRADES = (3, 5, 7)


class Row(NamedTuple):
    """One sentence at one grade. `risk` is the verifier's, where it was asked."""

    passage: int
    grade: int
    source: str
    output: str
    flagged: bool = False
    risk: float | None = None

    @property
    def changed(self) -> bool:
        return self.output != self.source


def level_passages(model: Simplifier, texts: Sequence[str], settings: Settings) -> list[Row]:
    """Each passage is a document of its own, as a teacher would give it."""
    rows = []
    for number, text in enumerate(texts):
        draft = model.draft(parse_document(text), GRADES, settings)
        for record in draft.records:
            flagged = any(notice.code == CHECK_MEANING for notice in record.warnings)
            choice = draft.choice(record.index, record.grade)
            risk = choice.risk if choice.verdict else None
            rows.append(Row(number, record.grade, record.source, record.output, flagged, risk))
    return rows


def write_run(path: Path, rows: Sequence[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, "".join(json.dumps(row._asdict()) + "\n" for row in rows))


def read_run(path: Path) -> list[Row]:
    return [Row(**json.loads(line)) for line in read_lines(path)]
