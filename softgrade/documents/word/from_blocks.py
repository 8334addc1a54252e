"""Blocks as the XML of a Word file's body."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from xml.sax.saxutils import escape, quoteattr

from lxml import etree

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
    NoteMark,
    PageBreak,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Style,
    Table,
    Text,
    column_count,
    placed_cells,
    plain_text,
)
from softgrade.documents.word.markup import NAMESPACES, Element, xml_safe

_INDENT = 480  # Twentieths of a point, as are all lengths here.
_LINE = 'w:val="single" w:sz="4" w:color="808080"'
_BORDERS = "".join(f"<w:{side} {_LINE}/>" for side in ("top", "left", "bottom", "right", "insideH", "insideV"))
_TABLE_LOOK = f'<w:tblBorders>{_BORDERS}</w:tblBorders><w:tblCellMar><w:top w:w="100" w:type="dxa"/></w:tblCellMar>'


@dataclass
class BodyWriter:
    """Writes blocks in the styles of the file that they are for.

    Attributes:
        style_ids: the file's id for each of "body", "quote" and "heading 1" to "heading 6" that it has.
        body_font: the XML of the typeface and of the size that the body has besides its style, or empty strings.
        width: that of the text on the page.
        link_id: adds an address to the file, and gives its id. An empty id leaves the words as plain text.
        drawing: adds a picture to the file, and gives the XML of its <w:drawing>. Empty leaves its description.
    """

    style_ids: Mapping[str, str] = field(default_factory=dict)
    body_font: tuple[str, str] = ("", "")
    width: int = 9000
    link_id: Callable[[str], str] = lambda address: ""
    drawing: Callable[[Picture, int], str] = lambda picture, width: ""

    def elements(self, blocks: Sequence[Block]) -> list[Element]:
        """The paragraphs and tables, ready to be put into a <w:body>."""
        namespaces = " ".join(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in ("w", "r"))
        body = "".join(self._blocks(blocks, "body", self.width))
        return list(
            etree.fromstring(f"<w:body {namespaces}>{xml_safe(body)}</w:body>", etree.XMLParser(huge_tree=True))
        )

    def _blocks(self, blocks: Iterable[Block], style: str, width: int) -> Iterator[str]:
        for block in blocks:
            match block:
                case Heading(content, level) if f"heading {level}" in self.style_ids:
                    yield self._paragraph(content, f"heading {level}", width)
                case Heading(content):
                    bold = Text(plain_text(content), Style(bold=True))
                    yield self._paragraph([bold], style, width, '<w:keepNext/><w:spacing w:before="240"/>')
                case Paragraph(content):
                    yield self._paragraph(content, style, width)
                case ListItem(content, label, depth):
                    # The label is typed, so that it stays what it was in the source, whatever that was.
                    indent = f'<w:ind w:left="{_INDENT * (depth + 1)}" w:hanging="{_INDENT if label else 0}"/>'
                    gap = "\t" if len(label) < 5 else " "
                    yield self._paragraph([Text(label + gap), *content] if label else content, style, width, indent)
                case Code(text):
                    lines = [
                        inline for line in text.split("\n") for inline in (LineBreak(), Text(line, Style(code=True)))
                    ]
                    yield self._paragraph(lines[1:], style, width)
                case Rule():
                    yield f"<w:p><w:pPr><w:pBdr><w:top {_LINE}/></w:pBdr></w:pPr></w:p>"
                case PageBreak():
                    yield '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'
                case Quote(inner):
                    yield from self._blocks(inner, "quote", width)
                case Box(inner):
                    yield self._table(Table([[Cell(inner)]]), width)
                case Note(inner, label):
                    first, rest = (
                        (inner[0].content, inner[1:]) if inner and isinstance(inner[0], Paragraph) else ([], inner)
                    )
                    yield from self._blocks([Paragraph([NoteMark(label), Text(" "), *first]), *rest], style, width)
                case Table() if column_count(block):
                    yield self._table(block, width)

    def _paragraph(self, content: Sequence[Inline], style: str, width: int, settings: str = "") -> str:
        if style in self.style_ids:
            settings = f"<w:pStyle w:val={quoteattr(self.style_ids[style])}/>{settings}"
        font = ("", "") if style.startswith("heading") else self.body_font
        return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(self._inline(inline, font, width) for inline in content)}</w:p>"

    def _inline(self, inline: Inline, font: tuple[str, str], width: int) -> str:
        match inline:
            case LineBreak():
                return "<w:r><w:br/></w:r>"
            case NoteMark(label):
                return _run(f"[{label}]", Style(script="super"), font)
            case Picture():
                drawing = self.drawing(inline, width)
                return f"<w:r>{drawing}</w:r>" if drawing else _run(plain_text([inline]), Style(), font)
            case Text(text, style):
                link_id = style.link and self.link_id(style.link)
                run = _run(text, style, font)
                return f'<w:hyperlink r:id="{link_id}">{run}</w:hyperlink>' if link_id else run

    def _table(self, table: Table, width: int) -> str:
        columns = column_count(table)
        column_width = max(width // columns, 1)
        # Word needs a cell in every row that a tall one reaches into.
        grid: dict[tuple[int, int], tuple[Cell, str]] = {}
        for row, column, cell in placed_cells(table):
            grid[row, column] = (cell, '<w:vMerge w:val="restart"/>' if cell.row_span > 1 else "")
            for below in range(row + 1, row + cell.row_span):
                grid[below, column] = (Cell(column_span=cell.column_span), "<w:vMerge/>")
        rows = []
        for row, own_cells in enumerate(table.rows):
            cells, column = [], 0
            while column < columns:
                cell, merge = grid.get((row, column), (Cell(), ""))
                cells.append(self._cell(cell, merge, column_width * cell.column_span))
                column += cell.column_span
            is_header = row == 0 and all(cell.is_header for cell in own_cells)
            rows.append(f"<w:tr>{'<w:trPr><w:tblHeader/></w:trPr>' if is_header else ''}{''.join(cells)}</w:tr>")
        settings = f'<w:tblPr><w:tblW w:w="{width}" w:type="dxa"/>{_TABLE_LOOK}</w:tblPr>'
        widths = f'<w:gridCol w:w="{column_width}"/>' * columns
        # The paragraph keeps two tables apart, and is what a cell must end with.
        return f"<w:tbl>{settings}<w:tblGrid>{widths}</w:tblGrid>{''.join(rows)}</w:tbl><w:p/>"

    def _cell(self, cell: Cell, merge: str, width: int) -> str:
        span = f'<w:gridSpan w:val="{cell.column_span}"/>' if cell.column_span > 1 else ""
        shading = '<w:shd w:val="clear" w:fill="EEEEEE"/>' if cell.is_header else ""
        content = "".join(self._blocks(cell.blocks, "body", max(width - 220, 220))) or "<w:p/>"
        return f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{span}{merge}{shading}</w:tcPr>{content}</w:tc>'


def _run(text: str, style: Style, font: tuple[str, str]) -> str:
    """The settings must be in this order (17.3.2.28)."""
    typeface, size = font
    settings = [
        '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>' if style.code else typeface,
        "<w:b/>" if style.bold else "",
        "<w:i/>" if style.italic else "",
        "<w:strike/>" if style.strike else "",
        '<w:color w:val="0B57A4"/>' if style.link else "",
        size,
        '<w:u w:val="single"/>' if style.underline or style.link else "",
        f'<w:vertAlign w:val="{style.script}script"/>' if style.script else "",
    ]
    parts = "<w:tab/>".join(f'<w:t xml:space="preserve">{escape(part)}</w:t>' for part in text.split("\t"))
    return f"<w:r><w:rPr>{''.join(settings)}</w:rPr>{parts}</w:r>"
