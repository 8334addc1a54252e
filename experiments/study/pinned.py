"""OneStopEnglish's held-out pairs, fixed as places in its articles.

`data_prep` finds pairs with the sentence splitter and grades them by FKGL, so they shift whenever either is mended.
Runs compare only on the very same pairs. `python -m experiments.study.pinned` fixes them anew, after which every run
must be measured again.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from data_prep.onestopenglish import articles, onestopenglish
from data_prep.prepare import Prepared, prepare
from softgrade.corpus.pairs import Pair
from softgrade.text.files import write_text

PLACES = Path(__file__).with_name("onestopenglish.json")


def pinned_pairs(split: str) -> tuple[list[Pair], dict[str, int]]:
    """The pairs of "valid" or "test", and how many others the filters dropped for each reason."""
    stored, texts = json.loads(PLACES.read_bytes())[split], _texts(split)
    pairs = [
        Pair(texts[document][slice(*source)], texts[document][slice(*target)], grade, source_grade, document)
        for document, rows in stored["pairs"].items()
        for source, target, grade, source_grade in rows
    ]
    return pairs, stored["dropped"]


def pin(prepared: Mapping[str, Prepared]) -> None:
    """Writes the places of each split's pairs. None of their text is stored."""
    stored = {}
    for split, found in prepared.items():
        texts = _texts(split)
        rows: dict[str, list[Any]] = {document: [] for document in texts}
        for pair in found.splits[split]:
            text = texts[str(pair.document)]
            places = [[text.index(side), text.index(side) + len(side)] for side in (pair.source, pair.target)]
            rows[str(pair.document)].append([*places, pair.grade, pair.source_grade])
        stored[split] = {"dropped": found.dropped, "pairs": rows}
    write_text(PLACES, json.dumps(stored, separators=(",", ":")) + "\n")


def _texts(split: str) -> dict[str, str]:
    """Each article's three levels, end to end."""
    return {
        f"onestopenglish/{article.title}": " ".join(text for level in article.levels.values() for text in level)
        for article in articles(split)
    }


if __name__ == "__main__":
    pin({split: prepare(onestopenglish(split), []) for split in ("valid", "test")})
