"""One option for each sentence of a passage, so that it lands on the grade with the least risk to its meaning."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from softgrade.leveling.options import Option
from softgrade.text.readability import flesch_kincaid

# Costs, in the unit of one sentence that is one grade too hard.
_TOO_EASY = 0.6
_A_CERTAIN_FAULT = 6.0
_A_HARD_WORD = 0.4
_A_NAT = 6.0  # Of score below the sentence's best. A beam's tail has slips that are a syllable shorter.
_A_CAUTION = {"quotation": 1.5, "avoid": 50.0, "unsure": 1.0}


def _own_cost(option: Option, rivals: Sequence[Option], hard_words: int) -> float:
    behind = 0 if option.score is None else max(o.score for o in rivals if o.score is not None) - option.score
    cautions = sum(_A_CAUTION[notice.code] for notice in option.cautions)
    return _A_CERTAIN_FAULT * option.risk + _A_HARD_WORD * hard_words + _A_NAT * behind + cautions


def choose(options: Sequence[Sequence[Option]], grade: int, hard_words: Callable[[str], int]) -> list[Option]:
    """From each sentence's first option, the best change to one sentence, or else to two, until none helps."""
    flat = [option for own in options for option in own]
    owners = np.repeat(np.arange(len(options)), [len(own) for own in options])
    chosen = np.searchsorted(owners, np.arange(len(options)))
    if len(flat) == len(options):
        return flat
    terms = np.array(
        [[*option.counts, _own_cost(option, own, hard_words(option.text))] for own in options for option in own]
    )

    def cost(totals: NDArray[np.float64]) -> NDArray[np.float64]:
        words, sentences, syllables, own = np.moveaxis(totals, -1, 0)
        level = flesch_kincaid(np.maximum(words, 1), np.maximum(sentences, 1), syllables)
        above = np.maximum(level, 1) - grade  # The formula goes below the first grade, and readers don't.
        return len(options) * np.maximum(above, -_TOO_EASY * above) + own

    while True:
        total, changes = terms[chosen].sum(0), terms - terms[chosen[owners]]
        costs, enough = cost(total + changes), cost(total) - 1e-9
        if costs.min() >= enough:
            costs = np.where(owners[:, None] == owners, np.inf, cost(total + changes + changes[:, None]))
        if costs.min() >= enough:
            return [flat[place] for place in chosen]
        moves = np.array(np.unravel_index(costs.argmin(), costs.shape))
        chosen[owners[moves]] = moves
