"""Superscripts and subscripts in plain text, where "10" with a raised "3" must not become "103"."""

import re

_SUPERSCRIPTS = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_SUBSCRIPTS = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
# These read the same on the line as above it: the ends of "1st" and "4th", marks such as ® and *, and
# citations such as "[1][2]" and "[3]: 12".
_NEEDS_NO_RAISING = re.compile(r"st|nd|rd|th|[®™℠©°*†‡§′″'’]+|(?:\[[^\]]*\](?::\s?[\d–-]+)?\s?)+", re.IGNORECASE)


def raised(text: str) -> str:
    """A superscript, in Unicode's raised characters if it has them all, and otherwise after a caret.

    >>> [raised(text) for text in ("-3", "x", "x+1", "th")]
    ['⁻³', '^(x)', '^(x+1)', 'th']
    """
    if _NEEDS_NO_RAISING.fullmatch(text.strip()):
        return text
    return _spelt(text, _SUPERSCRIPTS, "^")


def lowered(text: str) -> str:
    """A subscript, in Unicode's lowered characters if it has them all, and otherwise after an underscore.

    >>> [lowered(text) for text in ("2", "max")]
    ['₂', '_(max)']
    """
    return _spelt(text, _SUBSCRIPTS, "_")


def _spelt(text: str, characters: dict[str, str], sign: str) -> str:
    script = text.strip()
    if all(character in characters for character in script):
        return "".join(characters.get(character, character) for character in text)
    return text.replace(script, f"{sign}({script})", 1)  # Even one letter has brackets, since 2^xy could be two things.
