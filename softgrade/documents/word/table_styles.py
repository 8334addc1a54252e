"""Which parts of a table's style apply to a cell, such as those for the first row or the last column (17.7.6)."""

import re
from typing import NamedTuple

from softgrade.documents.word.markup import NAMESPACES, Element, W, number, value
from softgrade.documents.word.styles import CellStyle, Styles

# Older files pack a table's options into one number.
_OPTION_BITS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
_USUAL_OPTIONS = 0x4A0
_CORNERS = {
    "nwCell": {"firstRow", "firstCol"},
    "neCell": {"firstRow", "lastCol"},
    "swCell": {"lastRow", "firstCol"},
    "seCell": {"lastRow", "lastCol"},
}


class Position(NamedTuple):
    """A row's place among the rows, or a cell's place in its row."""

    number: int  # From 0.
    total: int


class TableStyle:
    """The style of one <w:tbl>, with the options that the table has turned on."""

    def __init__(self, table: Element, styles: Styles) -> None:
        self._id = value(table, "w:tblPr/w:tblStyle", styles.default_for_tables)
        self._options = _options(table.find("w:tblPr/w:tblLook", NAMESPACES))
        self._band_height = _band_size(styles.setting(table, self._id, "w:tblPr/w:tblStyleRowBandSize"))
        self._band_width = _band_size(styles.setting(table, self._id, "w:tblPr/w:tblStyleColBandSize"))

    def of_cell(self, row: Position, column: Position, is_header: bool) -> CellStyle:
        """The parts that apply at that place. Every header row counts as the first (17.18.89)."""
        options = self._options
        edges = {
            "firstRow": "firstRow" in options and (row.number == 0 or is_header),
            "lastRow": "lastRow" in options and row.number == row.total - 1,
            "firstCol": "firstColumn" in options and column.number == 0,
            "lastCol": "lastColumn" in options and column.number == column.total - 1,
        }
        parts = ["wholeTable"]
        if "noVBand" not in options and not (edges["firstCol"] or edges["lastCol"]):
            band = (column.number - ("firstColumn" in options)) // self._band_width
            parts.append("band2Vert" if band % 2 else "band1Vert")
        if "noHBand" not in options and not (edges["firstRow"] or edges["lastRow"]):
            band = (row.number - ("firstRow" in options)) // self._band_height
            parts.append("band2Horz" if band % 2 else "band1Horz")
        parts += [edge for edge, applies in edges.items() if applies]
        parts += [corner for corner, sides in _CORNERS.items() if sides <= set(parts)]
        return CellStyle(self._id, tuple(reversed(parts)))


def _options(look: Element | None) -> set[str]:
    """Word reads the packed number only if no option is given by name."""
    attributes = {} if look is None else look.attrib
    if any(W + name in attributes for name in _OPTION_BITS):
        return {name for name in _OPTION_BITS if attributes.get(W + name) in ("1", "true", "on")}
    packed = attributes.get(W + "val", "")
    bits = int(packed, 16) if re.fullmatch("[0-9A-Fa-f]{1,4}", packed) else _USUAL_OPTIONS
    return {name for name, bit in _OPTION_BITS.items() if bits & bit}


def _band_size(setting: Element | None) -> int:
    return 1 if setting is None else max(number(setting.get(W + "val")), 1)
