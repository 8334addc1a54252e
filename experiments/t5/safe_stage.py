"""The last stage of the bundled `t5`: pairs that teach what is safe. Run it again to resume."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import softgrade
from experiments.t5.pools import general_pool, safe_pool
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.cli.train import watching_training
from softgrade.corpus.pair_files import write_splits
from softgrade.corpus.starter import starter_pairs
from softgrade.models.folder import load_model, save_model
from softgrade.models.stored import BUNDLED, open_model

# The safe pairs are nearly all for grades 2 to 5. Some of the earlier ones keep the higher grades in practice.
_HIGH_GRADES, _HIGH_GRADE_SHARE = range(6, 10), 0.1


def main(argv: Sequence[str] | None = None) -> None:
    """Runs the stage with these arguments."""
    parser = Parser("python -m experiments.t5.safe_stage", __doc__)
    parser.add_argument("--init", type=Path, default=Path("runs/t5/base-ladders-ppmi/adapter-2"), metavar="DIR")
    parser.add_argument("--open", type=Path, default=Path("data/open"), metavar="DIR", help="what data_prep wrote")
    parser.add_argument("--out", type=Path, default=Path("runs/t5/safe"), metavar="DIR", help="default: %(default)s")
    parser.add_argument("--steps", type=positive, default=300, help="of 16 pairs (default: %(default)s)")
    parser.add_argument("--install", action="store_true", help="replace the bundled adapter with the result")
    arguments = parser.parse_args(argv)

    data = arguments.out / "safe-pairs"
    if not (data / "valid.jsonl").exists():
        general = general_pool(arguments.open)
        safe = safe_pool(arguments.open, general)
        high = [pair for pair in general if pair.grade in _HIGH_GRADES and not pair.condense]
        pairs = safe + random.Random(0).sample(high, round(_HIGH_GRADE_SHARE * len(safe)))
        write_splits(data, {"train": pairs, "valid": starter_pairs("valid")[4::47]})
    config = softgrade.make_config(
        "t5",
        init=arguments.init,
        data=data,
        out=arguments.out / "run",
        learning_rate=6e-4,
        warmup_steps=10,
        dropout=0.0,
        max_steps=arguments.steps,
        decay_steps=arguments.steps,
        validate_every=arguments.steps,  # The last weights are wanted: the validation pairs are of the bolder kind.
    )
    with watching_training() as on_progress:
        softgrade.fit(config, on_progress=on_progress)
    # MPMI goes on using the counts of the far larger mix that the adapter mostly learnt from.
    trained = replace(
        load_model(config.run_folder, with_base=False), word_counts=open_model(arguments.init).word_counts()
    )
    save_model(trained, BUNDLED["t5"] if arguments.install else arguments.out / "adapter", np.float16)


if __name__ == "__main__":
    run(main)
