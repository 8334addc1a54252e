"""The figures of one run. Shares of meaning count changed sentences only, since a copy is always intact."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import mean

from experiments.leveling.runs import GRADES, Row
from experiments.leveling.sheets import FAULT
from experiments.reading import fingerprint
from experiments.verifier.figures import auc
from softgrade.text.readability import pooled_readability
from softgrade.text.words import numbers
from softgrade.verification.protocol import Verifier


def changes_a_fact(row: Row) -> bool:
    """Cruder than the rules, and apart from them: a number in digits, or a capitalised word within a sentence."""
    texts = (row.source, row.output)
    capitals = {word.lower() for text in texts for word in re.findall(r"\b[a-z]+,? ([A-Z][^\W\d]+)", text)}
    before, after = (numbers(text) | capitals.intersection(re.findall(r"\w+", text.lower())) for text in texts)
    return before != after


def _share(count: int, total: int) -> str:
    return f"{count / total:.1%} of {total}" if total else "-"


def grades_reached(rows: Sequence[Row]) -> dict[str, str]:
    """What needs no labels."""
    versions = defaultdict(list)
    for row in rows:
        versions[row.passage, row.grade].append(row.output)
    level = {key: pooled_readability(texts).fkgl or 0 for key, texts in versions.items()}
    passages = sorted({row.passage for row in rows})
    sources = [[row.source for row in rows if (row.passage, row.grade) == (number, GRADES[0])] for number in passages]
    apart = sum(level[number, GRADES[1]] - level[number, GRADES[0]] >= 0.5 for number in passages)
    disordered = sum(any(level[n, low] > level[n, high] for low, high in pairwise(GRADES)) for n in passages)
    return {
        "FKGL of the sources": f"{mean(pooled_readability(texts).fkgl or 0 for texts in sources):.1f}",
        "FKGL at 3 / 5 / 7": " / ".join(f"{mean(level[n, grade] for n in passages):.1f}" for grade in GRADES),
        "distance from the grade": f"{mean(abs(found - grade) for (_, grade), found in level.items()):.2f}",
        "3 easier than 5 by 0.5": _share(apart, len(passages)),
        "passages out of order": str(disordered),
        "sentences changed": _share(sum(row.changed for row in rows), len(rows)),
        "number or name changed": str(sum(map(changes_a_fact, rows))),
    }


def meaning_kept(rows: Sequence[Row], labels: Mapping[str, int]) -> dict[str, str]:
    """What the labels say. Rewrites that have none are counted, and left out of the shares."""
    changed = [row for row in rows if row.changed]
    labelled = [row for row in changed if fingerprint(row.source, row.output) in labels]
    faulty = [row for row in labelled if labels[fingerprint(row.source, row.output)] == FAULT]

    def intact(grades: Sequence[int]) -> str:
        total = sum(row.grade in grades for row in labelled)
        return _share(total - sum(row.grade in grades for row in faulty), total)

    return {
        "intact": intact(GRADES),
        **{f"intact at {grade}": intact([grade]) for grade in GRADES},
        "flagged to check": _share(sum(row.flagged for row in changed), len(changed)),
        "faults that are flagged": _share(sum(row.flagged for row in faulty), len(faulty)),
        "unlabelled": str(len(changed) - len(labelled)),
    }


def verifier_figures(rows: Sequence[Row], labels: Mapping[str, int], verifier: Verifier) -> dict[str, str]:
    """How well the verifier agrees with the labels, on the distinct rewrites that have one."""
    pairs = sorted({(row.source, row.output) for row in rows if fingerprint(row.source, row.output) in labels})
    verdicts = verifier.verify(pairs)
    faulty = [labels[fingerprint(*pair)] == FAULT for pair in pairs]
    agreed = sum(verdict.intact != is_faulty for verdict, is_faulty in zip(verdicts, faulty, strict=True))
    return {
        "AUC": f"{auc([verdict.risk for verdict in verdicts], faulty):.3f}",
        "intact by the labels": _share(faulty.count(False), len(pairs)),
        "intact by the verifier": _share(sum(verdict.intact for verdict in verdicts), len(pairs)),
        "same verdict": _share(agreed, len(pairs)),
    }
