"""What the user asks of a rewrite, besides its grade."""

from dataclasses import dataclass, field

from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_BEAM
from softgrade.text.terms import Terms

# docs/reference/leveling.md says how this was chosen, and what other limits give.
MOST_RISK = 0.25


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a document is to be leveled.

    Attributes:
        keep: terms that must stay.
        avoid: terms that should not appear.
        keep_quotes: leave quotations as they are.
        condense: a shorter style, which leaves details out.
        most_risk: a rewrite that is likelier than this to be faulty is only suggested, and not used.
        raw: the paper's plain beam search, with no checks or choice.
        beam: the search's width. By default it is the model's own with `raw` or `nbest`, and otherwise 1.
        nbest: the most outputs for each sentence and grade.
        separately: each segment is brought to the grade on its own, and not as part of a passage.

    >>> Settings(keep=Terms("erosion, sediment")).keep.listed
    ('erosion', 'sediment')
    """

    keep: Terms = field(default_factory=Terms)
    avoid: Terms = field(default_factory=Terms)
    keep_quotes: bool = False
    condense: bool = False
    most_risk: float = MOST_RISK
    raw: bool = False
    beam: int | None = None
    nbest: int = 1
    separately: bool = False

    def __post_init__(self) -> None:
        for kept in self.keep.listed:
            for avoided in self.avoid.found_in(kept):
                raise SoftgradeError(f'cannot both keep "{kept}" and avoid "{avoided}"')
        if self.raw and self.keep_quotes:
            raise SoftgradeError("--keep-quotes needs the checks, which --raw turns off")
        if not 0 <= self.most_risk < 1:
            raise SoftgradeError(f"--most-risk must be at least 0 and below 1, not {self.most_risk}")
        if self.beam is not None and not 1 <= self.beam <= LARGEST_BEAM:
            raise SoftgradeError(f"--beam must be from 1 to {LARGEST_BEAM}, not {self.beam}")
        if not 1 <= self.nbest <= (widest := self.beam or LARGEST_BEAM):
            limit = f"the --beam, which is {widest}" if self.beam else widest
            raise SoftgradeError(f"--nbest must be from 1 to {limit}, not {self.nbest}")

    def width(self, models_own: int) -> int:
        """The beam to search with. Checked rewriting gains more from other grades and repairs than from a beam."""
        if self.beam is not None:
            return self.beam
        return max(models_own, self.nbest) if self.raw or self.nbest > 1 else 1
