"""The bundled starter corpus: model-written ladders, each a sentence at several grades."""

import json
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from softgrade.config import GRADES
from softgrade.corpus.pairs import Pair
from softgrade.text.files import read_lines

_FOLDER = Path(__file__).parents[1] / "bundled" / "starter"
ORIGINAL_GRADE = GRADES[-1]  # The originals measure 14.


class Ladder(NamedTuple):
    document: str
    original: str
    rewrites: dict[int, str]

    def pairs(self) -> list[Pair]:
        return [
            Pair(self.original, text, grade, ORIGINAL_GRADE, self.document) for grade, text in self.rewrites.items()
        ]

    def rung_pairs(self) -> list[Pair]:
        """Each rewrite as the source of those below it."""
        return [
            Pair(self.rewrites[higher], self.rewrites[lower], lower, higher, self.document)
            for lower, higher in combinations(sorted(self.rewrites), 2)
        ]


def starter_file(split: str) -> Path:
    return _FOLDER / f"{split}.jsonl"


def ladders(split: str) -> list[Ladder]:
    return read_ladders(starter_file(split))


def read_ladders(path: Path) -> list[Ladder]:
    return [
        Ladder(row["document"], row["original"], {int(grade): text for grade, text in row["rewrites"].items()})
        for row in map(json.loads, read_lines(path))
    ]


def starter_pairs(split: str) -> list[Pair]:
    return [pair for ladder in ladders(split) for pair in ladder.pairs()]
