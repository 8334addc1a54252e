"""Mending words whose "fi" or "fl" became a space, or gained one, when the text was taken from a PDF."""

import re

from softgrade.text.syllables import in_dictionary

_LIGATURES = ("fi", "fl")
# The dictionary has these as words, but in this text they are the ends of words.
_STUBS = {"nd", "ve", "ne", "le", "re", "sh", "ow", "nes", "les", "ed", "rm", "lm", "gure", "eld"}
_BETWEEN_WORDS = re.compile(r"\b([A-Za-z]{2,}) (?=([a-z]+)(?![\w’]))")
_AFTER_A_SPACE = re.compile(r"(?<= )[a-z]+(?![\w’])")


def _joined(match: re.Match[str]) -> str:
    before, after = match.groups()
    for ligature in ("",) if before.endswith(_LIGATURES) else _LIGATURES:
        if after != "in" and in_dictionary(before + ligature + after):  # "He in" is not the name Heflin.
            return before + ligature
    return match[0]


def _completed(match: re.Match[str]) -> str:
    word = match[0]
    if word in _STUBS or not in_dictionary(word):
        return next((ligature + word for ligature in _LIGATURES if in_dictionary(ligature + word)), word)
    return word


def restore_ligatures(text: str) -> str:
    """
    >>> restore_ligatures("The rst bene ts are dif cult to nd, and the fi nal ones are more ef cient.")
    'The first benefits are difficult to find, and the final ones are more efficient.'
    """
    return _AFTER_A_SPACE.sub(_completed, _BETWEEN_WORDS.sub(_joined, text))
