"""Plain text."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from softgrade.documents.blocks import (
    BULLET,
    Block,
    Box,
    Code,
    Heading,
    Inline,
    ListItem,
    Note,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Table,
    Text,
    opening_words,
    plain_text,
)
from softgrade.documents.losses import note_loss
from softgrade.export.grids import grid_of
from softgrade.export.handouts import is_safe_address
from softgrade.export.options import Options
from softgrade.export.versions import versions_text
from softgrade.leveling.draft import Draft

_INDENT = "    "


def write(draft: Draft, grades: Sequence[int], options: Options) -> bytes:
    """The versions as plain text."""
    return versions_text(draft, grades, options, "text", plain_document).encode()


def plain_document(blocks: Sequence[Block]) -> str:
    """Blocks with a blank line between them. A table's cells are parted by tabs.

    >>> plain_document([Heading([Text("Quiz")]), ListItem([Text("What is fog?")], "7.")])
    'Quiz\\n\\n7. What is fog?\\n'
    """
    return "\n\n".join(_texts(blocks)) + "\n"


def _texts(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(content) | Paragraph(content):
                yield _line(content)
            case ListItem(content, label, depth):
                opening = _INDENT * depth + (f"{'-' if label == BULLET else label} " if label else _INDENT)
                yield opening + _line(content).replace("\n", "\n" + " " * len(opening))
            case Code(text):
                yield text
            case Rule():
                yield "-" * 20
            case Quote(inner):
                yield from (textwrap.indent(text, _INDENT) for text in _texts(inner))
            case Box(inner):
                yield from _texts(inner)
            case Note(inner, label):
                yield f"[{label}] " + "\n\n".join(_texts(inner))
            case Table():
                yield "\n".join("\t".join(row) for row in grid_of(block, _cell))


def _cell(content: list[Inline]) -> str:
    """A line end or a tab would move the cells after it."""
    text = re.sub(r"(?<=[.!?:;,])\n+", " ", _line(content).replace("\t", " "))
    return re.sub(r"\n+", "; ", text)


def _line(content: Sequence[Inline]) -> str:
    """A link is followed by its address."""
    for inline in content:
        if isinstance(inline, Picture):
            note_loss("a picture is given only by its description", opening_words(Paragraph(content[:8])))
        elif isinstance(inline, Text) and inline.text.strip():
            if inline.style.strike:
                note_loss("plain text can't show that words are crossed out", opening_words(Paragraph([inline])))
            elif inline.style.underline and not inline.style.link:
                note_loss("plain text can't show that words are underlined", opening_words(Paragraph([inline])))
            elif inline.style.bold or inline.style.italic:
                note_loss("plain text can't show bold or italics", opening_words(Paragraph([inline])))
    pieces = []
    for address, group in groupby(content, lambda inline: inline.style.link if isinstance(inline, Text) else ""):
        text = plain_text(group)
        is_shown = text.strip().rstrip("/") in address and "." in text
        pieces.append(f"{text} ({address})" if is_safe_address(address) and not is_shown else text)
    return "".join(pieces)
