"""A document in a format that is not its own, by way of Markdown. Any HTML in it is taken as text."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from softgrade.documents.markdown import FRONT_MATTER

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt(options_update={"html": False}).enable(["table", "strikethrough"])


def _parsed(markdown: str) -> list[Token]:
    return _parser().parse(FRONT_MATTER.sub("", markdown))


def _described(picture: Token) -> str:
    return f"[picture: {picture.content}]" if picture.content else "[picture]"


def as_html(markdown: str) -> str:
    """It fetches nothing: a picture that is not in the document itself is given by its description."""
    tokens = _parsed(markdown)
    for child in (child for token in tokens for child in token.children or []):
        if child.type == "image" and not str(child.attrs["src"]).startswith("data:"):
            child.type, child.content = "text", _described(child)
    return _parser().renderer.render(tokens, _parser().options, {})


class _Block(NamedTuple):
    tag: str
    label: str  # An item's, with its indentation.
    stretches: list[tuple[str, frozenset[str]]]  # Text, and the tags around it.

    @property
    def text(self) -> str:
        return self.label + "".join(text for text, _ in self.stretches)


def _stretches(tokens: Sequence[Token]) -> Iterator[tuple[str, frozenset[str]]]:
    tags, address = frozenset[str](), ""
    for token in tokens:
        tags ^= {token.tag} if token.nesting else set()
        if token.type == "link_open":
            address = "" if token.markup == "autolink" else f" ({token.attrs['href']})"
        others = {"softbreak": " ", "hardbreak": "\n", "link_close": address, "image": _described(token)}
        if text := others.get(token.type, token.content):
            yield text, tags | {token.tag}


def _blocks(markdown: str) -> Iterator[_Block | list[list[_Block]]]:
    """A table is a list of rows."""
    tokens, label, depth = _parsed(markdown), "", 0
    rows: list[list[_Block]] = []
    for before, token in zip([*tokens[-1:], *tokens], tokens, strict=False):
        depth += token.nesting * (token.tag in ("ul", "ol"))
        if token.type == "list_item_open":
            label = "    " * (depth - 1) + (f"{token.info}{token.markup} " if token.info else "- ")
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield rows
            rows = []
        elif token.type in ("fence", "code_block"):
            yield _Block("pre", "", [(token.content.rstrip("\n"), frozenset(["code"]))])
        elif token.type == "inline":
            block, label = _Block(before.tag, label, list(_stretches(token.children or []))), ""
            rows[-1].append(block) if rows else (yield block)


def as_plain(markdown: str) -> str:
    """A table's cells are parted by tabs."""
    texts = [
        block.text if isinstance(block, _Block) else "\n".join("\t".join(cell.text for cell in row) for row in block)
        for block in _blocks(markdown)
    ]
    return "\n\n".join(texts) + "\n"


def as_docx(markdown: str) -> bytes:
    import docx

    def fill(paragraph: Any, block: _Block) -> None:
        for text, tags in [(block.label, frozenset[str]()), *block.stretches]:
            font = paragraph.add_run(_NOT_IN_XML.sub(" ", text)).font
            font.bold, font.italic, font.strike = (tag in tags or None for tag in ("strong", "em", "s"))
            font.name = "Courier New" if "code" in tags else None

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for block in _blocks(markdown):
        if isinstance(block, _Block):
            fill(document.add_paragraph(style=f"Heading {block.tag[1]}" if block.tag[0] == "h" else None), block)
            continue
        table = document.add_table(len(block), len(block[0]), "Table Grid")
        for cells, row in zip(block, table.rows, strict=True):
            for content, cell in zip(cells, row.cells, strict=True):
                fill(cell.paragraphs[0], content)
    document.save(saved := io.BytesIO())
    return saved.getvalue()
