"""Fits an adapter's risk to the validation labels, and writes the calibrated adapter.

python -m experiments.verifier.calibrate runs/verifier/STAGE --output softgrade/bundled/verifier
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from experiments.verifier.examples import FAULT
from experiments.verifier.human_text import OPEN_PAIRS, human_sentences
from experiments.verifier.recipe import validation_examples
from softgrade.models.deberta.adapter import load_adapter, save_adapter
from softgrade.verification.learned import load_learned_verifier

_RIDGE = 1.0  # The signals rise and fall together. This keeps their weights from cancelling each other.
_NEWTON_STEPS = 25


def fit_calibration(signals: Sequence[Mapping[str, float]], faulty: Sequence[bool]) -> dict[str, float]:
    """Each signal's weight in a logistic regression for `faulty`, by Newton's method.

    >>> calibration = fit_calibration([{"constant": 1.0}] * 4000, [True, False, False, False] * 1000)
    >>> round(1 / (1 + 2.718 ** -calibration["constant"]), 2)
    0.25
    """
    names = list(signals[0])
    features = np.array([[row[name] for name in names] for row in signals])
    weights = np.zeros(len(names))
    for _ in range(_NEWTON_STEPS):
        risks = 1 / (1 + np.exp(-features @ weights))
        gradient = features.T @ (risks - np.array(faulty)) + _RIDGE * weights
        hessian = (features.T * risks * (1 - risks)) @ features + _RIDGE * np.eye(len(names))
        weights -= np.linalg.solve(hessian, gradient)
    return {name: round(float(weight), 4) for name, weight in zip(names, weights, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("adapter", type=Path, help="an adapter's folder")
    parser.add_argument("--output", type=Path, required=True, help="the folder for the calibrated adapter")
    parser.add_argument("--open", type=Path, default=OPEN_PAIRS, help="the open corpora's pair files")
    arguments = parser.parse_args()

    examples = validation_examples(human_sentences(arguments.open))
    verifier = load_learned_verifier(folder=arguments.adapter)
    signals = verifier.signals([(example.source, example.rewrite) for example in examples])
    calibration = fit_calibration(signals, [example.level == FAULT for example in examples])
    save_adapter(replace(load_adapter(arguments.adapter), calibration=calibration), arguments.output)
    print(calibration)


if __name__ == "__main__":
    main()
