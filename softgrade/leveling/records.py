"""A draft as rows: one for each segment, grade and rank."""

from dataclasses import dataclass

from softgrade.leveling.draft import Draft
from softgrade.notices import Notice


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """One output for one segment at one grade."""

    index: int  # The segment's place in the input, from 0, as is the paragraph's.
    paragraph: int
    grade: int
    rank: int  # From 1.
    source: str
    output: str
    score: float | None  # The length-normalised log-probability; None for the source, and for a repaired rewrite.
    fkgl: float | None  # The output's; None if it has no words.
    warnings: tuple[Notice, ...]


def records_of(draft: Draft) -> list[Rewrite]:
    """By segment, then grade, then rank: the choice, and as many alternatives as `nbest` asks for."""
    return [
        Rewrite(
            index=index,
            paragraph=segment.paragraph,
            grade=grade,
            rank=rank,
            source=segment.text,
            output=option.text,
            score=option.score,
            fkgl=option.counts.fkgl,
            warnings=draft.notices(index, grade) if rank == 1 else (*filter(None, [option.refusal]), *option.cautions),
        )
        for index, segment in enumerate(draft.segments)
        for grade in draft.grades
        for rank, option in enumerate(draft.ranked(index, grade), 1)
    ]
