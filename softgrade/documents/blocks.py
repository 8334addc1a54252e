"""What a reader sees of a document, in no particular format. Every conversion goes through these blocks.

A reader turns a file into a list of blocks, and an export turns such a list into a file.

>>> blocks = [
...     Heading([Text("Water")], level=1),
...     ListItem([Text("Its formula is H"), Text("2", Style(script="sub")), Text("O.")], label="7."),
... ]
>>> [plain_text(block.content) for block in blocks]
['Water', 'Its formula is H₂O.']
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from softgrade.documents.scripts import lowered, raised

BULLET = "•"


@dataclass(frozen=True, slots=True)
class Style:
    """How a stretch of text looks."""

    bold: bool = False
    italic: bool = False
    underline: bool = False
    strike: bool = False
    code: bool = False  # It is set in a fixed-width font, and never rewritten.
    maths: bool = False  # A formula on one line, such as "1/2" or "√(x+1)". It is never rewritten.
    script: Literal["", "super", "sub"] = ""
    link: str = ""  # The address that it leads to.


@dataclass(frozen=True, slots=True)
class Text:
    """Words in one style. It may hold tabs, but no line ends. A blank to fill in is a row of underscores."""

    text: str
    style: Style = Style()


@dataclass(frozen=True, slots=True)
class LineBreak:
    """The writer ended a line here, as in a poem or an address."""


@dataclass(frozen=True, slots=True)
class Picture:
    """`data` is a PNG, JPEG or GIF file. It is empty if the picture is elsewhere, or of another kind."""

    description: str = ""
    data: bytes = b""
    media_type: str = ""  # Such as "image/png".
    width: float | None = None  # In points, if the document gives it.
    address: str = ""  # Where a picture without `data` is. It is never fetched.


@dataclass(frozen=True, slots=True)
class NoteMark:
    """The raised mark that points to the `Note` with the same label."""

    label: str


Inline = Text | LineBreak | Picture | NoteMark


@dataclass(frozen=True, slots=True)
class Heading:
    content: Sequence[Inline]
    level: int = 1  # From 1 to 6.


@dataclass(frozen=True, slots=True)
class Paragraph:
    content: Sequence[Inline]


@dataclass(frozen=True, slots=True)
class ListItem:
    """`label` is printed as it is, such as "7.", "c)" or `BULLET`. An item's later paragraphs have none."""

    content: Sequence[Inline]
    label: str = BULLET
    depth: int = 0  # 0 in the outermost list.


@dataclass(frozen=True, slots=True)
class Code:
    """Lines whose spacing matters. They are never rewritten."""

    text: str


@dataclass(frozen=True, slots=True)
class Rule:
    """A line across the page, to part two sections or to write on."""


@dataclass(frozen=True, slots=True)
class PageBreak:
    """What follows starts a new page, in formats that have pages."""


@dataclass(frozen=True, slots=True)
class Quote:
    blocks: Sequence["Block"]


@dataclass(frozen=True, slots=True)
class Box:
    """What is set apart from the running text: a text box, a tip or a warning."""

    blocks: Sequence["Block"]


@dataclass(frozen=True, slots=True)
class Note:
    """A footnote or an endnote. Notes come at the end of the document."""

    blocks: Sequence["Block"]
    label: str


@dataclass(frozen=True, slots=True)
class Cell:
    blocks: Sequence["Block"] = ()
    column_span: int = 1
    row_span: int = 1
    is_header: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """As in HTML, a row has only the cells that start in it. `placed_cells` works out their columns."""

    rows: Sequence[Sequence[Cell]]


TextBlock = Heading | Paragraph | ListItem
Block = TextBlock | Code | Rule | PageBreak | Quote | Box | Note | Table


def plain_text(content: Iterable[Inline]) -> str:
    """A block's content without its styles, such that it still says the same.

    >>> plain_text([Text("10"), Text("3", Style(script="super")), NoteMark("1"), Picture("A cube")])
    '10³[1][picture: A cube]'
    """
    return "".join(map(_plain_text, content))


def _plain_text(inline: Inline) -> str:
    match inline:
        case Text(text, Style(script="super")):
            return raised(text)
        case Text(text, Style(script="sub")):
            return lowered(text)
        case Text(text):
            return text
        case LineBreak():
            return "\n"
        case NoteMark(label):
            return f"[{label}]"
        case Picture(description):
            return f"[picture: {description}]" if description else "[picture]"


def tidied(content: Iterable[Inline]) -> list[Inline]:
    """The content with neighbours of one style joined, and with no space or line break at either end.

    >>> [inline.text for inline in tidied([Text(" A "), Text("dog "), LineBreak()])]
    ['A dog']
    """
    joined: list[Inline] = []
    for style, group in groupby(content, lambda inline: inline.style if isinstance(inline, Text) else None):
        if style is None:
            joined += group
        elif text := "".join(inline.text for inline in group if isinstance(inline, Text)):
            before = joined[-1] if joined else None
            if isinstance(before, Text) and _would_run_together(before, Text(text, style)):
                text = f" {text}"
            joined.append(Text(text, style))
    shown = [number for number, inline in enumerate(joined) if plain_text([inline]).strip()]
    joined = joined[shown[0] : shown[-1] + 1] if shown else []
    if joined and isinstance(joined[0], Text):
        joined[0] = Text(joined[0].text.lstrip(), joined[0].style)
    if joined and isinstance(joined[-1], Text):
        joined[-1] = Text(joined[-1].text.rstrip(), joined[-1].style)
    return joined


def _would_run_together(before: Text, after: Text) -> bool:
    """A formula must not add to the digits of a number beside it, as 1/2 would after 2."""
    has_formula = after.style.maths or (before.style.maths and not after.style.script)
    return has_formula and before.text[-1].isdigit() and after.text[0].isdigit()


def placed_cells(table: Table) -> Iterator[tuple[int, int, Cell]]:
    """Each cell with the row and the column in which it starts, from 0. No span reaches past the last row.

    >>> table = Table([[Cell(row_span=2), Cell()], [Cell()]])
    >>> [(row, column) for row, column, _ in placed_cells(table)]
    [(0, 0), (0, 1), (1, 1)]
    """
    free_from: dict[int, int] = {}  # For each column, the first row that no cell above reaches into.
    for row, cells in enumerate(table.rows):
        column = 0
        for cell in cells:
            while free_from.get(column, 0) > row:
                column += 1
            if row + cell.row_span > len(table.rows):
                cell = replace(cell, row_span=len(table.rows) - row)
            yield row, column, cell
            for covered in range(column, column + cell.column_span):
                free_from[covered] = row + cell.row_span
            column += cell.column_span


def column_count(table: Table) -> int:
    """The width of the table's widest row."""
    return max((column + cell.column_span for _, column, cell in placed_cells(table)), default=0)


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block in reading order, each followed by those inside it."""
    for block in blocks:
        yield block
        if isinstance(block, Quote | Box | Note):
            yield from walk(block.blocks)
        elif isinstance(block, Table):
            yield from walk(inner for row in block.rows for cell in row for inner in cell.blocks)


def with_content(blocks: Iterable[Block], new_content: Callable[[TextBlock], Sequence[Inline]]) -> list[Block]:
    """A copy of the blocks, in which `new_content` is called for each text block, in reading order.

    >>> (quote,) = with_content([Quote([Paragraph([Text("old")])])], lambda block: [Text("new")])
    >>> plain_text(quote.blocks[0].content)
    'new'
    """
    copies: list[Block] = []
    for block in blocks:
        if isinstance(block, TextBlock):
            block = replace(block, content=new_content(block))
        elif isinstance(block, Quote | Box | Note):
            block = replace(block, blocks=with_content(block.blocks, new_content))
        elif isinstance(block, Table):
            block = Table(
                [[replace(cell, blocks=with_content(cell.blocks, new_content)) for cell in row] for row in block.rows]
            )
        copies.append(block)
    return copies


def opening_words(block: Block) -> str:
    """The start of a block, in quotation marks. Warnings use it to say where something is.

    >>> print(opening_words(Paragraph([Text("Rivers carry sand and mud to the sea, where they settle.")])))
    "Rivers carry sand and mud to the sea,..."
    """
    for inner in walk([block]):
        text = inner.text if isinstance(inner, Code) else ""
        if isinstance(inner, TextBlock):
            text = plain_text(inner.content)
        if text := " ".join(text.split()):
            return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'
    return "a place with no text"
