"""The labels of list items. Word stores only an item's list and level, and counts as it goes (17.9)."""

import re
from collections import defaultdict

from softgrade.documents.blocks import BULLET
from softgrade.documents.counters import formatted
from softgrade.documents.symbols import decoded
from softgrade.documents.word.markup import NAMESPACES, Element, W, is_on, number, value
from softgrade.documents.word.styles import Styles

_LEVELS = range(9)
_SIGNS_THAT_SAY_SOMETHING = "☐☑☒□✓✗→⇨+"


class Numbering:
    """Counts through a document. `root` is the XML of its lists, if it has any."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        parts = [] if root is None else list(root)
        self._styles = styles
        self._lists = {part.get(W + "numId"): part for part in parts if part.tag == W + "num"}
        self._designs = {part.get(W + "abstractNumId"): part for part in parts if part.tag == W + "abstractNum"}
        # Lists of one design go on from each other's counts, unless one says where it starts.
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element, style_id: str) -> tuple[str, int] | None:
        """The label and the level of the next paragraph in reading order. None if it is in no list."""
        listed = self._styles.setting(paragraph, style_id, "w:pPr/w:numPr/w:numId")
        list_id = "" if listed is None else listed.get(W + "val")
        design = self._design(list_id)
        if design is None:
            return None
        level = self._level(paragraph, style_id, design)
        definition = self._definition(list_id, level)
        if definition is None:
            return None
        counts = self._counts[design]
        self._count(list_id, level, counts)
        pattern = value(definition, "w:lvlText")
        if value(definition, ".//w:numFmt") == "bullet":
            fonts = definition.find("w:rPr/w:rFonts", NAMESPACES)
            sign = decoded(pattern, "" if fonts is None else fonts.get(W + "ascii", ""))
            return sign if not sign.strip() or sign in _SIGNS_THAT_SAY_SOMETHING or len(sign) > 1 else BULLET, level

        def shown(placeholder: re.Match[str]) -> str:
            counted = int(placeholder[1]) - 1
            form = value(self._definition(list_id, counted), "w:numFmt", "decimal")
            return formatted(counts.get(counted, 0), "decimal" if is_on(definition.find(W + "isLgl")) else form)

        return re.sub(r"%([1-9])", shown, pattern).strip(), level

    def _count(self, list_id: str, level: int, counts: dict[int, int]) -> None:
        for counted in range(level + 1):
            restart = value(self._override(list_id, counted), "w:startOverride")
            start = number(restart or value(self._definition(list_id, counted), "w:start"))
            if counted not in counts or (restart and counted == level and (list_id, level) not in self._begun):
                counts[counted] = start
            elif counted == level:
                counts[counted] += 1
        self._begun.add((list_id, level))
        for deeper in _LEVELS[level + 1 :]:
            # A level starts again after any above it, unless it names the lowest of those that make it do so.
            if level < number(value(self._definition(list_id, deeper), "w:lvlRestart"), deeper):
                counts.pop(deeper, None)

    def _design(self, list_id: str) -> Element | None:
        design = self._designs.get(value(self._lists.get(list_id), "w:abstractNumId"))
        if linked_style := value(design, "w:numStyleLink"):
            listed = self._styles.inherited(linked_style, "w:pPr/w:numPr/w:numId")
            linked = None if listed is None else self._lists.get(listed.get(W + "val"))
            return self._designs.get(value(linked, "w:abstractNumId"), design)
        return design

    def _level(self, paragraph: Element, style_id: str, design: Element) -> int:
        if not (own := value(paragraph, "w:pPr/w:numPr/w:ilvl")):
            by_style = {value(level, "w:pStyle"): level.get(W + "ilvl") for level in design.findall(W + "lvl")}
            inherited = self._styles.inherited(style_id, "w:pPr/w:numPr/w:ilvl")
            own = "" if inherited is None else inherited.get(W + "val")
            own = next((by_style[style] for style in self._styles.lineage(style_id) if style in by_style), own)
        return min(max(number(own), 0), _LEVELS[-1])

    def _override(self, list_id: str, level: int) -> Element | None:
        return self._lists[list_id].find(f"w:lvlOverride[@w:ilvl='{level}']", NAMESPACES)

    def _definition(self, list_id: str, level: int) -> Element | None:
        for owner in (self._override(list_id, level), self._design(list_id)):
            if owner is not None and (found := owner.find(f"w:lvl[@w:ilvl='{level}']", NAMESPACES)) is not None:
                return found
        return None
