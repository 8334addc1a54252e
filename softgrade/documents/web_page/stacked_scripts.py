"""A superscript that a page sets directly above a subscript, as in an ion or an isotope."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from softgrade.documents.blocks import Style, Text

_CLASS = "template-chem2-su"  # Wikipedia's.
_SMALL_TYPE = re.compile(r"[5-8]\d%|0?\.[5-8]\d*em")
_LONGEST_SCRIPT = 8  # Characters.


def stacked_scripts(element: LexborNode, css: dict[str, str]) -> tuple[str, str] | None:
    """The upper and the lower text, if the element is such a stack. Either may be empty."""
    if element.tag != "span":
        return None
    parts = [part for part in element.iter(include_text=True) if not part.is_text_node or part.text().strip()]
    tags = [part.tag for part in parts]
    is_small_box = css.get("display") == "inline-block" and _SMALL_TYPE.fullmatch(css.get("font-size", ""))
    if _CLASS in (element.attributes.get("class") or "").split() and len(parts) == 2:
        halves = [parts[:1], parts[1:]]
    elif tags == ["sup", "br", "sub"] or (is_small_box and "vertical-align" in css and tags.count("br") == 1):
        halves = [parts[: tags.index("br")], parts[tags.index("br") + 1 :]]
    else:
        return None
    upper, lower = ("".join(part.text() or "" for part in half).strip() for half in halves)
    return (upper, lower) if max(len(upper), len(lower)) <= _LONGEST_SCRIPT else None


def in_reading_order(upper: str, lower: str, text_before: str, style: Style) -> list[Text]:
    """After a symbol the count comes first, as in SO₄²⁻. Before one the mass does, as in ¹⁴₆C.

    >>> [text.text for text in in_reading_order("2−", "4", "SO", Style())]
    ['4', '2−']
    """
    scripts = [Text(upper, replace(style, script="super")), Text(lower, replace(style, script="sub"))]
    follows_symbol = text_before[-1:].isalnum() or text_before.endswith((")", "]"))
    return scripts[::-1] if follows_symbol else scripts
