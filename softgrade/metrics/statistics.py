"""Each metric as counts that add up over sentences, so that scoring a resample takes only a sum."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sacrebleu import BLEU

from softgrade.lexical.counts import WordCounts
from softgrade.metrics.edits import Edits, count_edits
from softgrade.metrics.grade_fit import pmi_totals
from softgrade.metrics.sari import sari_from_statistics, sentence_statistics
from softgrade.text.readability import flesch_kincaid, pooled_readability

Statistics = dict[str, NDArray[Any]]  # Each array has a row for each sentence.
Totals = Mapping[str, NDArray[Any]]  # Summed over those rows.


def _bleu_counts(bleu: BLEU, output: str, references: Sequence[str]) -> list[int]:
    found = bleu.sentence_score(output, references)
    return [*found.counts, *found.totals, found.sys_len, found.ref_len]


def _bleu(totals: NDArray[Any]) -> float:
    counts = totals.round().astype(int).tolist()
    return BLEU.compute_bleu(counts[:4], counts[4:8], counts[8], counts[9], smooth_method="exp").score


def ratio(part: float, whole: float) -> float:
    """A share of nothing is NaN."""
    return part / whole if whole else float("nan")


def grade_statistics(outputs: Sequence[str], grades: Sequence[int] | None, counts: WordCounts | None) -> Statistics:
    """Those that need no reference. MPMI's need the grades and the counts."""
    readability = np.array([pooled_readability([output]) for output in outputs]).reshape(-1, 3)
    if grades is None or counts is None:
        return {"readability": readability}
    return {"readability": readability, "pmi": pmi_totals(outputs, grades, counts)[:, :2]}


def grade_scores(totals: Totals) -> dict[str, float]:
    """FKGL and MPMI, from sums of `grade_statistics`. Each is NaN if there are no words."""
    words, sentences, syllables = totals["readability"].tolist()
    scores = {"fkgl": flesch_kincaid(words, sentences, syllables) if words else float("nan")}
    if "pmi" in totals:
        scores["mpmi"] = ratio(*totals["pmi"].tolist())
    return scores


def reference_statistics(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]], *, sari: str, lowercase: bool
) -> Statistics:
    """`references` has one list for each reference. Edits are counted against the first."""
    bleu = BLEU(lowercase=lowercase, effective_order=True)
    rows = list(zip(sources, outputs, zip(*references, strict=True), strict=True))
    found: dict[str, list[Any]] = {
        "sari": [sentence_statistics(*row, sari) for row in rows],
        "bleu": [_bleu_counts(bleu, output, wanted) for _, output, wanted in rows],
        "bleu_st": [_bleu_counts(bleu, output, [source]) for source, output, _ in rows],
        "length": [
            (sum(abs(len(output.split()) - len(each.split())) for each in wanted), len(wanted))
            for _, output, wanted in rows
        ],
        "edits": [count_edits(source, output, wanted[0]) for source, output, wanted in rows],
    }
    return {name: np.array(values) for name, values in found.items()}


def reference_scores(totals: Totals) -> dict[str, float]:
    """From sums of `reference_statistics`."""
    edits = Edits(*totals["edits"].tolist())
    to_substitute = edits.right + edits.wrong + edits.missed
    return {
        "bleu": _bleu(totals["bleu"]),
        "sari": sari_from_statistics(totals["sari"]).score,
        "bleu_st": _bleu(totals["bleu_st"]),
        "length_mae": ratio(*totals["length"].tolist()),
        **edits._asdict(),
        "to_substitute": to_substitute,
        "recall": 100 * ratio(edits.right, to_substitute),
        "precision": 100 * ratio(edits.right, edits.right + edits.wrong + edits.in_excess),
        "coverage": 100 * ratio(edits.right + edits.wrong, to_substitute),
    }
