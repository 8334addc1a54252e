"""A document as the segments that may be rewritten, and the text between them that stays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Segment(NamedTuple):
    written: str  # As it stands in the document, line breaks and all.
    paragraph: int
    is_prose: bool = True

    @property
    def text(self) -> str:
        return " ".join(self.written.split())


@dataclass(frozen=True)
class Document:
    pieces: tuple[str | Segment, ...]

    @property
    def segments(self) -> list[Segment]:
        return [piece for piece in self.pieces if isinstance(piece, Segment)]

    def render(self, outputs: Sequence[str]) -> str:
        """The document with an output in each segment's place. An unchanged one keeps its spacing."""
        texts = iter(
            segment.written if output == segment.text else output
            for segment, output in zip(self.segments, outputs, strict=True)
        )
        return "".join(piece if isinstance(piece, str) else next(texts) for piece in self.pieces)
