"""Train the bundled T5 adapters: `t5`, or with `--size large`, `t5-large`. Run it again to resume."""

import random
import shutil
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import softgrade
from experiments.t5.bundling import save_for_bundling
from experiments.t5.mixes import MIXES, mix
from experiments.t5.pools import POOLS
from experiments.t5.stages import PoolUsedUp, Stage, Workshop, next_stage, stages_behind
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.cli.train import watching_training
from softgrade.config import PRECISIONS, flag
from softgrade.corpus.pair_files import write_pairs
from softgrade.corpus.splits import load_splits
from softgrade.corpus.starter import starter_pairs
from softgrade.errors import warn

_BUNDLED = Path(softgrade.__file__).with_name("bundled")
_SMALLER_ONLY = ("mix", "loss")
_LARGE_ONLY = ("pool", "learning_rate", "decay", "wrap_up", "keep", "afresh")
SETTINGS: dict[str, Any] = {"learning_rate": 1.2e-3, "dropout": 0.0, "validate_every": 100, "patience": 20}
# Of `t5`. Each stage starts from the one before, as that would be bundled.
STAGES: list[dict[str, Any]] = [
    {"max_steps": 500, "decay_steps": 800},
    {"max_steps": 600, "decay_steps": 600, "learning_rate": 8e-4, "seed": 1, "validate_every": 150},
]


def _parser() -> Parser:
    parser = Parser("python -m experiments.t5.recipe", __doc__)
    parser.add_argument("--open", default="data/open", metavar="DIR", help="what python -m data_prep wrote")
    parser.add_argument("--out", type=Path, default=Path("runs/t5"), metavar="DIR", help="default: %(default)s")
    parser.add_argument("--size", choices=("small", "base", "large"), default="base", help="default: %(default)s")
    parser.add_argument("--steps", type=positive, help="one stage of so many, in place of the recipe's stages")
    parser.add_argument("--precision", choices=PRECISIONS, default="float32", help="default: %(default)s")
    parser.add_argument("--install", action="store_true", help="replace the bundled adapter with the result")
    smaller = parser.add_argument_group("small and base")
    smaller.add_argument("--mix", choices=MIXES, default="ladders", help="default: %(default)s")
    smaller.add_argument("--loss", choices=("ce", "ppmi"), default="ppmi", help="default: %(default)s")
    large = parser.add_argument_group("large", "It goes on from the bundled adapter.")
    large.add_argument("--pool", choices=POOLS, default="general", help="with --steps (default: %(default)s)")
    large.add_argument("--learning-rate", type=float, default=1e-3, help="with --steps (default: %(default)s)")
    large.add_argument("--decay", action="store_true", help="with --steps: the rate falls over the stage")
    large.add_argument("--wrap-up", action="store_true", help="end an interrupted stage where it is, and train no more")
    large.add_argument("--keep", type=Path, metavar="DIR", help="copy each new adapter here, and go on from it")
    large.add_argument("--afresh", action="store_true", help="leave the bundled adapter aside")
    return parser


def _train_smaller(arguments: Namespace) -> None:
    data = arguments.out / f"{arguments.mix}-mix"
    if not (data / "valid.jsonl").exists():
        data.mkdir(parents=True, exist_ok=True)
        write_pairs(data / "train.jsonl", mix(arguments.mix, load_splits(arguments.open).train, random.Random(0)))
        write_pairs(data / "valid.jsonl", starter_pairs("valid")[4::5])
    folder = arguments.out / f"{arguments.size}-{arguments.mix}-{arguments.loss}"
    stages = [{"max_steps": arguments.steps, "decay_steps": arguments.steps}] if arguments.steps else STAGES
    common = SETTINGS | {"loss": arguments.loss, "precision": arguments.precision, "data": data}
    common["base"] = f"google/flan-t5-{arguments.size}"
    for number, stage in enumerate(stages, 1):
        init = folder / f"adapter-{number - 1}" if number > 1 else None
        config = softgrade.make_config("t5", out=folder / f"stage-{number}", init=init, **common | stage)
        with watching_training() as on_progress:
            softgrade.fit(config, on_progress=on_progress)
        save_for_bundling(config.run_folder, folder / f"adapter-{number}")
    if arguments.install:
        save_for_bundling(config.run_folder, _BUNDLED / "t5")


def _train_large(arguments: Namespace) -> None:
    bundled = _BUNDLED / "t5-large"
    start = None if arguments.afresh else bundled
    workshop = Workshop(arguments.out / "large", Path(arguments.open), start, keep=arguments.keep)

    def train(stage: Stage) -> None:
        with watching_training() as on_progress:
            workshop.train(replace(stage, precision=arguments.precision), on_progress)

    if arguments.wrap_up:
        workshop.wrap_up()
    elif steps := arguments.steps:
        decay_steps = steps if arguments.decay else 0
        train(Stage(pool=arguments.pool, steps=steps, learning_rate=arguments.learning_rate, decay_steps=decay_steps))
    else:
        try:
            while stage := next_stage(stages_behind(workshop.latest())):
                train(stage)
        except PoolUsedUp as early_end:
            warn(str(early_end))
    adapter = workshop.latest()
    print(f"{adapter} has seen {sum(stage.seen for stage in stages_behind(adapter)):,} pairs.")
    if arguments.install and adapter and adapter != bundled:
        shutil.copytree(adapter, bundled, dirs_exist_ok=True)


def main(argv: Sequence[str] | None = None) -> None:
    """Runs the recipe with these arguments."""
    parser = _parser()
    arguments = parser.parse_args(argv)
    for name in _SMALLER_ONLY if arguments.size == "large" else _LARGE_ONLY:
        if getattr(arguments, name) != parser.get_default(name):
            parser.error(f"{flag(name)} does not apply to --size {arguments.size}")
    if arguments.size == "large":
        _train_large(arguments)
    else:
        _train_smaller(arguments)


if __name__ == "__main__":
    run(main)
