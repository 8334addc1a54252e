"""An adapter as it is shipped: in float16, and without the words that the mix made up to teach placeholders."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from experiments.variation import UNSPELLABLE
from softgrade.lexical.counts import WordCounts
from softgrade.models.folder import load_model, save_model


def spellable_counts(counts: WordCounts) -> WordCounts:
    """The counts of the real words."""
    return WordCounts(
        {
            grade: {word: count for word, count in counted.items() if not UNSPELLABLE.intersection(word)}
            for grade, counted in counts.by_grade.items()
        },
        counts.sides,
    )


def save_for_bundling(run_folder: Path, folder: Path) -> None:
    """Writes the run's best adapter to `folder`."""
    trained = load_model(run_folder, with_base=False)
    save_model(replace(trained, word_counts=spellable_counts(trained.word_counts)), folder, np.float16)
