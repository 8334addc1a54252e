"""Fractions that a page builds from two elements, one set above the other."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from softgrade.documents.maths import fraction
from softgrade.documents.web_page.styles import Styles

_CLASSES = {"frac", "sfrac", "tion", "fraction"}  # Wikipedia's are the first three.
_SLASHES = ("/", "⁄", "∕")
_LONGEST_PART = 30  # Characters.


def stacked_fraction(element: LexborNode, styles: Styles, text_of: Callable[[LexborNode], str]) -> str | None:
    """Such as "1/2" or "5 1/2", if the element is a fraction. `text_of` reads one of its parts."""
    is_named = not _CLASSES.isdisjoint((element.attributes.get("class") or "").split())
    if not is_named and not styles.of(element).get("display", "").startswith("inline-"):
        return None
    parts = [child for child in element.iter() if child.text().strip() not in ("", *_SLASHES)]
    whole = element.text(deep=False).strip().rstrip("".join(_SLASHES)).strip()
    if len(parts) != 2 or not re.fullmatch(r"[-−]?\d*", whole):
        return None
    above, below = parts
    has_bar = draws_line(styles.of(above), "border-bottom") or draws_line(styles.of(below), "border-top")
    if not (is_named or has_bar) or any(len(part.text().strip()) > _LONGEST_PART for part in parts):
        return None
    return (f"{whole} " if whole[-1:].isdigit() else whole) + fraction(text_of(above), text_of(below))


def draws_line(css: dict[str, str], border: str) -> bool:
    """Whether an element with these properties has that border."""
    return not re.match(r"$|none|0(?![.\d])", css.get(border, ""))
