"""Whether text stands out from what is behind it. Answers are often hidden by making them the colour of the page."""

import re

from softgrade.documents.word.markup import NAMESPACES, Element, W
from softgrade.documents.word.styles import CellStyle, RunFormat, Styles

_COLOUR = re.compile("[0-9A-Fa-f]{6}")
_WHITE = "FFFFFF"
_LEAST_CONTRAST = 12  # Out of 255, in red, green or blue.


def is_unseen(format: RunFormat, paragraph: Element, style_id: str, cell: CellStyle, styles: Styles) -> bool:
    """Whether a run of that format in the paragraph has the colour of all that we know could be behind it."""
    if not format.colour:
        return False
    if format.ground:
        return _are_alike(format.colour, format.ground)
    if not _are_alike(format.colour, _WHITE):
        return False
    if paragraph.xpath("ancestor::w:txbxContent | .//wp:anchor", namespaces=NAMESPACES):
        return False
    if not all(map(_is_white, paragraph.xpath("/*/w:background/@w:color", namespaces=NAMESPACES))):
        return False
    shadings = paragraph.xpath("ancestor::*/w:tcPr/w:shd | ancestor::*/w:tblPr/w:shd", namespaces=NAMESPACES)
    shadings.append(styles.setting(paragraph, style_id, "w:pPr/w:shd"))
    shadings += [styles.of_cell(cell, path) for path in ("w:tcPr/w:shd", "w:tblPr/w:shd", "w:pPr/w:shd")]
    outer_tables = "ancestor::w:tbl[position() > 1]"
    for table_style in paragraph.xpath(f"{outer_tables}/w:tblPr/w:tblStyle/@w:val", namespaces=NAMESPACES):
        shadings += styles.all_settings(table_style, ".//w:shd")
    return all(_is_clear(shading) for shading in shadings if shading is not None)


def _is_clear(shading: Element) -> bool:
    return _is_white(shading.get(W + "fill", "")) and shading.get(W + "val", "clear") in ("clear", "nil")


def _is_white(fill: str) -> bool:
    return fill in ("", "auto") or _are_alike(fill, _WHITE)


def _are_alike(colour: str, other: str) -> bool:
    if not (_COLOUR.fullmatch(colour) and _COLOUR.fullmatch(other)):
        return False
    pairs = zip(bytes.fromhex(colour), bytes.fromhex(other), strict=True)
    return all(abs(one - two) < _LEAST_CONTRAST for one, two in pairs)
