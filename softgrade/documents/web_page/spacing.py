"""Spaces that only a missing style sheet would have put between two elements, as between a name and a date."""

import re

from selectolax.lexbor import LexborNode

_TAGS = ("span", "time", "a")
# Each is the end of one element, a NUL, and the start of the next. Short words are left joined, as in NaCl and McKay.
_MEETINGS = (
    r"(?:[^\W\d_][a-z]{2}(?<!\bMac)|[a-z][.!?:,])\0[A-Z]",  # By Ann|May 2
    r"\d\0[A-Z][a-z]{2}",  # 2024|Science
    r"[^\W\d_][a-z]{2}[.!?:,]?\0\d[\d,.:]* \w",  # By Ann|2 May
    r"[^\W\d_],? \d+\0\d+ [^\W\d_]",  # May 2|5 min read
)
_SEPARATE_PHRASES = re.compile("|".join(_MEETINGS))
_REACH = 20  # Characters on each side.


def starts_new_phrase(element: LexborNode) -> bool:
    """Whether the element touches the one before it, although their words can't be one word."""
    before = element.prev
    if before is None or element.tag not in _TAGS or before.tag not in _TAGS:
        return False
    return bool(_SEPARATE_PHRASES.search(f"{before.text()[-_REACH:]}\0{element.text()[:_REACH]}"))
