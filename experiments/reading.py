"""A sample of rewrites to read, and the labels that a reading gave them."""

import hashlib
import random
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from softgrade.leveling.records import Rewrite
from softgrade.text.files import read_lines

_GRADES_READ = (2, 5, 8)
_AT_EACH_GRADE = 30
LABELS = Path(__file__).with_name("model_labels.tsv")


class Tally(NamedTuple):
    read: int
    intact: int
    unchanged: int  # These count as intact too.
    unlabelled: int


def sample(sentences: Sequence[str]) -> dict[int, list[str]]:
    """Different sentences at each grade."""
    drawn = iter(random.Random(0).sample(sentences, _AT_EACH_GRADE * len(_GRADES_READ)))
    return {grade: list(islice(drawn, _AT_EACH_GRADE)) for grade in _GRADES_READ}


def fingerprint(source: str, output: str) -> str:
    """It ties a label to the very text that was read, without storing that text."""
    return hashlib.sha256(f"{source}\n{output}".encode()).hexdigest()[:12]


def read_labels(path: Path = LABELS) -> dict[str, str]:
    return {key: label for key, label, *_ in (line.split("\t") for line in read_lines(path)[1:])}


def tally(drawn: Sequence[Rewrite], labels: dict[str, str]) -> Tally:
    unchanged = sum(record.output == record.source for record in drawn)
    found = Counter(labels.get(fingerprint(r.source, r.output)) for r in drawn if r.output != r.source)
    return Tally(len(drawn), found["intact"] + unchanged, unchanged, found[None])
