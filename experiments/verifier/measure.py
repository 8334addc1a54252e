"""Prints a verifier's figures on labelled rewrites that it was not trained on.

python -m experiments.verifier.measure [--adapter DIR] [--labels FILE]
"""

import argparse
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from experiments.verifier.examples import FAULT, MINOR, Example, read_examples
from experiments.verifier.figures import auc, auc_interval, intact_among_safest
from experiments.verifier.human_text import OPEN_PAIRS, human_sentences
from experiments.verifier.recipe import held_out_large_examples, validation_examples
from softgrade.verification.learned import BUNDLED, load_learned_verifier
from softgrade.verification.protocol import Fault, Verdict

_RISK_BANDS = (0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.8, 1)


def report(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> Iterator[str]:
    """The figures, a line each."""
    risks = np.array([verdict.risk for verdict in verdicts])
    levels = np.array([example.level for example in examples])
    kinds = np.array([example.kind or "" for example in examples])
    faulty = levels == FAULT

    low, high = auc_interval(risks, faulty, [example.source for example in examples])
    yield f"{len(examples)} rewrites, {faulty.mean():.0%} of them faulty"
    yield f"AUC {auc(risks, faulty):.3f} ({low:.3f}–{high:.3f})"
    yield f"AUC without minor faults {auc(risks[levels != MINOR], faulty[levels != MINOR]):.3f}"
    for kind in sorted(set(kinds[faulty])):
        chosen = ~faulty | (kinds == kind)
        yield f"AUC for the {np.sum(faulty & chosen)} faults of kind {kind} {auc(risks[chosen], faulty[chosen]):.3f}"
    for name, share in (("third", 1 / 3), ("half", 1 / 2)):
        yield f"intact among the safest {name} {intact_among_safest(risks, faulty, share):.1%}"
    for least, most in pairwise(_RISK_BANDS):
        band = (least < risks) & (risks <= most)
        if band.any():
            yield f"risk {least}–{most}: {band.sum()} rewrites, {faulty[band].mean():.0%} faulty"
    found = [
        is_labelled_place(example, verdict.faults[0])
        for example, verdict in zip(examples, verdicts, strict=True)
        if example.level == FAULT and verdict.faults
    ]
    yield f"the first place overlaps a labelled one in {np.mean(found):.0%} of the {len(found)} faults with places"


def is_labelled_place(example: Example, fault: Fault) -> bool:
    """Whether `fault` overlaps one of the example's wrong or lost phrases."""
    sides = ((example.rewrite, example.wrong, fault.output), (example.source, example.lost, fault.source))
    for text, phrases, span in sides:
        if span is None:
            continue
        start, end = span
        # The phrase overlaps the span if it lies within the span widened by one less than its length.
        if any(phrase in text[max(start - len(phrase) + 1, 0) : end + len(phrase) - 1] for phrase in phrases):
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--adapter", type=Path, default=BUNDLED, help="an adapter's folder; default: the bundled one")
    parser.add_argument("--labels", type=Path, help="a file like those in data/; default: the validation labels")
    parser.add_argument("--open", type=Path, default=OPEN_PAIRS, help="the open corpora's pair files")
    arguments = parser.parse_args()

    sentences = human_sentences(arguments.open)
    if arguments.labels:
        sets = {arguments.labels.name: read_examples(arguments.labels, sentences)}
    else:
        sets = {"Validation": validation_examples(sentences), "Large generator": held_out_large_examples(sentences)}
    verifier = load_learned_verifier(folder=arguments.adapter)
    for name, examples in sets.items():
        verdicts = verifier.verify([(example.source, example.rewrite) for example in examples])
        print(name, *report(examples, verdicts), sep="\n  ")


if __name__ == "__main__":
    main()
