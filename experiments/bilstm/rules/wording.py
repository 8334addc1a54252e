"""Plain words in place of hard ones, from a model-written list of those that mean the same in most sentences."""

import re
from functools import cache
from pathlib import Path

from lemminflect import getInflection
from spacy.tokens import Doc, Token

from softgrade.text.files import read_lines

_SILENT_START = ("hour", "honest", "honour", "honor")
_CONSONANT_START = ("use", "usu", "uni", "one", "once", "eu")


@cache
def _plain_words() -> dict[tuple[str, str], tuple[str, int]]:
    rows = (line.split("\t") for line in read_lines(Path(__file__).with_name("plain_words.tsv"))[1:])
    return {(word, part_of_speech): (plain, int(grade)) for word, part_of_speech, plain, grade in rows}


def _is_fixed(token: Token, plain: str) -> bool:
    """In a name or a compound, or where the plain word would not fit the grammar."""
    neighbours = {word.lower_ for word in token.doc[max(token.i - 1, 0) : token.i + 2]}
    if "-" in neighbours or token.dep_ == "compound" or (token.i > 0 and not token.is_lower):
        return True
    if token.pos_ == "VERB":
        passive = token.tag_ == "VBN" and not any(word.lemma_ == "have" for word in token.lefts)
        takes_verb = any(word.dep_ in ("xcomp", "ccomp") and word.tag_ == "VB" for word in token.rights)
        return (
            token.dep_ == "amod"
            or (passive and (plain in ("get", "have", "need", "think") or " " in plain))
            or (takes_verb and plain not in ("try", "force", "allow", "tell", "start", "choose", "expect"))
            or (" " in plain and any(word.tag_ == "PRP" for word in token.rights))
        )
    if token.pos_ == "ADV" and (" " in plain or plain == "very"):
        return (token.head.pos_ == "VERB") == (plain == "very") or token.n_lefts > 0
    graded = {"more", "most", "less", "least"} & neighbours
    return bool(graded) or (plain in ("many", "enough") and any(word.dep_ == "det" for word in token.head.lefts))


def _replacement(token: Token, grade: int) -> str | None:
    word = token.lemma_.lower() if token.pos_ in ("VERB", "NOUN") else token.lower_
    plain, up_to_grade = _plain_words().get((word, token.pos_), ("", 0))
    if grade > up_to_grade or _is_fixed(token, plain):
        return None
    while (further := _plain_words().get((plain, token.pos_))) and grade <= further[1]:
        plain = further[0]
    if token.pos_ == "VERB" or token.tag_ == "NNS":
        first, *rest = plain.split()
        plain = " ".join([{"persons": "people"}.get(form := getInflection(first, token.tag_)[0], form), *rest])
    return plain[0].upper() + plain[1:] if token.i == 0 else plain


def _article(word: str) -> str:
    vowel = re.match("[aeiou]", word) and not word.startswith(_CONSONANT_START)
    return "an" if vowel or word.startswith(_SILENT_START) else "a"


def reworded(doc: Doc, grade: int) -> str:
    words = [token.text for token in doc]
    for token in doc:
        if plain := _replacement(token, grade):
            words[token.i] = plain
            if token.i and words[token.i - 1].lower() in ("a", "an"):
                words[token.i - 1] = words[token.i - 1][0] + _article(plain)[1:]
    line = "".join(word + token.whitespace_ for word, token in zip(words, doc, strict=True))
    if grade <= 6:
        line = re.sub(r"^However, ", "But ", re.sub(r"^(Therefore|Thus|Consequently),? ", "So ", line))
        line = re.sub(r"^In addition, ", "Also, ", line)
        for phrase, plain in (("such as", "like"), ("in order to", "to"), ("prior to", "before")):
            line = line.replace(f" {phrase} ", f" {plain} ")
    return line
