"""Train the bundled BiLSTM. Run it again to resume; `--install` puts the result into the package."""

import random
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import softgrade
from experiments.bilstm.mixes import Ingredients, broad_mix, graded_mix, syntax_mix
from softgrade.cli.arguments import Parser
from softgrade.cli.running import run
from softgrade.cli.train import watching_training
from softgrade.corpus.pair_files import write_pairs
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import load_splits
from softgrade.models.folder import load_model, save_model
from softgrade.models.stored import BUNDLED


class Stage(NamedTuple):
    name: str
    mix: Callable[[Ingredients, random.Random], list[Pair]]
    settings: dict[str, Any]


SHARED: dict[str, Any] = {
    "loss": "ppmi",
    "vocabulary_size": 5000,
    "max_length": 94,
    "dropout": 0.1,
    "validate_every": 300,
}
_GOING_ON = {"learning_rate": 2e-3, "warmup_steps": 30}
STAGES = [
    Stage("broad", broad_mix, {"max_steps": 2700}),
    Stage("syntax", syntax_mix, _GOING_ON | {"max_steps": 2100, "seed": 1}),
    # The validation pairs keep their writer's grades, so they can't choose among this stage's steps: the last is kept.
    Stage(
        "graded", graded_mix, _GOING_ON | {"max_steps": 2700, "validate_every": 2700, "decay_steps": 2800, "seed": 2}
    ),
]


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.bilstm.recipe", __doc__)
    parser.add_argument("--open", default="data/open", metavar="DIR", help="what python -m data_prep wrote")
    parser.add_argument("--out", type=Path, default=Path("runs/bilstm"), metavar="DIR", help="default: %(default)s")
    parser.add_argument("--install", action="store_true", help="replace the bundled model, in float16")
    arguments = parser.parse_args(argv)

    @cache
    def ingredients() -> Ingredients:
        print("Mixing the training pairs, which takes some minutes for each stage.", file=sys.stderr)
        return Ingredients(load_splits(arguments.open))

    previous = None
    for seed, stage in enumerate(STAGES):
        data, out = arguments.out / f"{stage.name}-mix", arguments.out / stage.name
        if not (data / "valid.jsonl").exists():
            pairs = stage.mix(ingredients(), random.Random(seed))
            data.mkdir(parents=True, exist_ok=True)
            write_pairs(data / "train.jsonl", pairs)
            write_pairs(data / "valid.jsonl", ingredients().valid)
        config = softgrade.make_config(**(SHARED | stage.settings), data=data, out=out, init=previous)
        with watching_training() as on_progress:
            softgrade.fit(config, on_progress=on_progress)
        previous = out
    if arguments.install:
        save_model(load_model(previous), BUNDLED["bilstm"], np.float16)


if __name__ == "__main__":
    run(main)
