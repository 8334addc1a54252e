"""The `Verifier` seam: pairs of source and rewrite in, verdicts out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

Span = tuple[int, int]  # Of characters, so that `text[start:end]` is the place.
TextPair = tuple[str, str]  # A source, and its rewrite.

MOST_RISK_IF_INTACT = 0.5


@dataclass(frozen=True)
class Fault:
    """One place where a rewrite is wrong, or may be.

    Attributes:
        code: stable, for programs. The learned verifier's is "meaning".
        message: for people. It quotes the words.
        source: the place in the source, if the fault has one there.
        output: the place in the rewrite. Something that was left out has none.
    """

    code: str
    message: str
    source: Span | None = None
    output: Span | None = None


@dataclass(frozen=True)
class Verdict:
    """What a verifier thinks of one rewrite.

    Attributes:
        risk: the chance, from 0 to 1, that a teacher would have to correct it. A rule that is sure gives 1.
        faults: the doubtful places, the likeliest first. An intact rewrite can have some, as places to look at.
    """

    risk: float = 0.0
    faults: tuple[Fault, ...] = ()

    @property
    def intact(self) -> bool:
        """Whether the rewrite is likelier to be sound than faulty."""
        return self.risk < MOST_RISK_IF_INTACT


class Verifier(Protocol):
    """Judges rewrites.

    >>> class NoLonger(Verifier):
    ...     def verify(self, pairs):
    ...         return [Verdict(float(len(rewrite) > len(source))) for source, rewrite in pairs]
    >>> [verdict.intact for verdict in NoLonger().verify([("It is huge.", "It is big.")])]
    [True]
    """

    def verify(self, pairs: Sequence[TextPair]) -> list[Verdict]:
        """A verdict for each pair. It doesn't depend on the other pairs, which only fill batches."""
