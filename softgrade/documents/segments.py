"""A document as the segments that may be rewritten, and whatever lies between them, which stays."""

from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol

from softgrade.documents.blocks import Block


class Segment(NamedTuple):
    """One sentence of a document, or a piece of text that stands alone, such as a heading.

    >>> Segment("Rivers  carry\\nsand.", paragraph=0).text
    'Rivers carry sand.'
    """

    written: str  # As a reader sees it: without markup, but with the source's spacing.
    paragraph: int  # The number of its paragraph, from 0. Each line of a poem or a dialogue has its own.
    is_prose: bool = True  # It may be rewritten. Headings, labels and rows of answers may not.
    # Phrases that a rewrite must keep word for word, so that their markup has somewhere to go: links, code, key terms.
    fixed: tuple[str, ...] = ()
    code: tuple[str, ...] = ()  # The fixed phrases that are code or formulas, which engines are not shown.
    is_quoted: bool = False  # It stands in a block quotation.
    is_heading: bool = False  # It opens a new section. A heading is never prose.

    @property
    def text(self) -> str:
        """With single spaces, as engines and verifiers see it."""
        return " ".join(self.written.split())


def without_prose(segments: Sequence[Segment], places: Container[int]) -> list[Segment]:
    """The segments, of which those at `places` are marked to be left alone."""
    return [segment._replace(is_prose=False) if n in places else segment for n, segment in enumerate(segments)]


class Document(Protocol):
    """What a reader returns. `outputs` has a text for each segment: its rewrite, or its own `text`.

    A paragraph in which no segment has changed stays exactly as it was.

    >>> from softgrade.documents.formats import parse_document
    >>> document = parse_document("The **whale** is enormous. It sleeps.", markdown=True)
    >>> document.render(["The whale is huge.", "It sleeps."])
    'The **whale** is huge. It sleeps.'
    """

    @property
    def format(self) -> str:
        """The format that it was read from: "text", "md", "docx", "html" or "pdf"."""

    @property
    def segments(self) -> Sequence[Segment]:
        """In reading order."""

    def render(self, outputs: Sequence[str]) -> str | bytes | None:
        """The source file with the outputs in place. None if its format can't be edited, as a PDF can't."""

    def blocks(self, outputs: Sequence[str]) -> list[Block]:
        """What a reader sees with the outputs in place. Every other format is made from this."""
