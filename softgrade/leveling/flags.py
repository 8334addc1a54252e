"""What the reader is told of a sentence. "Check the meaning" and "still above the grade" are kept apart."""

from collections.abc import Sequence

from softgrade.leveling.options import Option
from softgrade.notices import Notice

CHECK_MEANING = "check_meaning"
GRADE_MISSED = "grade_missed"
NOT_PROSE = "not_prose"
TO_CHECK = (CHECK_MEANING, "quotation")  # The codes that ask for the rewrite to be read beside its source.

MISSED = 1  # Grades by which a passage may be too hard without a warning.
STILL_HARD = 2  # Grades by which a sentence in such a passage must be, to be pointed out.
_WORTH_CHECKING = 0.14  # A risk. Of the rewrites that are used, about a fifth are above it.


def check_meaning(option: Option, most_risk: float) -> list[Notice]:
    """A notice, with the doubtful words, if the verifier has real doubts, or more than the user allows."""
    if option.verdict is None or option.risk <= min(_WORTH_CHECKING, most_risk):
        return []
    reasons = [fault.message for fault in option.verdict.faults[:1]]
    return [Notice(CHECK_MEANING, ": ".join(["check the meaning", *reasons]))]


def grade_missed(level: float, sentences: int) -> Notice:
    """For the first sentence of a passage that is still too hard."""
    what = "this sentence" if sentences == 1 else f"the passage of {sentences} sentences"
    return Notice(GRADE_MISSED, f"{what} is still at FKGL {level:.1f}")


def not_prose(kind: str, *, kept: bool) -> Notice:
    """`kind` is such as "a formula". With `--raw` the segment is not `kept`, but goes through the model."""
    notice = Notice(NOT_PROSE, f"{'it' if kept else 'the source'} looks like {kind}, and not English prose")
    return kept_as_written(notice) if kept else notice


def kept_as_written(reason: Notice) -> Notice:
    """
    >>> kept_as_written(Notice("number", "the rewrite loses 5")).message
    'kept as written: the rewrite loses 5'
    """
    return Notice(reason.code, "kept as written: " + reason.message.removeprefix("kept as written: "))


def why_not_rewritten(rewrites: Sequence[Option]) -> list[Notice]:
    """For a hard sentence whose rewrites were all refused: the reason against the best of them."""
    best = min(rewrites, key=lambda option: option.risk, default=None)
    return [kept_as_written(best.refusal)] if best and best.refusal else []
