"""The body of a Word file, read in order: its blocks, and the paragraphs that can be rewritten."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import NamedTuple

from softgrade.documents.blocks import (
    Block,
    Box,
    Cell,
    Code,
    Heading,
    Inline,
    LineBreak,
    ListItem,
    Note,
    PageBreak,
    Paragraph,
    Quote,
    Rule,
    Table,
    Text,
    opening_words,
    plain_text,
    tidied,
)
from softgrade.documents.counters import formatted
from softgrade.documents.segmenting import Kind
from softgrade.documents.word.fields import BLANK
from softgrade.documents.word.markup import MC, NAMESPACES, Element, R, W, is_on, local_name, number, value
from softgrade.documents.word.numbering import Numbering
from softgrade.documents.word.package import Package
from softgrade.documents.word.pieces import Look, ParagraphReader, Piece, Source, inside
from softgrade.documents.word.styles import CellStyle, Styles
from softgrade.documents.word.table_styles import Position, TableStyle

_WRAPPERS = (W + "sdt", W + "customXml", W + "ins", MC + "AlternateContent", MC + "Choice")
_NO_CELL = CellStyle()
_WIDEST_SPAN = 63  # Word's own limit on a table's columns.


class BodyParagraph(NamedTuple):
    element: Element
    pieces: list[Piece]
    kind: Kind
    drop_cap: Element | None  # Word keeps a large first letter in a paragraph of its own.
    # The paragraphs that it runs on into, past hidden paragraph marks. Each is a piece too, where it starts.
    continuations: list[Element]


class Body:
    """What is in `root`, which is the package's main part or a rewritten copy of it.

    Text that is set in All Caps is read as it was typed, which is how it is rewritten, unless `applies_capitals`.

    Attributes:
        blocks: what a reader sees, with the notes at the end.
        paragraphs: those of the body, its tables and its text boxes.
        losses: what the blocks lack, each with its place.
    """

    def __init__(self, root: Element, package: Package, styles: Styles, *, applies_capitals: bool = False) -> None:
        self._applies_capitals = applies_capitals
        self._root, self._package, self._styles = root, package, styles
        self._numbering = Numbering(package.xml(package.related("numbering")), styles)
        self._source = self._source_of(package.main)
        self._marks: dict[str, dict[str, str]] = {"footnote": {}, "endnote": {}}  # Each note's label, by its id.
        self._note_counts = {"footnote": 0, "endnote": 0}
        self._last_section = root.find("w:body/w:sectPr", NAMESPACES)
        self._drop_cap: Element | None = None
        self._place = "the start"
        self.losses: list[tuple[str, str]] = []
        self._paragraphs: list[BodyParagraph] = []
        self.blocks = self._blocks(root.find(W + "body"))
        self.paragraphs = list(self._paragraphs)  # Those that come after this are not rewritten.
        self.blocks += [*self._notes("footnote"), *self._notes("endnote")]
        self._name_headers_and_footers()

    def _source_of(self, part: str) -> Source:
        return Source(
            self._package, self._styles, self._package.relations(part), self._note_label, self._applies_capitals
        )

    def _blocks(self, container: Element, cell: CellStyle = _NO_CELL) -> list[Block]:
        blocks: list[Block] = []
        children = list(_children(container))
        joined: list[Element] = []
        for child, following in zip_longest(children, children[1:]):
            if child.tag == W + "p":
                joined.append(child)
                if not self._runs_on(child, following, cell):
                    blocks += self._paragraph(joined, cell)
                    joined = []
            elif child.tag == W + "tbl" and (rows := self._rows(child)):
                blocks.append(Table(rows))
            elif child.tag == W + "altChunk":
                self.losses.append(("a file that is embedded in the text was left out", self._place))
        return list(_with_code_joined(blocks))

    def _has_hidden_mark(self, paragraph: Element, cell: CellStyle) -> bool:
        properties = paragraph.find("w:pPr/w:rPr", NAMESPACES)
        return self._styles.run_format(properties, self._styles.of(paragraph), cell).is_hidden

    def _runs_on(self, paragraph: Element, following: Element | None, cell: CellStyle) -> bool:
        """A hidden mark ends no paragraph. Still, a heading stays apart, and an item keeps its line and its number."""
        if following is None or following.tag != W + "p" or not self._has_hidden_mark(paragraph, cell):
            return False
        for element in (paragraph, following):
            style_id = self._styles.of(element)
            is_framed = self._styles.setting(element, style_id, "w:pPr/w:framePr") is not None
            if is_framed or self._styles.heading_level(element, style_id):
                return False
        listed = self._styles.setting(following, self._styles.of(following), "w:pPr/w:numPr/w:numId")
        return listed is None or listed.get(W + "val") == "0"

    def _paragraph(self, joined: list[Element], cell: CellStyle) -> Iterator[Block]:
        """`joined` is one <w:p>, or several that a reader sees as one. The first with any text sets the style."""
        element = joined[0]
        style_id = self._styles.of(element)
        frame = self._styles.setting(element, style_id, "w:pPr/w:framePr")
        is_drop_cap = frame is not None and frame.get(W + "dropCap") in ("drop", "margin")
        if is_drop_cap and element.getnext() is not None and element.getnext().tag == W + "p":
            self._drop_cap = element
            return
        drop_cap, self._drop_cap = self._drop_cap, None
        readers = [ParagraphReader(each, self._styles.of(each), cell, self._source) for each in joined]
        first = next((place for place, reader in enumerate(readers) if _has_content(reader)), len(joined) - 1)
        element, reader, style_id = joined[first], readers[first], self._styles.of(joined[first])
        continuations = joined[first + 1 :]
        pieces = list(_with_drop_cap(reader.pieces, drop_cap))
        for continuation, later in zip(continuations, readers[first + 1 :], strict=True):
            pieces += [Piece([], Look(), [continuation]), *later.pieces]
        content = tidied(inline for piece in pieces for inline in piece.content)
        boxes = [box for each in readers for box in each.boxes]
        has_page_break = any(each.has_page_break for each in readers)
        if not content and not boxes and self._has_hidden_mark(element, cell):
            return
        block = self._text_block(element, style_id, content, pieces if reader.is_code else None)
        if content:
            self._paragraphs.append(
                BodyParagraph(element, pieces, self._kind(block, style_id), drop_cap, continuations)
            )
            self._place = opening_words(Paragraph(content[:8]))
        self.losses += [(loss, self._place) for each in readers for loss in each.losses]
        opens_with_break = bool(pieces) and pieces[0].content == [LineBreak()]
        is_on_new_page = is_on(self._styles.setting(element, style_id, "w:pPr/w:pageBreakBefore"))
        if is_on_new_page or (has_page_break and opens_with_break):
            yield PageBreak()
        if block:
            yield block
        for box in boxes:
            if blocks := self._blocks(box):
                yield Box(blocks)
        if has_page_break and not opens_with_break:
            yield PageBreak()

    def _text_block(
        self, element: Element, style_id: str, content: list[Inline], code: list[Piece] | None
    ) -> Block | None:
        """`code` is the paragraph with all of its spaces, if it is a line of a program."""
        label, depth = self._numbering.next_label(element, style_id) or ("", None)
        if (level := self._styles.heading_level(element, style_id)) and content:
            return Heading(_not_bold([Text(f"{label} "), *content]), level)
        if depth is not None and (label or content):
            return ListItem(content, label, depth)
        if not content:
            border = self._styles.setting(element, style_id, "w:pPr/w:pBdr/w:bottom")
            if self._styles.name(style_id) == "horizontal line":
                return Rule()
            is_ruled = border is not None and border.get(W + "val") not in ("nil", "none")
            return Paragraph([Text(BLANK * 5)]) if is_ruled else None
        if code:
            return Code(plain_text(inline for piece in code for inline in piece.content))
        return Quote([Paragraph(content)]) if "quot" in self._styles.name(style_id) else Paragraph(content)

    def _kind(self, block: Block | None, style_id: str) -> Kind:
        if isinstance(block, Heading):
            return "heading"
        if isinstance(block, Code) or self._styles.name(style_id).startswith("toc"):
            return "label"
        return "quotation" if isinstance(block, Quote) else "body"

    def _rows(self, table: Element) -> list[list[Cell]]:
        """Word has a cell for each row of a tall one (17.4.84), and may leave out a row's first columns (17.4.15)."""
        rows: list[list[Cell]] = []
        # For a column, the row and place of the cell that may reach further down.
        tall: dict[int, tuple[int, int]] = {}
        table_style = TableStyle(table, self._styles)
        for row_position, row in _placed(table, "tr"):
            if is_on(row.find("w:trPr/w:hidden", NAMESPACES)):
                continue
            column = _span(value(row, "w:trPr/w:gridBefore"), 0)
            cells = [Cell() for _ in range(column)]
            above, tall = tall, {}
            is_header = is_on(row.find("w:trPr/w:tblHeader", NAMESPACES))
            for position, element in _placed(row, "tc"):
                width = _span(value(element, "w:tcPr/w:gridSpan"), 1)
                blocks = self._blocks(element, table_style.of_cell(row_position, position, is_header))
                if _merge(element, "vMerge") == "continue" and column in above:
                    top, place = tall[column] = above[column]
                    rows[top][place] = replace(rows[top][place], row_span=len(rows) - top + 1)
                elif _merge(element, "hMerge") == "continue" and cells:
                    cells[-1] = replace(cells[-1], column_span=cells[-1].column_span + width)
                else:
                    if _merge(element, "vMerge"):
                        tall[column] = (len(rows), len(cells))
                    cells.append(Cell(blocks, width, is_header=is_header))
                column += width
            rows.append(cells)
        return rows

    def _note_label(self, reference: Element) -> str:
        """Empty if the note has a mark of the writer's own, which follows as text."""
        kind = local_name(reference).removesuffix("Reference")
        labels = self._marks[kind]
        if reference.get(W + "customMarkFollows") in ("1", "true", "on"):
            return labels.setdefault(reference.get(W + "id"), "")
        settings = None if self._last_section is None else self._last_section.find(f"{W}{kind}Pr")
        count = number(value(settings, "w:numStart"), 1) + self._note_counts[kind]
        self._note_counts[kind] += 1
        form = value(settings, "w:numFmt", "decimal" if kind == "footnote" else "lowerRoman")
        return labels.setdefault(reference.get(W + "id"), formatted(count, form))

    def _notes(self, kind: str) -> Iterator[Block]:
        part = self._package.related(f"{kind}s")
        if not self._marks[kind] or (root := self._package.xml(part)) is None:
            return
        self._source = self._source_of(part)
        notes = {note.get(W + "id"): note for note in root}
        for note_id, label in list(self._marks[kind].items()):
            blocks = self._blocks(notes.get(note_id, ()))
            yield from [Note(blocks, label)] if label else blocks

    def _name_headers_and_footers(self) -> None:
        relations = self._package.relations(self._package.main)
        for reference in self._root.iter(W + "headerReference", W + "footerReference"):
            relation = relations.get(reference.get(R + "id"))
            root = self._package.xml(relation.target) if relation else None
            if relation and root is not None:
                self._source = self._source_of(relation.target)
                for block in self._blocks(root)[:1]:
                    self.losses.append((f"the page's {relation.kind} was left out", opening_words(block)))


def _children(container: Element) -> Iterator[Element]:
    """Content controls can stand around paragraphs, tables, rows and cells."""
    for child in container:
        if child.tag in _WRAPPERS:
            yield from _children(inside(child))
        else:
            yield child


def _placed(container: Element, name: str) -> list[tuple[Position, Element]]:
    """A table's rows or a row's cells, each with its place among them."""
    found = [child for child in _children(container) if child.tag == W + name]
    return [(Position(place, len(found)), child) for place, child in enumerate(found)]


def _has_content(reader: ParagraphReader) -> bool:
    return any(plain_text(piece.content).strip() for piece in reader.pieces)


def _with_code_joined(blocks: Sequence[Block]) -> Iterator[Block]:
    """Word has a paragraph for each line of a program."""
    for is_code, group in groupby(blocks, lambda block: isinstance(block, Code)):
        alike = list(group)
        yield from [Code("\n".join(line.text for line in alike if isinstance(line, Code)))] if is_code else alike


def _span(text: str, least: int) -> int:
    return min(max(number(text), least), _WIDEST_SPAN)


def _merge(cell: Element, direction: str) -> str:
    """Either "restart" or "continue". Empty if the cell is not merged."""
    setting = cell.find(f"w:tcPr/w:{direction}", NAMESPACES)
    return "" if setting is None else setting.get(W + "val", "continue")


def _with_drop_cap(pieces: list[Piece], drop_cap: Element | None) -> list[Piece]:
    """The large letter is read in the style of the text that follows it."""
    if drop_cap is None:
        return pieces
    letters = "".join(text.text or "" for text in drop_cap.iter(W + "t"))
    for piece in pieces:
        if piece.whole is None and piece.content and isinstance(piece.content[0], Text):
            return [Piece([Text(letters, piece.content[0].style)], piece.look, None), *pieces]
    return [Piece([Text(letters)], Look(), None), *pieces]


def _not_bold(content: Sequence[Inline]) -> list[Inline]:
    """A heading is bold by its nature."""
    return tidied(Text(i.text, replace(i.style, bold=False)) if isinstance(i, Text) else i for i in content)
