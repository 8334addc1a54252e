"""The passages that leveling is tuned and reported on. None of their text is in this repository."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from data_prep.downloads import cache_folder
from data_prep.onestopenglish import articles
from softgrade.errors import SoftgradeError
from softgrade.text.files import read_lines
from softgrade.text.words import words

SETS = ("clear-tuning", "clear-reporting", "news-valid", "news-test")
CLEAR_IDS = Path(__file__).with_name("clear_ids.json")
_FEWEST_WORDS, _MOST_WORDS = 100, 200


def passages(name: str) -> list[str]:
    """One of `SETS`. Only the first of each kind is for tuning."""
    corpus, split = name.split("-")
    return list(_clear(split) if corpus == "clear" else _news(split))


def _clear(split: str) -> list[str]:
    """School passages from the CLEAR corpus (Crossley et al. 2021), which is for non-commercial use."""
    path = cache_folder() / "clear" / f"{split}.jsonl"
    if not path.exists():
        raise SoftgradeError(f"{path} needs a line with the id and text of each of CLEAR's rows in {CLEAR_IDS}")
    texts = {row["id"]: row["text"] for row in map(json.loads, read_lines(path))}
    return [texts[number] for number in json.loads(CLEAR_IDS.read_bytes())[split]]


def _news(split: str) -> Iterator[str]:
    """The opening of each of OneStopEnglish's advanced articles, up to the sentence that brings it to 100 words."""
    for article in articles(split):
        sentences = article.levels["Advanced"]
        openings = (" ".join(sentences[:count]) for count in range(len(sentences) + 1))
        yield from islice((text for text in openings if _FEWEST_WORDS <= len(words(text)) <= _MOST_WORDS), 1)
