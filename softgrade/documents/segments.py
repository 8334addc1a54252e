"""A document as the segments that may be rewritten, and whatever lies between them, which stays."""

from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol


class Segment(NamedTuple):
    written: str  # As a reader sees it, without markup.
    paragraph: int
    is_prose: bool = True
    fixed: tuple[str, ...] = ()  # Links, code and key terms, whose words a rewrite must keep to keep their markup.
    code: tuple[str, ...] = ()  # Those of them that are not English.
    is_quoted: bool = False  # It stands in a block quotation.

    @property
    def text(self) -> str:
        return " ".join(self.written.split())


def without_prose(segments: Sequence[Segment], places: Container[int]) -> list[Segment]:
    """Those at `places` are marked to be left alone."""
    return [segment._replace(is_prose=False) if n in places else segment for n, segment in enumerate(segments)]


class Document(Protocol):
    """`outputs` has a text for each segment. A paragraph in which none has changed stays exactly as it was."""

    @property
    def format(self) -> str: ...

    @property
    def segments(self) -> Sequence[Segment]: ...

    def render(self, outputs: Sequence[str]) -> str | bytes:
        """In the document's own format."""

    def markdown(self, outputs: Sequence[str]) -> str:
        """The other formats are made from this."""
