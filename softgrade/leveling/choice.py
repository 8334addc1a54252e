"""From a segment's candidates to its ranked outputs."""

from collections.abc import Sequence
from typing import NamedTuple

from softgrade.leveling.checks import check
from softgrade.leveling.records import Notice
from softgrade.search.generation import Candidate

_LEAST_CONFIDENCE = 0.25  # Under this, most of the bundled model's rewrites of validation articles are faulty.
_UNSURE = Notice("unsure", "the model was guessing, so compare the rewrite with its source")


class Option(NamedTuple):
    text: str
    score: float | None = None
    notices: tuple[Notice, ...] = ()


def as_found(candidate: Candidate) -> Option:
    """The search's own output, flagged only if it is blank or cut off."""
    notices = [] if candidate.text else [Notice("empty", "the model wrote nothing")]
    if not candidate.ended:
        notices.append(Notice("unfinished", "the rewrite breaks off at the length limit"))
    return Option(" ".join(candidate.text.split()), candidate.score, tuple(notices))


def choose(
    source: str, candidates: Sequence[Candidate], *, already_easy: bool, condensed: bool = False
) -> list[Option]:
    """Those that pass the checks, then those that don't. The source goes first if it is easy enough, or none passes."""
    options = [
        option._replace(notices=option.notices or tuple(check(source, option.text, condensed=condensed)))
        for option in map(as_found, candidates)
    ]
    found = sorted(zip(options, candidates, strict=True), key=lambda pair: bool(pair[0].notices))
    ranked = [
        option._replace(notices=(*option.notices, _UNSURE))
        if candidate.confidence < _LEAST_CONFIDENCE and option.text != source
        else option
        for option, candidate in found
    ]
    faults = found[0][0].notices
    if not already_easy and not faults:
        return ranked
    reasons = () if already_easy else faults
    kept = Option(source, None, tuple(Notice(why.code, f"kept as written: {why.message}") for why in reasons))
    return [kept, *(option for option in ranked if option.text != source)]
