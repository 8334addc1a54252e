"""The bundled definitions. bundled/definitions/README.md describes their format."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parents[1] / "bundled" / "definitions"
_LINE = re.compile(r"(?P<term>[a-z ]+?)(?: \((?P<part>[nva])\))?: (?P<definition>[^|]+?)(?: \| (?P<cues>[a-z ]+))?")
_PARTS_OF_SPEECH = {"n": "NOUN", "v": "VERB", "a": "ADJ", None: None}


class Sense(NamedTuple):
    """One meaning of a term."""

    term: str
    definition: str
    part_of_speech: str | None  # NOUN, VERB or ADJ. None where the term needs no telling apart by it.
    cues: frozenset[str]  # Words that are found near this sense. The usual sense has none.


def parse_sense(line: str) -> Sense:
    """One line of a file of definitions.

    >>> parse_sense("pupil (n): the dark spot in the eye | eye")
    Sense(term='pupil', definition='the dark spot in the eye', part_of_speech='NOUN', cues=frozenset({'eye'}))
    """
    match = _LINE.fullmatch(line)
    if not match:
        raise ValueError(f"not a definition: {line!r}")
    cues = frozenset((match["cues"] or "").split())
    return Sense(match["term"], match["definition"], _PARTS_OF_SPEECH[match["part"]], cues)


@cache
def definitions() -> Mapping[str, Sequence[Sense]]:
    """The senses of each term, which is a lemma or two words, in lower case and in American spelling.

    >>> definitions()["glacier"][0].definition
    'a huge mass of ice that moves slowly'
    """
    senses = defaultdict(list)
    for path in sorted(_FOLDER.glob("*.txt")):
        for sense in map(parse_sense, path.read_text("utf-8").splitlines()):
            senses[sense.term].append(sense)
    return dict(senses)
