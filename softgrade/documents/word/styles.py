"""How a paragraph and a run look, once their styles are taken into account (17.7)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from softgrade.documents.blocks import Style
from softgrade.documents.word.markup import NAMESPACES, Element, W, is_on, number, value

_FIXED_WIDTH = re.compile(r"courier|consolas|menlo|monaco|lucida console|\bmono\b|\bcode\b", re.IGNORECASE)
_CODE_STYLE = re.compile(r"\bcode|sourcecode|verbatim|preformatted|macro")
_HIGHLIGHTS = {"black": "000000", "white": "FFFFFF", "yellow": "FFFF00", "red": "FF0000", "blue": "0000FF"}
_UNSEEN = (W + "lang", W + "noProof")


class CellStyle(NamedTuple):
    """What a cell takes from its table's style. Outside a table, it is empty."""

    style_id: str = ""
    parts: tuple[str, ...] = ()  # Such as "firstRow", from the strongest down.


class RunFormat(NamedTuple):
    """What matters to us of a run's properties."""

    style: Style
    font: str
    shift: int  # Half-points above the line.
    is_hidden: bool
    is_in_capitals: bool
    is_boxed: bool
    colour: str  # Such as "FF0000". Empty if Word chooses one that shows.
    ground: str  # The colour of its own highlight or shading, if it has any.
    is_highlighted: bool
    is_fixed_width: bool
    key: tuple[object, ...]  # Word splits runs for reasons that a reader never sees. Runs that look alike share this.


class Styles:
    """The styles in `root`, which is the XML of a file's styles, if it has any."""

    def __init__(self, root: Element | None) -> None:
        listed = [] if root is None else root.findall(W + "style")
        self._styles = {style.get(W + "styleId"): style for style in listed}
        self.names = {style_id: value(style, "w:name").lower() for style_id, style in self._styles.items()}
        defaults = {
            s.get(W + "type"): s.get(W + "styleId") for s in listed if s.get(W + "default") in ("1", "true", "on")
        }
        self._default = defaults.get("paragraph", "")
        self.default_for_tables: str = defaults.get("table", "")
        self._run_defaults = None if root is None else root.find("w:docDefaults/w:rPrDefault/w:rPr", NAMESPACES)
        self._inherited: dict[tuple[str, str], Element | None] = {}
        self._formats: dict[object, RunFormat] = {}

    def of(self, paragraph: Element) -> str:
        """The id of a paragraph's style."""
        return value(paragraph, "w:pPr/w:pStyle", self._default)

    def name(self, style_id: str) -> str:
        """In lower case. A style that the file doesn't define goes by its id."""
        return self.names.get(style_id, style_id.lower())

    def lineage(self, style_id: str) -> Iterator[str]:
        """A style's id, and then those of the styles that it is based on."""
        seen = set()
        while style_id in self._styles and style_id not in seen:
            yield style_id
            seen.add(style_id)
            style_id = value(self._styles[style_id], "w:basedOn")

    def inherited(self, style_id: str, path: str) -> Element | None:
        """The setting at `path` in a style, or in the nearest of those that it is based on."""
        if (style_id, path) not in self._inherited:
            found = (self._styles[ancestor].find(path, NAMESPACES) for ancestor in self.lineage(style_id))
            self._inherited[style_id, path] = next((setting for setting in found if setting is not None), None)
        return self._inherited[style_id, path]

    def of_cell(self, cell: CellStyle, path: str) -> Element | None:
        """The setting at `path` in the strongest part of a table's style that has one."""
        paths = [*(f"w:tblStylePr[@w:type='{part}']/{path}" for part in cell.parts), path]
        found = (self.inherited(cell.style_id, each) for each in paths)
        return next((setting for setting in found if setting is not None), None)

    def all_settings(self, style_id: str, path: str) -> list[Element]:
        """Every setting at `path` in a style and in those that it is based on."""
        return [found for style in self.lineage(style_id) for found in self._styles[style].iterfind(path, NAMESPACES)]

    def setting(self, paragraph: Element, style_id: str, path: str) -> Element | None:
        """A paragraph's own setting, or else that of its style."""
        own = paragraph.find(path, NAMESPACES)
        return self.inherited(style_id, path) if own is None else own

    def heading_level(self, paragraph: Element, style_id: str) -> int:
        """From 1 to 6, or 0 if the paragraph is no heading."""
        name = self.name(style_id)
        if named := re.fullmatch(r"heading ?([1-9])|(title)|subtitle", name):
            return min(int(named[1]), 6) if named[1] else 1 if named[2] else 2
        outline = self.setting(paragraph, style_id, "w:pPr/w:outlineLvl")
        level = 9 if outline is None else number(outline.get(W + "val"), 9)
        return min(level + 1, 6) if 0 <= level < 9 else 0

    def is_for_code(self, style_id: str) -> bool:
        """Whether the style's name says that it is."""
        return bool(_CODE_STYLE.search(self.name(style_id)))

    def run_format(self, properties: Element | None, paragraph_style: str, cell: CellStyle) -> RunFormat:
        """`properties` is a run's own <w:rPr>, if it has one."""
        settings = () if properties is None else properties
        key = tuple((setting.tag, *setting.attrib.items()) for setting in settings if setting.tag not in _UNSEEN)
        if (paragraph_style, cell, key) not in self._formats:
            self._formats[paragraph_style, cell, key] = self._resolve(properties, paragraph_style, cell, key)
        return self._formats[paragraph_style, cell, key]

    def _resolve(
        self, properties: Element | None, paragraph_style: str, cell: CellStyle, key: tuple[object, ...]
    ) -> RunFormat:
        run_style = value(properties, "w:rStyle")

        def layers(name: str) -> list[Element | None]:
            """From the strongest down: the run, its style, its paragraph's, its table's, and the file's defaults."""
            own, default = (None if part is None else part.find(W + name) for part in (properties, self._run_defaults))
            path = f"w:rPr/w:{name}"
            of_run, of_paragraph = self.inherited(run_style, path), self.inherited(paragraph_style, path)
            return [own, of_run, of_paragraph, self.of_cell(cell, path), default]

        def attribute(name: str, attribute: str = "val") -> str:
            values = (layer.get(W + attribute) for layer in layers(name) if layer is not None)
            return next((found for found in values if found is not None), "")

        def toggled(name: str) -> bool:
            """Two styles that both set such a property cancel each other (17.7.3)."""
            own, *of_styles, default = layers(name)
            if own is not None:
                return is_on(own)
            return is_on(default) or sum(map(is_on, of_styles)) % 2 == 1

        alignment = attribute("vertAlign")
        style = Style(
            bold=toggled("b"),
            italic=toggled("i"),
            underline=attribute("u") not in ("", "none"),
            strike=toggled("strike") or toggled("dstrike"),
            code=self.is_for_code(run_style),
            script="super" if alignment == "superscript" else "sub" if alignment == "subscript" else "",
        )
        font = attribute("rFonts", "ascii") or attribute("rFonts", "hAnsi")
        highlight = attribute("highlight").removeprefix("none")
        # Automatic text turns white on dark shading, but stays black on a highlight.
        colour = attribute("color").removeprefix("auto") or (_HIGHLIGHTS["black"] if highlight else "")
        return RunFormat(
            style=style,
            font=font,
            shift=number(attribute("position")),
            is_hidden=toggled("vanish"),
            is_in_capitals=toggled("caps"),
            is_boxed=attribute("bdr") not in ("", "nil", "none"),
            colour=colour,
            ground=_HIGHLIGHTS.get(highlight, highlight) or attribute("shd", "fill").removeprefix("auto"),
            is_highlighted=highlight not in ("", "white"),
            is_fixed_width=bool(_FIXED_WIDTH.search(font)),
            key=key,
        )
