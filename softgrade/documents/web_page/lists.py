"""The labels that a browser prints before the items of a list."""

import re

from selectolax.lexbor import LexborNode

from softgrade.documents.blocks import BULLET
from softgrade.documents.counters import formatted
from softgrade.documents.web_page.styles import Styles

_TYPES = {"1": "decimal", "a": "lower-alpha", "A": "upper-alpha", "i": "lower-roman", "I": "upper-roman"}
_KIND = re.compile(r"decimal|(?:lower|upper)-(?:alpha|latin|roman)|none|disc|circle|square")
# Google Docs prints each label with a rule such as: content: "" counter(name, lower-latin) ". "
_COUNTER = re.compile(r'(?:"([^"]*)")? *counter\([^,)]*(?:, *([\w-]+))?\) *(?:"([^"]*)")?')


def labels_of(element: LexborNode, styles: Styles) -> dict[int, str]:
    """For the `mem_id` of each item of a list, its label. That is "" if the list shows none."""
    items = [child for child in element.iter() if child.tag == "li"]
    step = -1 if "reversed" in element.attributes else 1
    reset = re.fullmatch(r"\S+ (\d{1,9})", styles.of(element).get("counter-reset", ""))
    first = int(reset[1]) + 1 if reset else 1
    number = whole_number(element, "start", len(items) if step < 0 else first)
    labels = {}
    for item in items:
        number = whole_number(item, "value", number)
        kind = _kind(item, styles) or _kind(element, styles) or ("decimal" if element.tag == "ol" else "disc")
        before = styles.of(item).get("before-content", "")
        if counter := _COUNTER.fullmatch(before):
            labels[item.mem_id] = f"{counter[1] or ''}{_spelt(number, counter[2] or '')}{counter[3] or ''}".strip()
        elif kind == "none" and not before:
            labels[item.mem_id] = ""
        elif kind in ("disc", "circle", "square") or (kind == "none" and "counter" not in before):
            labels[item.mem_id] = BULLET
        else:
            labels[item.mem_id] = _spelt(number, kind) + "."
        number += step
    return labels


def whole_number(element: LexborNode, attribute: str, default: int) -> int:
    """The number that the attribute starts with, or `default`."""
    digits = re.match(r"\s*-?[0-9]{1,9}", element.attributes.get(attribute) or "")
    return int(digits[0]) if digits else default


def _kind(element: LexborNode, styles: Styles) -> str | None:
    style = styles.of(element)
    named = _KIND.search(style.get("list-style-type") or style.get("list-style", ""))
    return named[0] if named else _TYPES.get(element.attributes.get("type") or "")


def _spelt(number: int, kind: str) -> str:
    case = "upper" if kind.startswith("upper") else "lower"
    if kind.endswith("roman"):
        return formatted(number, f"{case}Roman")
    if number < 1 or not kind.endswith(("alpha", "latin")):
        return str(number)
    letters = ""
    while number:  # After "z" come "aa" and "ab".
        number, place = divmod(number - 1, 26)
        letters = chr(ord("a") + place) + letters
    return letters.upper() if case == "upper" else letters
