"""What a paired bootstrap of two systems takes, from their texts to an interval for every metric."""

from experiments.speed.workload import Reading, seconds
from softgrade.corpus.starter import starter_pairs
from softgrade.metrics.significance import interval, resampled
from softgrade.metrics.statistics import reference_scores, reference_statistics


def thousand_resamples() -> Reading:
    pairs = starter_pairs("train")[:4000]
    sources = [pair.source for pair in pairs[::4]]
    references, *systems = ([pair.target for pair in pairs[start::4]] for start in range(3))

    def compare() -> None:
        found = (reference_statistics(sources, texts, [references], sari="easse", lowercase=False) for texts in systems)
        first, second = (resampled(statistics, reference_scores) for statistics in found)
        for metric in first:
            interval([first[metric] - second[metric]])

    return {"bootstrap": seconds(compare)}
