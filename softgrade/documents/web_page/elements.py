"""HTML elements into blocks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborNode

from softgrade.documents.blocks import (
    BULLET,
    Block,
    Box,
    Cell,
    Code,
    Heading,
    Inline,
    LineBreak,
    ListItem,
    Paragraph,
    Quote,
    Rule,
    Style,
    Table,
    Text,
    TextBlock,
    plain_text,
)
from softgrade.documents.symbols import decoded, is_symbol_font
from softgrade.documents.web_page.fractions import draws_line, stacked_fraction
from softgrade.documents.web_page.inlines import BLANK, field_text, paragraphs_in, picture_of, style_of
from softgrade.documents.web_page.lists import labels_of, whole_number
from softgrade.documents.web_page.mathml import linear
from softgrade.documents.web_page.spacing import starts_new_phrase
from softgrade.documents.web_page.stacked_scripts import in_reading_order, stacked_scripts
from softgrade.documents.web_page.styles import Styles
from softgrade.errors import SoftgradeError, warn

_BLOCK_TAGS = re.compile(
    "address|article|body|caption|center|dd|details|div|dl|dt|fieldset|figcaption|figure|footer|form|header|hgroup"
    "|legend|main|nav|p|section|summary|td|th|tr"
)
_BLOCK_DISPLAYS = ("block", "flex", "grid", "table", "table-row")
_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_LISTS = ("ol", "ul", "menu")
# Word saves a list as paragraphs, each with its label and then spaces that cannot break.
_TYPED_LABEL = re.compile(r"\s*(\(?(?:\d{1,3}(?:\.\d+)*|[a-zA-Z]|[ivxIVX]{2,5})[.)]|[·•§o▪➢✓❖-])\xa0[\xa0\s]+")
_ADDED_TEXT = re.compile(r'"([^"\\]*(?:[^\W_]|[%°$])[^"\\]*)"')  # Words or units, but not an icon or an ornament.
_WIDEST_SPAN = 1000  # As in browsers.


@dataclass(frozen=True)
class _Context:
    """What an element takes from those around it."""

    style: Style = Style()
    heading: int = 0
    depth: int = -1  # That of the list item that it is in.
    keeps_lines: bool = False
    is_unseen: bool = False
    font: str = ""


def blocks_of(elements: Iterable[LexborNode], styles: Styles, name: str) -> list[Block]:
    """The blocks in the elements. Messages call their file `name`."""
    try:
        return _Flow(styles, name).read(elements, _Context())
    except RecursionError:
        raise SoftgradeError(f"{name} has elements nested hundreds deep: print it to PDF, and use that") from None


class _Flow:
    """Gathers text until an element ends the paragraph."""

    def __init__(self, styles: Styles, name: str) -> None:
        self._styles = styles
        self._name = name
        self._blocks: list[Block] = []
        self._content: list[Inline] = []
        self._label = ""  # That of the list item whose first paragraph is still to come.
        self._labels: dict[int, str] = {}

    def read(self, nodes: Iterable[LexborNode], context: _Context) -> list[Block]:
        for node in nodes:
            self._add(node, context)
        self._end_paragraph(context)
        return self._blocks

    def _inner_blocks(self, element: LexborNode, context: _Context) -> list[Block]:
        return _Flow(self._styles, self._name).read(element.iter(include_text=True), replace(context, depth=-1))

    def _add(self, node: LexborNode, outer: _Context) -> None:
        if node.is_text_node:
            self._add_text(node.text(), outer)
        if not node.is_element_node:
            return
        tag, css = node.tag or "", self._styles.of(node)
        context = self._context_in(node, css, outer)
        if scripts := stacked_scripts(node, css):
            if not context.is_unseen:
                self._content += in_reading_order(*scripts, plain_text(self._content[-1:]), context.style)
            return
        if self._styles.lacks_sheets and not context.style.code and starts_new_phrase(node):
            self._add_text(" ", outer)
        if (inline := self._inline(node, css, context)) is not None:
            self._content.append(inline)
            return
        display = css.get("display", "")
        is_block = display in _BLOCK_DISPLAYS or (bool(_BLOCK_TAGS.fullmatch(tag)) and not display.startswith("inline"))
        if tag in ("table", "blockquote", "aside", "pre", "hr"):
            self._end_paragraph(outer, keeps_label=False)
            self._blocks += self._set_apart(node, context)
        elif is_block or tag in _HEADING_LEVELS or tag in _LISTS or tag == "li":
            self._end_paragraph(outer, keeps_label=tag not in _LISTS)
            self._add_block(node, css, context)
        else:
            self._add_children(node, css, context)

    def _add_block(self, element: LexborNode, css: dict[str, str], context: _Context) -> None:
        if element.tag in _LISTS:
            self._labels |= labels_of(element, self._styles)
            # Google Docs does not nest its lists, but names the depth in a class.
            named = re.search(r"\blst-kix_\S+-(\d)\b", element.attributes.get("class") or "")
            context = replace(context, depth=int(named[1]) if named else context.depth + 1)
        elif element.tag == "li":
            self._label = self._labels.get(element.mem_id, BULLET)
            context = replace(context, depth=max(0, context.depth) if self._label else context.depth - 1)
        if element.tag == "details" and "open" not in element.attributes:
            summary = element.css_first("summary")
            title = " ".join(summary.text().split()) if summary else "Details"
            warn(f'in {self._name}, what is folded away under "{title}" was left out')
            if summary:
                self._add_children(summary, {}, context)
        elif element.tag in ("div", "p") and _is_blank(element, css, context):
            self._content.append(Text(BLANK * 4))
        else:
            self._add_children(element, css, context)
        word_level = re.search(r"level(\d)", css.get("mso-list", ""))
        self._end_paragraph(
            context, keeps_label=element.tag != "li", typed_depth=int(word_level[1]) - 1 if word_level else 0
        )

    def _add_children(self, element: LexborNode, css: dict[str, str], context: _Context) -> None:
        opening, closing = _around(element, css)
        # The children of a flexible box stand apart, with no space between them in the file.
        are_apart = css.get("display", "").endswith(("flex", "grid"))
        self._add_text(opening, context)
        for child in element.iter(include_text=True):
            self._add(child, context)
            self._add_text(" " if are_apart else "", context)
        self._add_text(closing, context)

    def _add_text(self, text: str, context: _Context) -> None:
        if context.is_unseen and context.style.underline and text.strip():
            self._content.append(Text(BLANK))
        if not text or context.is_unseen:
            return
        if context.style.underline and text.count("\xa0") >= 3 and not text.strip():
            self._content.append(Text(BLANK))
            return
        if is_symbol_font(context.font):
            text = re.sub(r"\S+", lambda signs: decoded(signs[0], context.font), text)
        for index, line in enumerate(text.split("\n") if context.keeps_lines else [text]):
            self._content += [LineBreak(), Text(line, context.style)] if index else [Text(line, context.style)]

    def _context_in(self, element: LexborNode, css: dict[str, str], outer: _Context) -> _Context:
        tag = element.tag or ""
        classes = (element.attributes.get("class") or "").split()
        is_title = tag == "p" and ("title" in classes or "MsoTitle" in classes)
        has_colour = "color" in css or "color" in element.attributes
        font = css.get("font-family") or (element.attributes.get("face") or "").lower()
        return _Context(
            style=style_of(element, css, outer.style),
            heading=_HEADING_LEVELS.get(tag, 1 if is_title else outer.heading),
            depth=outer.depth,
            keeps_lines=css["white-space"].startswith("pre") if "white-space" in css else outer.keeps_lines,
            is_unseen=self._styles.has_unseen_ink(element) if has_colour else outer.is_unseen,
            font=font.strip("\"'") or outer.font,
        )

    def _inline(self, element: LexborNode, css: dict[str, str], context: _Context) -> Inline | None:
        """What the element stands for, if that is one thing in a line."""
        match element.tag:
            case "br":
                return LineBreak()
            case "img" | "svg":
                return picture_of(element) or Text("")
            case "math":
                return Text(" ".join(linear(element).split()), Style(maths=True))
            case "input" | "textarea" | "select":
                return Text(field_text(element), context.style)
            case "rt":
                return Text(f"({element.text()})", context.style)
        if formula := stacked_fraction(element, self._styles, lambda part: self._text_of(part, context)):
            return Text(formula, Style(maths=True))
        return Text(BLANK) if element.tag in ("span", "u") and _is_blank(element, css, context) else None

    def _text_of(self, element: LexborNode, context: _Context) -> str:
        blocks = self._inner_blocks(element, context)
        return " ".join(plain_text(block.content) for block in blocks if isinstance(block, TextBlock))

    def _set_apart(self, element: LexborNode, context: _Context) -> list[Block]:
        if element.tag == "hr":
            return [Rule()]
        if element.tag == "table":
            return self._table(element, context)
        if element.tag == "pre" and element.css_first("code"):
            return [Code(element.text().rstrip("\n"))]
        if element.tag == "pre":
            return self._inner_blocks(element, replace(context, keeps_lines=True))
        inner = self._inner_blocks(element, context)
        return [Quote(inner) if element.tag == "blockquote" else Box(inner)] if inner else []

    def _table(self, table: LexborNode, context: _Context) -> list[Block]:
        parts = sorted(table.iter(), key=lambda part: {"thead": 0, "tfoot": 2}.get(part.tag or "", 1))
        caption = [block for part in parts if part.tag == "caption" for block in self._inner_blocks(part, context)]
        rows: list[list[Cell]] = []
        for part in parts:
            group = [row for row in part.iter() if row.tag == "tr"]
            for index, row in enumerate(group):
                in_row = self._context_in(row, self._styles.of(row), context)
                cells = (cell for cell in row.iter() if cell.tag in ("td", "th"))
                rows.append([self._cell(cell, in_row, len(group) - index) for cell in cells])
        cells_in_order = [cell for row in rows for cell in row]
        inner = [block for cell in cells_in_order for block in cell.blocks]
        # Old pages are laid out with tables. Such a table has one column, or has the page's title in it.
        is_layout = table.attributes.get("role") == "presentation" or all(len(row) <= 1 for row in rows)
        if is_layout or any(isinstance(block, Heading) and block.level == 1 for block in inner):
            return [*caption, *inner]
        return [*caption, Table(rows)]

    def _cell(self, cell: LexborNode, context: _Context, rows_left: int) -> Cell:
        blocks = self._inner_blocks(cell, self._context_in(cell, self._styles.of(cell), context))
        column_span = min(max(1, whole_number(cell, "colspan", 1)), _WIDEST_SPAN)
        row_span = min(max(0, whole_number(cell, "rowspan", 1)) or rows_left, rows_left)
        return Cell(blocks, column_span, row_span, is_header=cell.tag == "th")

    def _end_paragraph(self, context: _Context, *, keeps_label: bool = True, typed_depth: int = 0) -> None:
        """`keeps_label` lets an item's label wait for its first text. Otherwise an empty item is kept as one."""
        content, self._content = self._content, []
        if context.depth < 0 and not context.heading and (typed := _typed_item(content, typed_depth)):
            self._blocks.append(typed)
            return
        for paragraph in paragraphs_in(content):
            if self._label or (context.depth >= 0 and not context.heading):
                self._blocks.append(ListItem(paragraph, self._label, max(0, context.depth)))
            else:
                self._blocks.append(Heading(paragraph, context.heading) if context.heading else Paragraph(paragraph))
            self._label = ""
        if not keeps_label:
            if self._label not in ("", BULLET):
                self._blocks.append(ListItem([], self._label, max(0, context.depth)))
            self._label = ""


def _around(element: LexborNode, css: dict[str, str]) -> tuple[str, str]:
    """What a browser shows before and after an element's own text."""
    if element.tag == "q":
        return "“", "”"
    before, after = (_ADDED_TEXT.fullmatch(css.get(f"{side}-content", "")) for side in ("before", "after"))
    opening = before[1] if before and element.tag != "li" else ""  # An item's is its label.
    closing = after[1] if after else ""
    # A box of its own width stands apart from the next, unless it is one letter of a word.
    is_box = css.get("display") == "table-cell" or (css.get("display") == "inline-block" and "width" in css)
    is_letter = is_box and len(text := element.text().strip()) == 1 and text.isalpha()
    return opening, closing + (" " if is_box and not is_letter else "")


def _is_blank(element: LexborNode, css: dict[str, str], context: _Context) -> bool:
    """Whether it is a line to write on: a bottom border with nothing to see above it."""
    is_ruled = draws_line(css, "border-bottom")
    is_named = "blank" in (element.attributes.get("class") or "").split()
    if not is_ruled and not is_named:
        return False
    return context.is_unseen or not (element.text().strip() or element.css_first("img, input, textarea"))


def _typed_item(content: list[Inline], depth: int) -> ListItem | None:
    texts = [inline.text if isinstance(inline, Text) else "\0" for inline in content]
    label = _TYPED_LABEL.match("".join(texts[:8]))
    if not label:
        return None
    rest: list[Inline] = []
    position = 0
    for inline, text in zip(content, texts, strict=True):
        cut = max(0, label.end() - position)
        rest.append(Text(text[cut:], inline.style) if isinstance(inline, Text) else inline)
        position += len(text)
    paragraphs = paragraphs_in(rest)
    joined = [inline for paragraph in paragraphs for inline in (LineBreak(), *paragraph)][1:]
    return ListItem(joined, label[1] if len(label[1]) > 1 else BULLET, depth)
