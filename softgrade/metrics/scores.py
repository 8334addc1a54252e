"""All of the paper's metrics for one system's outputs."""

import math
import re
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from itertools import chain
from statistics import fmean
from typing import Any

from sacrebleu import BLEU

from softgrade.errors import SoftgradeError, warn
from softgrade.lexical.counts import WordCounts
from softgrade.metrics.grade_fit import fkgl_by_grade, grade_mae, mpmi
from softgrade.metrics.meaning import Judge, meaning_scores, meaning_statistics, were_chosen_by_the_judge
from softgrade.metrics.sari import VARIANTS, corpus_sari
from softgrade.text.readability import pooled_readability

# Each score's name for people, in the order of a table.
LABELS = {
    "sari": "SARI",
    "sari_add": "SARI: add",
    "sari_keep": "SARI: keep",
    "sari_delete": "SARI: delete",
    "bleu": "BLEU",
    "bleu_st": "BLEU_ST",
    "length_mae": "length MAE",
    "fkgl": "FKGL",
    "grade_mae": "grade MAE",
    "mpmi": "MPMI",
    "mpmi_unseen": "MPMI: unseen words",
    "changed": "changed %",
    "intact": "intact % of changed",
}
_BRACKET_TOKEN = re.compile(r"-[LR][RSC]B-")
_FEW_LINES, _MOST_LINES = 0.1, 0.5  # Shares of lines that have a capital: in lowercased text, and in cased text.


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """What outputs are scored against, and on which scales.

    Attributes:
        sources: the inputs.
        references: one list for each reference, as long as `sources`.
        grades: each line's target grade, for the grade MAE and MPMI.
        counts: the training text's, for MPMI.
        sari: "easse", or "star" for the paper's scale.
        lowercase: for BLEU. SARI is always lowercased.
        judge: says which outputs keep their meaning, for the share that is intact.
    """

    sources: Sequence[str]
    references: Sequence[Sequence[str]]
    grades: Sequence[int] | None = None
    counts: WordCounts | None = None
    sari: str = "easse"
    lowercase: bool = False
    judge: Judge | None = None

    def __post_init__(self) -> None:
        if self.sari not in VARIANTS:
            raise SoftgradeError(f"sari must be one of {', '.join(VARIANTS)}, not {self.sari!r}")
        if not len(self.references):
            raise SoftgradeError("references must hold at least one list of lines")
        if self.counts is not None and self.grades is None:
            raise SoftgradeError("MPMI needs each line's grade as well as the training data")


def length_mae(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """The mean absolute difference in length from each reference, in tokens split at white space."""
    return fmean(
        abs(len(output.split()) - len(reference.split()))
        for stream in references
        for output, reference in zip(outputs, stream, strict=True)
    )


def check_lengths(lines: Sequence[tuple[str, Sized]]) -> None:
    """Refuses named lists of unequal length, which sacreBLEU would silently cut to the shortest."""
    (first_name, first), *others = lines
    for name, sequence in lines:
        if isinstance(sequence, str):
            raise SoftgradeError(f"{name} must be a list of lines, not one string")
    if not len(first):
        raise SoftgradeError(f"{first_name} has no lines to score")
    for name, other in others:
        if len(other) != len(first):
            raise SoftgradeError(f"{first_name} has {len(first):,} lines, but {name} has {len(other):,}")


def all_scores(outputs: Sequence[str], benchmark: Benchmark, name: str = "the outputs") -> dict[str, Any]:
    """Each score that the benchmark allows, by its key in `LABELS`, with "fkgl_by_grade" and "signature".

    Args:
        outputs: one for each source.
        benchmark: the texts and scales.
        name: what a warning calls the outputs.

    >>> all_scores(["A cat."], Benchmark(sources=["A feline."], references=[["A big cat."]]))["length_mae"]
    1.0
    """
    grades, counts = benchmark.grades, benchmark.counts
    named: list[tuple[str, Sized]] = [("outputs", outputs), ("sources", benchmark.sources)]
    named += [(f"references[{index}]", stream) for index, stream in enumerate(benchmark.references)]
    check_lengths(named if grades is None else [*named, ("grades", grades)])
    sources, outputs = list(benchmark.sources), list(outputs)
    references = [list(stream) for stream in benchmark.references]
    if not benchmark.lowercase:
        _warn_of_case(name, outputs, list(chain.from_iterable(references)))

    parts = corpus_sari(sources, outputs, references, benchmark.sari)
    bleu = BLEU(lowercase=benchmark.lowercase, force=True)  # Tokenised text is usual in this field.
    scores: dict[str, Any] = {
        "sari": parts.score,
        "sari_add": parts.add,
        "sari_keep": parts.keep,
        "sari_delete": parts.delete,
        "bleu": bleu.corpus_score(outputs, references).score,
        "bleu_st": BLEU(lowercase=benchmark.lowercase, force=True).corpus_score(outputs, [sources]).score,
        "length_mae": length_mae(outputs, references),
        "fkgl": pooled_readability(outputs).fkgl,
    }
    signature = f"sari:{benchmark.sari}|{bleu.get_signature()}"
    if grades is not None:
        measured = fkgl_by_grade(outputs, grades)
        scores |= {"grade_mae": grade_mae(measured), "fkgl_by_grade": measured}
        if counts is not None:
            scores["mpmi"], scores["mpmi_unseen"] = mpmi(outputs, grades, counts)
            signature += f"|{counts.signature}"
    if benchmark.judge:
        scores |= _meaning(name, sources, outputs, benchmark.judge)
    return scores | {"signature": signature}


def _meaning(name: str, sources: Sequence[str], outputs: Sequence[str], judge: Judge) -> dict[str, float | None]:
    """A share that would say nothing is None."""
    totals = {key: values.sum(0) for key, values in meaning_statistics(sources, outputs, judge).items()}
    scores = {key: None if math.isnan(value) else value for key, value in meaning_scores(totals).items()}
    if were_chosen_by_the_judge(totals):
        warn(f"the verifier seems to have chosen {name}, so it can't score their meaning: give it the output of --raw")
        scores["intact"] = None
    return scores


def _warn_of_case(name: str, outputs: Sequence[str], references: Sequence[str]) -> None:
    """Cased BLEU counts each capital on one side as a wrong word."""
    in_outputs, in_references = _share_with_capitals(outputs), _share_with_capitals(references)
    if in_outputs is None or in_references is None:
        return
    remedy = "so BLEU comes out too low: give --lowercase (in Python, lowercase=True)"
    if in_references < _FEW_LINES and in_outputs > _MOST_LINES:
        warn(f"the references are lowercased, unlike {name}, {remedy}")
    elif in_outputs < _FEW_LINES and in_references > _MOST_LINES:
        warn(f"the references have capitals, unlike {name}, {remedy}")


def _share_with_capitals(lines: Sequence[str]) -> float | None:
    """Of the lines that have letters. Lowercased corpora often keep capitals outside A to Z, and in "-LRB-"."""
    lettered = [_BRACKET_TOKEN.sub("", line) for line in lines if re.search("[A-Za-z]", line)]
    return fmean(bool(re.search("[A-Z]", line)) for line in lettered) if lettered else None
