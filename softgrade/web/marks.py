"""A rewrite and its source in pieces, so that the page marks words without reading markup or counting offsets."""

from collections.abc import Sequence
from itertools import pairwise

from softgrade.export import marking
from softgrade.verification.protocol import Fault, Span
from softgrade.web.schemas import Piece


def marked(source: str, rewrite: str, faults: Sequence[Fault] = ()) -> tuple[list[Piece], list[Piece]]:
    """The pieces of the source, and those of the rewrite. The place of every fault is doubtful.

    >>> _, pieces = marked("It is enormous.", "It is huge.")
    >>> [(piece.text, piece.is_changed) for piece in pieces]
    [('It is ', False), ('huge', True), ('.', False)]
    """
    if source == rewrite:
        return [Piece(text=source)], [Piece(text=rewrite)]
    in_source, in_rewrite = marking.marked(source, rewrite, (None, None), ())
    return (
        _pieces(in_source, [fault.source for fault in faults if fault.source]),
        _pieces(in_rewrite, [fault.output for fault in faults if fault.output]),
    )


def _pieces(stretches: Sequence[marking.Stretch], doubtful: Sequence[Span]) -> list[Piece]:
    """Each stretch, cut wherever a doubtful place begins or ends."""
    pieces, offset = [], 0
    for stretch in stretches:
        end = offset + len(stretch.text)
        cuts = sorted({offset, end, *(place for span in doubtful for place in span if offset < place < end)})
        for start, stop in pairwise(cuts):
            text = stretch.text[start - offset : stop - offset]
            is_doubtful = any(span[0] <= start < span[1] for span in doubtful)
            pieces.append(Piece(text=text, is_changed=stretch.is_changed, is_doubtful=is_doubtful))
        offset = end
    return pieces
