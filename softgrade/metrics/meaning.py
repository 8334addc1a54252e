"""The share of outputs that keep their source's meaning. Only changed ones count, since a copy is always intact."""

from collections.abc import Callable, Sequence

import numpy as np

from softgrade.metrics.statistics import Statistics, Totals, ratio

Judge = Callable[[Sequence[str], Sequence[str]], Sequence[bool]]  # For sources and their rewrites: which are intact.

_TOO_MANY_TO_ALL_PASS = 50  # Changed outputs. The verifier doubts some of any writer's rewrites, even the best's.


def meaning_statistics(sources: Sequence[str], outputs: Sequence[str], judge: Judge) -> Statistics:
    """For each line: 1, whether it changed, and whether it changed and is intact.

    >>> meaning_statistics(["A cat.", "A canine."], ["A cat.", "A dog."], lambda *_: [True])["meaning"].tolist()
    [[1, 0, 0], [1, 1, 1]]
    """
    changed = [line for line, output in enumerate(outputs) if output.split() != sources[line].split()]
    counts = np.zeros((len(outputs), 3), int)
    counts[:, 0] = 1
    counts[changed, 1] = 1
    counts[changed, 2] = judge([sources[line] for line in changed], [outputs[line] for line in changed])
    return {"meaning": counts}


def meaning_scores(totals: Totals) -> dict[str, float]:
    """Percentages, from sums of `meaning_statistics`. With no changed line, the share that is intact is NaN."""
    if "meaning" not in totals:
        return {}
    lines, changed, intact = totals["meaning"].tolist()
    return {"changed": 100 * ratio(changed, lines), "intact": 100 * ratio(intact, changed)}


def were_chosen_by_the_judge(totals: Totals) -> bool:
    """Whether the outputs look like those of checked rewriting, which uses only what the verifier passes."""
    _, changed, intact = totals["meaning"].tolist()
    return bool(intact == changed >= _TOO_MANY_TO_ALL_PASS)
