"""Where the choice is made: one option for each sentence, so that a passage nears its grade at the least risk.

A choice has a cost: the passage's distance from the grade, and each sentence's own cost. The search starts from the
choice for the grade above, and makes the change that lowers the cost most, until none does.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from softgrade.leveling.difficulty import hard_words
from softgrade.leveling.options import Option, level_of
from softgrade.leveling.settings import MOST_RISK
from softgrade.text.readability import flesch_kincaid

# Costs. The unit is one sentence that is one grade too hard.
_A_CERTAIN_FAULT = 120.0  # So high that only a passage far from its grade takes a rewrite near the limit on risk.
_A_HARD_WORD = 0.4
_A_CAUTION = {"quotation": 1.5, "avoid": 200.0}
_A_GRADE_TOO_EASY = 0.6
# The farther a passage is from its grade, the more a step is worth. So a low grade takes rewrites that a higher
# one does without, even where neither can be reached.
_GROWTH_WITH_DISTANCE = 1.0
_EASY_ENOUGH = 1  # Grades below the target at which a rewrite is left alone, however hard its passage is.


def choose(
    options: Sequence[Sequence[Option]], grades: Sequence[int], most_risk: float = MOST_RISK
) -> dict[int, list[Option]]:
    """For each grade, one option for each sentence. A lower grade is never harder than a higher one.

    Args:
        options: each sentence's usable options. The first is what it has if nothing is better.
        grades: in any order.
        most_risk: above the default, it makes risk cheaper. Otherwise the rewrites that it lets in would go unused.

    >>> hard, easy = Option("The enormous animals consumed bananas."), Option("The huge beasts ate bananas.")
    >>> {grade: chosen[0].text for grade, chosen in choose([[hard, easy]], [3, 12]).items()}[3]
    'The huge beasts ate bananas.'
    """
    fault_cost = _A_CERTAIN_FAULT * MOST_RISK / max(most_risk, MOST_RISK)
    chosen: dict[int, list[Option]] = {}
    above: list[Option] | None = None
    for grade in sorted(grades, reverse=True):
        above = chosen[grade] = _choose_below(above, options, grade, fault_cost)
    return chosen


def _choose_below(
    above: list[Option] | None, options: Sequence[Sequence[Option]], grade: int, fault_cost: float
) -> list[Option]:
    """The choice for one grade, given that for the next grade up, if there is one."""
    start = above or [own[0] for own in options]
    passage_is_too_hard = level_of(start) > grade
    allowed = []
    for current, own in zip(start, options, strict=True):
        others = [option for option in own if option is not current]
        easy_enough = grade if current is own[0] else grade - _EASY_ENOUGH
        if above is None and current.has_caution("avoid"):
            # The highest grade may use a harder rewrite to be rid of the term. The lower ones start from that.
            allowed.append([current, *others])
        elif passage_is_too_hard and current.level > easy_enough:
            allowed.append([current, *(option for option in others if option.level <= current.level)])
        else:
            allowed.append([current])
    chosen = _cheapest(allowed, grade, fault_cost)
    # Easier sentences nearly always make an easier passage, but FKGL pools their counts, so it isn't certain.
    return above if above and level_of(chosen) > level_of(above) else chosen


def _sentence_cost(option: Option, grade: int, fault_cost: float) -> float:
    risk = fault_cost * option.risk
    vocabulary = _A_HARD_WORD * len(hard_words([option.text], grade))
    cautions = sum(_A_CAUTION[caution.code] for caution in option.cautions)
    return risk + vocabulary + cautions


def _passage_cost(totals: NDArray[np.float64], grade: int, length: int) -> NDArray[np.float64]:
    """Of many choices at once. Each one's totals are its words, sentences, syllables and sentence costs."""
    words, sentences, syllables, sentence_costs = np.moveaxis(totals, -1, 0)
    level = flesch_kincaid(np.maximum(words, 1), np.maximum(sentences, 1), syllables)
    level = np.maximum(level, 1)  # The formula goes below the first grade, and readers don't.
    too_hard = np.maximum(level - grade, 0)
    too_easy = np.maximum(grade - level, 0)
    distance = too_hard + _GROWTH_WITH_DISTANCE * too_hard**2 + _A_GRADE_TOO_EASY * too_easy
    return length * distance + sentence_costs


def _cheapest(options: Sequence[Sequence[Option]], grade: int, fault_cost: float) -> list[Option]:
    """From each sentence's first option, the best change to one sentence, or else to two, until none helps."""
    every_option = [option for own in options for option in own]
    if len(every_option) == len(options):
        return every_option
    terms = np.array([[*option.counts, _sentence_cost(option, grade, fault_cost)] for option in every_option])
    sentence_of = np.repeat(np.arange(len(options)), [len(own) for own in options])
    chosen = np.searchsorted(sentence_of, np.arange(len(options)))

    while True:
        totals = terms[chosen].sum(axis=0)
        to_beat = _passage_cost(totals, grade, len(options)) - 1e-9
        changes = terms - terms[chosen[sentence_of]]  # What each option would add, in place of its sentence's.
        costs_of_one = _passage_cost(totals + changes, grade, len(options))
        if costs_of_one.min() < to_beat:
            moves = [costs_of_one.argmin()]
        else:
            costs_of_two = _passage_cost(totals + changes + changes[:, None], grade, len(options))
            costs_of_two[sentence_of[:, None] == sentence_of] = np.inf  # They must be to different sentences.
            if costs_of_two.min() >= to_beat:
                return [every_option[place] for place in chosen]
            moves = list(np.unravel_index(costs_of_two.argmin(), costs_of_two.shape))
        chosen[sentence_of[moves]] = moves
