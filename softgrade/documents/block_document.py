"""A document made of blocks, for formats that are read but never edited in place, such as PDF."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from softgrade.documents.blocks import (
    Block,
    Box,
    Heading,
    Inline,
    LineBreak,
    Note,
    Quote,
    Style,
    Table,
    Text,
    TextBlock,
    plain_text,
    with_content,
)
from softgrade.documents.runs import Run, merged
from softgrade.documents.segmenting import Kind, segments_of, split_paragraphs
from softgrade.text.files import check_words, count_words


class BlockDocument:
    """It finds the sentences in `blocks`, and puts their rewrites back. `format` is the one that was read.

    >>> from softgrade.documents.blocks import Paragraph
    >>> document = BlockDocument([Paragraph([Text("It is enormous. It sleeps.")])], "pdf")
    >>> plain_text(document.blocks(["It is big.", "It sleeps."])[0].content)
    'It is big. It sleeps.'
    """

    def __init__(self, blocks: Iterable[Block], format: str) -> None:
        self.format = format
        self._blocks = list(blocks)
        texts = list(_text_blocks(self._blocks, "body"))
        check_words(sum(count_words(plain_text(block.content)) for block, _ in texts), "the document")
        self._paragraphs = split_paragraphs((_runs(block.content), kind) for block, kind in texts)
        self.segments = segments_of(self._paragraphs)

    def render(self, outputs: Sequence[str]) -> None:
        return None

    def blocks(self, outputs: Sequence[str]) -> list[Block]:
        remaining, paragraphs = iter(outputs), iter(self._paragraphs)

        def new_content(block: TextBlock) -> Sequence[Inline]:
            runs = next(paragraphs).rewritten(remaining)
            if runs is None:
                return block.content
            return [run.whole or Text(run.text, cast(Style, run.style)) for run in merged(runs)]

        return with_content(self._blocks, new_content)


def _text_blocks(blocks: Iterable[Block], kind: Kind) -> Iterator[tuple[TextBlock, Kind]]:
    for block in blocks:
        if isinstance(block, TextBlock):
            yield block, "heading" if isinstance(block, Heading) else kind
        elif isinstance(block, Quote | Box | Note):
            yield from _text_blocks(block.blocks, "quotation" if isinstance(block, Quote) else kind)
        elif isinstance(block, Table):
            for cell in (cell for row in block.rows for cell in row):
                yield from _text_blocks(cell.blocks, "label" if cell.is_header else kind)


def _runs(content: Sequence[Inline]) -> Iterator[Run]:
    for inline in content:
        if not isinstance(inline, Text):
            yield Run("\n" if isinstance(inline, LineBreak) else "", Style(), inline)
        elif inline.style.code or inline.style.maths or inline.style.script or inline.style.link:
            yield Run(plain_text([inline]), Style(), inline, is_code=inline.style.code or inline.style.maths)
        else:
            for part in filter(None, re.split(r"(\t)", inline.text)):
                yield Run(part, inline.style, Text(part, inline.style) if part == "\t" else None)
