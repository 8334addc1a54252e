"""Reads a PDF. A PDF only says where each character is printed, so its structure is worked out from the layout.

The steps, in order:

    pages, words, drawings, sight    what a reader sees on each page
    line_numbers                     those beside a passage are removed
    rules                            fractions, roots, underlines and blanks
    margins                          running heads and page numbers are removed
    grids, columns, tables, lines    tables, and the order of reading
    paragraphs, notes, hyphens       where paragraphs end, and what goes on overleaf
    assembly                         the blocks
"""

from softgrade.documents.block_document import BlockDocument
from softgrade.documents.blocks import Block
from softgrade.documents.pdf.assembly import Assembly
from softgrade.documents.pdf.geometry import Page, usual_size
from softgrade.documents.pdf.grids import read_layout
from softgrade.documents.pdf.lines import close_spaced_letters, shrink_drop_capitals
from softgrade.documents.pdf.margins import remove_running_lines
from softgrade.documents.pdf.pages import read_pages
from softgrade.documents.pdf.rules import read_formulas
from softgrade.errors import warn


def read(data: bytes, name: str, encoding: str | None = None) -> BlockDocument:
    """The document in a PDF's bytes. Messages call it `name`. A PDF has no use for `encoding`."""
    return BlockDocument(read_blocks(data, name), "pdf")


def read_blocks(data: bytes, name: str) -> list[Block]:
    """The blocks of a PDF, as in `read_blocks(Path("rivers.pdf").read_bytes(), "rivers.pdf")`.

    It raises `SoftgradeError` if the file is locked, damaged, too long or has no text, and warns of what it left out.
    """
    pages = read_pages(data, name)
    body_size = usual_size(word for page in pages for word in page.words)
    for page in pages:
        close_spaced_letters(page.words)
        shrink_drop_capitals(page.words)
        read_formulas(page)
    remove_running_lines(pages, body_size)
    columns = [(page.number, column) for page in pages for column in read_layout(page, *_text_edges(page))]
    assembly = Assembly(columns, body_size)
    blocks = assembly.blocks()
    for word in dict.fromkeys(assembly.hyphens.doubts):
        warn(f'in {name}, "{word}" is broken at the end of a line, and was read as "{word.replace("-", "")}"')
    return blocks


def _text_edges(page: Page) -> tuple[float, float]:
    """The page's left and right margins. If no lines reach a right margin, as in a poem, it mirrors the left."""
    if not page.words:
        return 0, page.width
    left = min(word.left for word in page.words)
    right = max(word.right for word in page.words)
    mirrored = page.width - left
    return left, right if right > mirrored - 0.08 * page.width else mirrored
