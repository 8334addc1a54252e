"""All of the paper's metrics for one system's outputs."""

from collections.abc import Sequence, Sized
from statistics import fmean
from typing import Any

from sacrebleu import BLEU

from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import WordCounts
from softgrade.metrics.grade_fit import fkgl_by_grade, grade_mae, mpmi
from softgrade.metrics.sari import VARIANTS, corpus_sari
from softgrade.text.readability import pooled_readability


def length_mae(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    return fmean(
        abs(len(output.split()) - len(reference.split()))
        for stream in references
        for output, reference in zip(outputs, stream, strict=True)
    )


def check_lengths(lines: Sequence[tuple[str, Sized]]) -> None:
    """sacreBLEU would silently cut them all to the shortest."""
    (first_name, first), *others = lines
    for name, sequence in lines:
        if isinstance(sequence, str):
            raise SoftgradeError(f"{name} must be a list of lines, not one string")
    if not len(first):
        raise SoftgradeError(f"{first_name} has no lines to score")
    for name, other in others:
        if len(other) != len(first):
            raise SoftgradeError(f"{first_name} has {len(first):,} lines, but {name} has {len(other):,}")


def all_scores(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    sari: str = "easse",
    lowercase: bool = False,
    grades: Sequence[int] | None = None,
    counts: WordCounts | None = None,
) -> dict[str, Any]:
    if sari not in VARIANTS:
        raise SoftgradeError(f"sari must be one of {', '.join(VARIANTS)}, not {sari!r}")
    if not len(references):
        raise SoftgradeError("references must hold at least one list of lines")
    if counts is not None and grades is None:
        raise SoftgradeError("MPMI needs each line's grade as well as the training data")
    streams = [(f"references[{index}]", stream) for index, stream in enumerate(references)]
    check_lengths(
        [("outputs", outputs), ("sources", sources), *streams, *([] if grades is None else [("grades", grades)])]
    )
    sources, outputs, references = list(sources), list(outputs), [list(stream) for stream in references]

    parts = corpus_sari(sources, outputs, references, sari)
    bleu = BLEU(lowercase=lowercase, force=True)  # Tokenised text is usual in this field.
    scores: dict[str, Any] = {
        "sari": parts.score,
        "sari_add": parts.add,
        "sari_keep": parts.keep,
        "sari_delete": parts.delete,
        "bleu": bleu.corpus_score(outputs, references).score,
        "bleu_st": BLEU(lowercase=lowercase, force=True).corpus_score(outputs, [sources]).score,
        "length_mae": length_mae(outputs, references),
        "fkgl": pooled_readability(outputs).fkgl,
    }
    if grades is not None:
        measured = fkgl_by_grade(outputs, grades)
        scores |= {"grade_mae": grade_mae(measured), "fkgl_by_grade": measured}
        if counts is not None:
            scores["mpmi"], scores["mpmi_unseen"] = mpmi(outputs, grades, counts)
    return scores | {"signature": f"sari:{sari}|{bleu.get_signature()}"}
