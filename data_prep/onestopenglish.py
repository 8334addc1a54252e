"""OneStopEnglish (Vajjala and Lučić 2018): 189 news articles that teachers wrote at three levels."""

import csv
import re
from collections.abc import Iterator
from itertools import combinations
from pathlib import PurePosixPath
from typing import NamedTuple

from data_prep.alignment import align
from data_prep.downloads import fetch, public_files
from data_prep.ligatures import restore_ligatures
from data_prep.records import RawPair
from softgrade.text.sentences import sentences

LEVELS = ("Advanced", "Intermediate", "Elementary")
_FOLDER = "onestopenglish/Texts-Together-OneCSVperFile/"


class Article(NamedTuple):
    title: str
    split: str
    levels: dict[str, list[str]]  # Each level's sentences.


def _unwrap(cell: str) -> str:
    return restore_ligatures(" ".join(re.sub(r"(?<=\w-) *\n\s*", "", cell).split()))


def articles(split: str | None = None) -> Iterator[Article]:
    """In the order of their file names, every tenth is a test article, and those halfway between are for validation."""
    for number, name in enumerate(sorted(name for name in public_files() if name.startswith(_FOLDER))):
        its_split = {0: "test", 5: "valid"}.get(number % 10, "train")
        if split in (None, its_split):
            path = fetch(name)
            # A third of the files were saved on a Mac. Its apostrophe is a byte that the others never use.
            with path.open(encoding="mac_roman" if b"\xd5" in path.read_bytes() else "cp1252") as file:
                header, *rows = csv.reader(file)
            columns = {heading.strip(): index for index, heading in enumerate(header)}
            levels = {
                level: [sentence for row in rows if row for sentence in sentences(_unwrap(row[columns[level]]))]
                for level in LEVELS
            }
            yield Article(PurePosixPath(name).stem, its_split, levels)


def advanced_sentences(split: str) -> list[str]:
    return [sentence for article in articles(split) for sentence in article.levels["Advanced"]]


def onestopenglish(split: str | None = None) -> Iterator[RawPair]:
    """Whole articles are aligned, because a row of the files does not always hold the same paragraph at each level."""
    for article in articles(split):
        for harder, easier in combinations(LEVELS, 2):
            for source, target in align(article.levels[harder], article.levels[easier]):
                yield RawPair(source, target, "onestopenglish", article.title, article.split)
