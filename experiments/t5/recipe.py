"""Train the bundled T5 adapter, or a variant. Run it again to resume; `--install` puts the result into the package."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import softgrade
from experiments.t5.mixes import MIXES, mix
from experiments.variation import UNSPELLABLE
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.corpus.pair_files import write_pairs
from softgrade.corpus.splits import load_splits
from softgrade.corpus.starter import starter_pairs
from softgrade.lexical.counts import WordCounts

SETTINGS: dict[str, Any] = {"learning_rate": 1.2e-3, "dropout": 0.0, "validate_every": 100, "patience": 20}
# Each stage starts from the one before, as that would be bundled.
STAGES: list[dict[str, Any]] = [
    {"max_steps": 500, "decay_steps": 800},
    {"max_steps": 600, "decay_steps": 600, "learning_rate": 8e-4, "seed": 1, "validate_every": 150},
]


def save_for_bundling(run_folder: Path, folder: Path) -> None:
    """In float16, and without the words that the mix made up to teach placeholders."""
    from softgrade.models.folder import load_model, save_model

    trained = load_model(run_folder)
    counts = {
        grade: {word: count for word, count in counted.items() if not UNSPELLABLE.intersection(word)}
        for grade, counted in trained.word_counts.by_grade.items()
    }
    save_model(replace(trained, word_counts=WordCounts(counts)), folder, np.float16)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.t5.recipe", __doc__)
    parser.add_argument("--open", default="data/open", metavar="DIR", help="what python -m data_prep wrote")
    parser.add_argument("--out", type=Path, default=Path("runs/t5"), metavar="DIR", help="default: %(default)s")
    parser.add_argument("--mix", choices=MIXES, default="ladders", help="default: %(default)s")
    parser.add_argument("--size", choices=("small", "base"), default="base", help="default: %(default)s")
    parser.add_argument("--loss", choices=("ce", "ppmi"), default="ppmi", help="default: %(default)s")
    parser.add_argument("--steps", type=positive, help="one stage of so many, in place of the bundled adapter's two")
    parser.add_argument("--install", action="store_true", help="replace the bundled adapter")
    arguments = parser.parse_args(argv)
    from softgrade.models.folder import BUNDLED

    data = arguments.out / f"{arguments.mix}-mix"
    if not (data / "valid.jsonl").exists():
        data.mkdir(parents=True, exist_ok=True)
        write_pairs(data / "train.jsonl", mix(arguments.mix, load_splits(arguments.open).train, random.Random(0)))
        write_pairs(data / "valid.jsonl", starter_pairs("valid")[4::5])
    folder = arguments.out / f"{arguments.size}-{arguments.mix}-{arguments.loss}"
    stages = [{"max_steps": arguments.steps, "decay_steps": arguments.steps}] if arguments.steps else STAGES
    common = SETTINGS | {"base": f"google/flan-t5-{arguments.size}", "loss": arguments.loss, "data": data}
    for number, stage in enumerate(stages, 1):
        init = folder / f"adapter-{number - 1}" if number > 1 else None
        config = softgrade.make_config("t5", out=folder / f"stage-{number}", init=init, **common | stage)
        softgrade.fit(config)
        save_for_bundling(config.run_folder, folder / f"adapter-{number}")
    if arguments.install:
        save_for_bundling(config.run_folder, BUNDLED["t5"])


if __name__ == "__main__":
    run(main)
