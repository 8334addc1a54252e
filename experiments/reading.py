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
_REWRITES_READ = 100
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


def show(records: Sequence[Rewrite], labels: dict[str, str]) -> None:
    for record in records:
        key = fingerprint(record.source, record.output)
        label = "unchanged" if record.output == record.source else labels.get(key, "unlabelled")
        print(f"{key}  grade {record.grade}  {label}\n  {record.source}\n  {record.output}")


def tally(drawn: Sequence[Rewrite], labels: dict[str, str]) -> Tally:
    unchanged = sum(record.output == record.source for record in drawn)
    found = Counter(labels.get(fingerprint(r.source, r.output)) for r in drawn if r.output != r.source)
    return Tally(len(drawn), found["intact"] + unchanged, unchanged, found[None])


def report_rewrites(records: Sequence[Rewrite], *, show_text: bool) -> None:
    """A sample of the distinct outputs that differ from their sources."""
    distinct = list({(r.source, r.output): r for r in reversed(records) if r.output != r.source}.values())
    drawn, labels = random.Random(0).sample(distinct, min(_REWRITES_READ, len(distinct))), read_labels()
    if show_text:
        show(drawn, labels)
    found = tally(drawn, labels)
    print(
        f"Of {found.read} rewrites, {found.intact} are model-labelled intact, and {found.unlabelled} have no label.\n"
    )
