"""The labelled rewrites in `data/`, whatever their file's shape, as one kind of example."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Bool

from experiments.verifier.human_text import Row, read_rows
from softgrade.models.deberta.tokens import KEPT, REWRITE, SOURCE, EncodedPair

DATA = Path(__file__).parent / "data"
FINE, MINOR, FAULT = range(3)


@dataclass(frozen=True)
class Example:
    """A rewrite and its label.

    Attributes:
        level: `FINE`, `MINOR` or `FAULT`, as `data/RUBRIC.txt` defines them.
        kind: of the worst fault.
        wrong: the faulty phrases of the rewrite.
        lost: the phrases of the source that it lacks.
        origin: the generator's name, "edit" for a member of a close set, "correction" or "planted".
    """

    source: str
    rewrite: str
    level: int
    kind: str | None = None
    wrong: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()
    origin: str = "edit"


def read_examples(path: Path, sentences: Mapping[str, str]) -> list[Example]:
    """The examples in one data file. `sentences` comes from `human_sentences`."""
    examples = [example for row in read_rows(path, sentences) for example in _examples_in(row)]
    return [example for example in examples if example.rewrite != example.source]


def _examples_in(row: Row) -> Iterator[Example]:
    for label in row.get("rewrites", [row]):
        yield Example(
            source=row["source"],
            rewrite=label["text"] if "rewrites" in row else label["rewrite"],
            level=label["level"],
            kind=label.get("kind"),
            wrong=tuple(label.get("wrong") or ()),
            lost=tuple(label.get("lost") or ()),
            origin=label.get("model", "edit"),
        )
        if label.get("corrected"):
            yield Example(row["source"], label["corrected"], FINE, origin="correction")


def faulty_tokens(example: Example, pair: EncodedPair) -> Bool[np.ndarray, " tokens"]:
    """Which tokens of `pair` lie in the example's wrong or lost phrases."""
    faulty = np.zeros(len(pair), bool)
    starts, ends = pair.spans.T
    for side, text, phrases in ((REWRITE, example.rewrite, example.wrong), (SOURCE, example.source, example.lost)):
        for phrase in phrases:
            matches = re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text)
            places = [(pair.sides == side) & (starts < match.end()) & (ends > match.start()) for match in matches]
            if places:
                # A phrase that stands twice is taken to be faulty where it was most changed.
                faulty |= max(places, key=lambda place: np.sum(pair.edits[place] != KEPT))
    return faulty
