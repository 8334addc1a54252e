"""Faults of grammar, planted by rule in sound rewrites.

The base was trained to judge what follows from what, and so it forgives broken English. Labelled rewrites have too
few of these faults to teach it otherwise. Each function gives the faulty text and its wrong words, or None.
"""

import re
from dataclasses import replace

from experiments.verifier.examples import FAULT, Example

Planted = tuple[str, str] | None

_OPENING_CLAUSE = re.compile(
    r"\b(Because|Although|Though|Even though|If|When|While|Since|Unless|Until|After|Before|Once) ([^,.?!]+), (\w+)"
)
_CLOSING_CLAUSE = re.compile(r"(\w+), (which|who|although|even though|unless|while|whereas|where) (?=[^,.?!]+[.?!])")
_TWO_ALIKE = re.compile(r"\b([a-z]{5,}) (and|or) ([a-z]{5,})(?=[,.]| (?:of|in|to|for|on|at|with)\b)")
_WRONG_FORMS = {
    "ate": "eaten",
    "began": "begun",
    "broke": "broken",
    "chose": "chosen",
    "drove": "driven",
    "fell": "fallen",
    "flew": "flown",
    "gave": "given",
    "grew": "grown",
    "hid": "hidden",
    "knew": "known",
    "spoke": "spoken",
    "threw": "thrown",
    "took": "taken",
    "went": "gone",
    "wrote": "written",
    "were": "was",
    "are": "is",
    "has": "have",
}
_VERB = re.compile(rf"(?<= )({'|'.join(_WRONG_FORMS)})\b")


def strand_opening_clause(text: str) -> Planted:
    """Ends a sentence before its main clause.

    >>> strand_opening_clause("Because it rained, we left.")
    ('Because it rained. We left.', 'Because it rained.')
    """
    if not (match := _OPENING_CLAUSE.search(text)):
        return None
    fragment = f"{match[1]} {match[2]}."
    return f"{text[: match.start()]}{fragment} {match[3][0].upper()}{text[match.start(3) + 1 :]}", fragment


def strand_closing_clause(text: str) -> Planted:
    """Makes a sentence of a clause that can't stand alone.

    >>> strand_closing_clause("We left, although it was dry.")
    ('We left. Although it was dry.', 'left. Although')
    """
    if not (match := _CLOSING_CLAUSE.search(text)):
        return None
    wrong = f"{match[1]}. {match[2].capitalize()}"
    return f"{text[: match.start()]}{wrong} {text[match.end() :]}", wrong


def misinflect_verb(text: str) -> Planted:
    """Gives a verb the wrong form.

    >>> misinflect_verb("They hid the gold.")
    ('They hidden the gold.', 'hidden')
    """
    if not (match := _VERB.search(text)):
        return None
    wrong = _WRONG_FORMS[match[1]]
    return text[: match.start()] + wrong + text[match.end() :], wrong


def repeat_word(text: str) -> Planted:
    """Uses one word for two things, as a generator does when both have the same plain word.

    >>> repeat_word("It took planning and training.")
    ('It took planning and planning.', 'planning and planning')
    """
    match = _TWO_ALIKE.search(text)
    if not match or match[1] == match[3]:
        return None
    wrong = f"{match[1]} {match[2]} {match[1]}"
    return text[: match.start()] + wrong + text[match.end() :], wrong


def with_fault(sound: Example, planted: tuple[str, str]) -> Example:
    """The example that `sound` becomes, given what one of the functions above made of its rewrite."""
    text, wrong = planted
    return replace(sound, rewrite=text, level=FAULT, kind="grammar", wrong=(wrong,), origin="planted")
