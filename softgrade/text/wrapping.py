"""Lines that were broken at a margin, as in text pasted from a PDF."""

import re

from softgrade.errors import warn
from softgrade.text.syllables import in_dictionary

_SPLIT_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)([-\u2010\u00ad])[ \t]*\n[ \t]*([^\W\d_]+)")
_DASH_AT_MARGIN = re.compile(r"(?<=\S)([-\u2010–—])[ \t]*\n[ \t]*")
# Each of these means one thing with its hyphen and another without: to re-sign a form is not to resign.
_TWO_MEANINGS = re.compile(
    r"re-(?:sign|cover|creat|form|press|sent|sort|count|la(?:y|id)|leas|mark|serv|solv|stor|treat|collect|dress|fus"
    r"|pos|prov|sid|strain|tir|bound|claim|join|fund|cit|petition|pair|sound|trac|vers|mov|plac|present|act|view)"
    r"(?:e|s|es|ed|ing|ion|er|ers)?|co-ops?|un-ioni[sz]ed|multi-ply|de-(?:crease|liver|fuse)[sd]?|pre-(?:date|text)[sd]?",
    re.IGNORECASE,
)
# Of those, the words whose hyphenated sense is so rare that a hyphen at the margin is almost surely the printer's.
_SELDOM_HYPHENATED = re.compile(
    r"re-(?:mov|plac|present|act|view|pair|vers|sid|tir|fus)|multi-|de-|pre-", re.IGNORECASE
)


def unwrapped(lines: str) -> str:
    """The lines as one. A hyphen at the margin goes only if the word is written without it.

    Where both spellings are words with different meanings, the hyphen stays, and a warning names the word.

    >>> unwrapped("Water evapo-\\nrates in a well-\\nknown\\n  way on days 10-\\n12.")
    'Water evaporates in a well-known way on days 10-12.'
    """
    if "\n" not in lines:
        return lines
    lines = _DASH_AT_MARGIN.sub(r"\1", _SPLIT_WORD.sub(_joined, lines))
    first, *others = lines.split("\n")
    return " ".join([first.rstrip(), *map(str.strip, others)]) if others else first


def has_two_meanings(first: str, second: str) -> bool:
    """Whether the halves make one word with a hyphen and another without.

    >>> has_two_meanings("re", "sign"), has_two_meanings("re", "member")
    (True, False)
    """
    hyphenated = f"{first}-{second}"
    is_listed = _TWO_MEANINGS.fullmatch(hyphenated) and not _SELDOM_HYPHENATED.match(hyphenated)
    return bool(is_listed) and in_dictionary(first + second)


def _joined(match: re.Match[str]) -> str:
    first, hyphen, second = match.groups()
    closed, hyphenated = first + second, f"{first}-{second}"
    if hyphen == "\u00ad":
        return closed
    if has_two_meanings(first, second):
        warn(f'"{hyphenated}" is split at the end of a line, and was read with its hyphen: it could be "{closed}"')
        return hyphenated
    if second[0].isupper() and not first.isupper():  # As in "non-English".
        return hyphenated
    if in_dictionary(closed):
        return closed
    if second in ("and", "or"):  # As in "pre- and post-test".
        return f"{first}- {second}"
    return hyphenated if in_dictionary(first) and in_dictionary(second) or len(first) == 1 else closed
