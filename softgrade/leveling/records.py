"""What leveling gives back."""

from dataclasses import dataclass

from softgrade.notices import Notice

NOT_PROSE = "not_prose"


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    """One output for one segment at one grade."""

    index: int  # The segment's place in the input, from 0, as is the paragraph's.
    paragraph: int
    grade: int
    rank: int  # From 1.
    source: str
    output: str
    score: float | None  # The length-normalised log-probability; None where the source stands in.
    fkgl: float | None  # The output's; None if it has no words.
    warnings: tuple[Notice, ...]
