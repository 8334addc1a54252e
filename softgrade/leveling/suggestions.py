"""Easier rewrites that leveling did not use, for a person to accept or skip."""

from typing import NamedTuple

from softgrade.leveling.draft import Draft
from softgrade.leveling.options import Option, level_of

_HOPELESS = 0.9  # A risk. Above it, a rewrite is not worth a teacher's glance.
_MOST_FOR_A_SENTENCE = 5


class Suggestion(NamedTuple):
    """The ways to make one sentence easier, the most promising first.

    `gain` is by how many grades the first of them would lower the sentence's passage.
    """

    index: int  # type: ignore[assignment]
    gain: float
    options: list[Option]


def suggestions(draft: Draft, grade: int) -> list[Suggestion]:
    """For the passages that are still above the grade, the biggest gain first.

    Args:
        draft: a suggestion is accepted with its `pick`.
        grade: one of the draft's.
    """
    found = []
    for passage in draft.passages:
        chosen = {index: draft.choice(index, grade) for index in passage}
        if level_of(chosen.values()) > grade:
            found += [suggestion for index in passage if (suggestion := _for_sentence(draft, index, grade, chosen))]
    # In a longer passage, the same gain is more text made easier.
    return sorted(found, key=lambda suggestion: -suggestion.gain * len(draft.passage_of(suggestion.index)))


def _for_sentence(draft: Draft, index: int, grade: int, chosen: dict[int, Option]) -> Suggestion | None:
    level = level_of(chosen.values())
    possible = [option for option in draft.alternatives(index, grade) if option.risk < _HOPELESS]
    gains = {option: level - level_of((chosen | {index: option}).values()) for option in possible}
    easier = [option for option in possible if gains[option] > 0 and option.level < chosen[index].level]
    easier.sort(key=lambda option: -gains[option] * (1 - option.risk))
    return Suggestion(index, gains[easier[0]], easier[:_MOST_FOR_A_SENTENCE]) if easier else None
