"""One way to write a sentence: the source itself, a candidate with its verdict, or what the user typed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from softgrade.notices import Notice
from softgrade.text.readability import Readability, pooled_readability, summed
from softgrade.verification.protocol import Verdict


@dataclass(frozen=True)
class Option:
    """A text that can stand in a sentence's place.

    Attributes:
        text: one or more sentences.
        score: the engine's, if it wrote all of the text and has one.
        verdict: the verifier's. The source and raw outputs have none.
        refusal: why leveling would not use it, if it wouldn't. The user still can.
        cautions: what to tell the reader if it is used.

    >>> Option("The cat sat.").counts
    Readability(words=3, sentences=1, syllables=3)
    """

    text: str
    score: float | None = None
    verdict: Verdict | None = None
    refusal: Notice | None = None
    cautions: tuple[Notice, ...] = ()

    @property
    def risk(self) -> float:
        """The verdict's, or 0 with none."""
        return self.verdict.risk if self.verdict else 0.0

    @cached_property
    def counts(self) -> Readability:
        return pooled_readability([self.text])

    @property
    def level(self) -> float:
        """The FKGL, or 0 for a text with no words."""
        return self.counts.fkgl or 0.0

    def has_caution(self, code: str) -> bool:
        return any(caution.code == code for caution in self.cautions)


def level_of(options: Iterable[Option]) -> float:
    """The FKGL of the texts together, or 0 if they have no words."""
    return summed(option.counts for option in options).fkgl or 0.0
