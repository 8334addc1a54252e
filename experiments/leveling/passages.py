"""The passages that leveling is tuned and reported on. Only the starter corpus's are in this repository."""

import json
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from data_prep.downloads import cache_folder
from data_prep.onestopenglish import articles
from softgrade.corpus.starter import ladders
from softgrade.errors import SoftgradeError
from softgrade.text.files import read_lines
from softgrade.text.words import words

SETS = ("clear-tuning", "clear-reporting", "news-valid", "news-test", "starter-valid", "starter-test")
CLEAR_IDS = Path(__file__).with_name("clear_ids.json")
_FEWEST_WORDS, _MOST_WORDS = 100, 200


def passages(name: str) -> list[str]:
    """One of `SETS`. Only the first of each kind is for tuning."""
    corpus, split = name.split("-")
    return list({"clear": _clear, "news": _news, "starter": _starter}[corpus](split))


def _starter(split: str) -> Iterator[str]:
    """The starter corpus's documents, which are model-written."""
    for _, document in groupby(ladders(split), lambda ladder: ladder.document):
        yield " ".join(ladder.original for ladder in document)


def _clear(split: str) -> Iterator[str]:
    """School passages from the CLEAR corpus (Crossley et al. 2021), which is for non-commercial use."""
    path = cache_folder() / "clear" / f"{split}.jsonl"
    if not path.exists():
        raise SoftgradeError(f"{path} needs a line with the id and text of each of CLEAR's rows in {CLEAR_IDS}")
    texts = {row["id"]: row["text"] for row in map(json.loads, read_lines(path))}
    return (texts[number] for number in json.loads(CLEAR_IDS.read_bytes())[split])


def _news(split: str) -> Iterator[str]:
    """The opening of each of OneStopEnglish's advanced articles, up to the sentence that brings it to 100 words."""
    for article in articles(split):
        sentences = article.levels["Advanced"]
        openings = (" ".join(sentences[:count]) for count in range(len(sentences) + 1))
        yield from islice((text for text in openings if _FEWEST_WORDS <= len(words(text)) <= _MOST_WORDS), 1)
