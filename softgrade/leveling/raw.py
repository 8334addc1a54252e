"""The paper's decoding: each segment's beam search, with no checks or selection."""

from collections.abc import Sequence

from softgrade.documents.segments import Segment
from softgrade.leveling.constraints import Constraints
from softgrade.leveling.options import Option, search_faults
from softgrade.leveling.searching import UNKNOWN_WORD, Query, Searcher
from softgrade.leveling.sources import as_typed
from softgrade.text.words import words

Ranked = dict[tuple[int, int], list[Option]]  # By segment and grade. A segment that is absent stays as it is.


def rewrite_raw(
    segments: Sequence[Segment], grades: Sequence[int], searcher: Searcher, constraints: Constraints
) -> Ranked:
    texts = {
        n: as_typed(segment.text) for n, segment in enumerate(segments) if segment.is_prose and words(segment.text)
    }
    obstacles = {n: notice for n, text in texts.items() if (notice := searcher.too_long(text))}
    unreadable = {n for n, text in texts.items() if searcher.has_unknown_word(text)}
    searcher.search(Query(text, grade) for n, text in texts.items() if n not in obstacles for grade in grades)

    def options(n: int, grade: int) -> list[Option]:
        if n in obstacles:
            return [Option(segments[n].text, cautions=(obstacles[n],))]
        unknown = [UNKNOWN_WORD] if n in unreadable else []
        return [
            Option(
                found.text,
                found.score,
                found.confidence,
                faults=(*search_faults(found), *unknown, *constraints.lost(texts[n], found.text)),
                cautions=tuple(constraints.not_avoided(found.text)),
            )
            for found in searcher.found[Query(texts[n], grade)]
        ]

    return {(n, grade): options(n, grade) for n in texts for grade in grades}
