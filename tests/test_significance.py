import numpy as np
import pytest

import softgrade
from softgrade.corpus.pair_files import write_pairs
from softgrade.corpus.starter import starter_pairs
from softgrade.lexical.counts import WordCounts, graded_texts
from softgrade.metrics.significance import interval, resampled
from softgrade.metrics.statistics import grade_scores, grade_statistics, reference_scores, reference_statistics


def mean_of(values):
    return resampled({"x": np.stack([values, np.ones_like(values)], 1)}, lambda t: {"m": t["x"][0] / t["x"][1]})["m"]


@pytest.mark.parametrize(("sari", "lowercase"), [("easse", False), ("star", True)])
def test_summed_statistics_give_the_corpus_scores(tmp_path, sari, lowercase):
    pairs = starter_pairs("valid")[:120]
    write_pairs(tmp_path / "pairs.jsonl", pairs)
    sources, grades = [pair.source for pair in pairs[::4]], [pair.grade for pair in pairs[::4]]
    outputs, *references = ([pair.target for pair in pairs[start::4]] for start in range(3))
    outputs[3] = ""
    options = {"sari": sari, "lowercase": lowercase}
    expected = softgrade.score(
        sources, outputs, references, grades=grades, train_data=tmp_path / "pairs.jsonl", **options
    )
    found = reference_statistics(sources, outputs, references, **options)
    found |= grade_statistics(outputs, grades, WordCounts.of(graded_texts(pairs)))
    scores = resampled(found, lambda totals: reference_scores(totals) | grade_scores(totals), 2)
    for name in ("bleu", "sari", "bleu_st", "length_mae", "mpmi", "fkgl"):
        assert scores[name][0] == pytest.approx(expected[name]), name


def test_a_paired_interval_is_that_of_the_differences():
    rng = np.random.default_rng(0)
    shared, gains = rng.normal(0, 50, 400), rng.normal(0.5, 1, 400)
    found = interval([mean_of(shared + gains) - mean_of(shared)])
    margin = 1.96 * gains.std() / 20
    assert found == pytest.approx([gains.mean(), gains.mean() - margin, gains.mean() + margin], abs=0.15 * margin)


def test_seeds_that_disagree_widen_the_interval_across_zero():
    noise = np.random.default_rng(0).normal(0, 1, 400)
    agreeing, disagreeing = (interval([mean_of(noise + gain) for gain in gains]) for gains in ((1, 1, 1), (3, 1, -1)))
    assert agreeing.value == pytest.approx(disagreeing.value)
    assert disagreeing.low < 0 < agreeing.low
