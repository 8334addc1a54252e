"""The `Engine` seam: requests in, candidates out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from softgrade.notices import Notice


@dataclass(frozen=True, kw_only=True)
class Request:
    """One sentence to rewrite. Whatever comes back is verified, so an engine may ignore a wish that it can't meet.

    Attributes:
        text: the sentence.
        grade: the school grade to write for.
        count: the most candidates wanted.
        beam: the width of the search, at least `count`. 1 is greedy search.
        patient: search on while any unfinished output could still win, as the paper does. It is slower.
        before: the passage's text before the sentence, for pronouns and senses.
        after: its text after the sentence.
        keep: words and phrases of `text`, as they are written there, that the rewrite should have too.
        avoid: words and phrases that it should not have, in every spelling that is to be barred.
        prefix: whole words that the rewrite should begin with. The candidate's text includes them.
        feedback: what was wrong with earlier rewrites of this sentence, for an engine that can read.
        condense: the rewrite may leave details out.
    """

    text: str
    grade: int
    count: int = 1
    beam: int = 1
    patient: bool = False
    before: str = ""
    after: str = ""
    keep: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    prefix: str = ""
    feedback: tuple[str, ...] = ()
    condense: bool = False


@dataclass(frozen=True)
class Candidate:
    """A rewrite that nothing has checked.

    Attributes:
        text: one or more sentences, on one line.
        score: the length-normalised log-probability, if the engine has one.
        ended: false if a limit on length cut it off.
    """

    text: str
    score: float | None = None
    ended: bool = True


class Skills(Protocol):
    """What a writer can be asked for. An engine says so, and so does a stored model before it is loaded."""

    @property
    def grades(self) -> tuple[int, ...]: ...

    @property
    def condenses(self) -> bool: ...


class Engine(Protocol):
    """Writes candidates. A class that inherits from this needs only `generate`.

    >>> class Shouting(Engine):
    ...     def generate(self, requests):
    ...         return [[Candidate(request.text.upper())] for request in requests]
    >>> Shouting().generate([Request(text="Hello.", grade=3)])
    [[Candidate(text='HELLO.', score=None, ended=True)]]
    """

    grades: tuple[int, ...] = tuple(range(2, 13))  # Those that it can write for, in order.
    beam: int = 1  # The width that `--raw` searches with by default.
    condenses: bool = False  # Whether it heeds `Request.condense`.
    reads_feedback: bool = False  # If so, a refused rewrite is asked for again with its fault named.

    def generate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        """Each request's candidates, best first. They don't depend on the other requests, which only fill batches."""

    def obstacle(self, text: str) -> Notice | None:
        """Why the engine can't rewrite this text, if it can't: the code is `too_long` or `unknown_word`."""
        return None
