"""A document made of blocks, for formats that are read but never edited in place, such as PDF."""

from collections.abc import Iterable, Iterator, Sequence

from softgrade.documents import paragraphs
from softgrade.documents.blocks import Block, Heading, Inline, Text, TextBlock, plain_text, walk, with_content
from softgrade.documents.runs import Run, merged


class BlockDocument:
    """It finds the sentences in `blocks`, and puts their rewrites back. `format` is the one that was read."""

    def __init__(self, blocks: Iterable[Block], format: str) -> None:
        self.format = format
        self._blocks = list(blocks)
        texts = [block for block in walk(self._blocks) if isinstance(block, TextBlock)]
        self._paragraphs = [
            paragraphs.Paragraph(_runs(block.content), n, kind="heading" if isinstance(block, Heading) else "body")
            for n, block in enumerate(texts)
        ]
        self.segments = paragraphs.segments_of(self._paragraphs)

    def render(self, outputs: Sequence[str]) -> None:
        return None

    def blocks(self, outputs: Sequence[str]) -> list[Block]:
        remaining, found = iter(outputs), iter(self._paragraphs)

        def new_content(block: TextBlock) -> Sequence[Inline]:
            runs = next(found).rewritten(remaining)
            return [run.whole or Text(run.text, run.style) for run in merged(runs)] if runs else block.content

        return with_content(self._blocks, new_content)


def _runs(content: Sequence[Inline]) -> Iterator[Run]:
    for inline in content:
        if not isinstance(inline, Text):
            yield Run("", whole=inline)
        elif inline.style.code or inline.style.maths or inline.style.script or inline.style.link:
            yield Run(plain_text([inline]), inline.style, inline, is_code=not inline.style.link)
        else:
            yield Run(inline.text, inline.style)
