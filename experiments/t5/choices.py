"""Compare choices of design on flan-t5-small, before a large model is trained with one of them.

Each variant trains on the same pairs of the starter corpus, and is scored by its perplexity on the same others.
"""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import softgrade
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.corpus.pair_files import write_splits
from softgrade.corpus.pairs import Pair
from softgrade.corpus.starter import ladders
from softgrade.text.files import read_lines

_BATCH = 12
_VALIDATION_PAIRS = 280


class Variant(NamedTuple):
    """Settings of `train`, and whether the model also reads the sentence before its source."""

    settings: dict[str, Any]
    context: bool = False


VARIANTS = {
    "plain": Variant({}),
    "rank-8": Variant({"lora_rank": 8}),
    "context": Variant({}, context=True),
}


def pairs_of(split: str, *, context: bool) -> Iterator[Pair]:
    """The starter corpus's pairs. With `context`, each source is followed by the sentence before it, if it has one."""
    for _, document in groupby(ladders(split), lambda ladder: ladder.document):
        before = ""
        for ladder in document:
            source = f"{ladder.original} Context: {before}" if context and before else ladder.original
            yield from (pair._replace(source=source) for pair in ladder.pairs())
            before = ladder.original


def perplexity(variant: Variant, steps: int, folder: Path) -> float:
    """Trains the variant in `folder`, and gives its perplexity on the validation pairs."""
    sizes = {"train": steps * _BATCH, "valid": _VALIDATION_PAIRS}
    splits = {
        split: random.Random(0).sample(list(pairs_of(split, context=variant.context)), size)
        for split, size in sizes.items()
    }
    write_splits(folder / "pairs", splits)
    schedule: dict[str, float] = {"max_steps": steps, "decay_steps": steps, "validate_every": steps, "warmup_steps": 5}
    schedule["learning_rate"] = 3e-3
    settings = {"base": "google/flan-t5-small", "batch_size": _BATCH, "dropout": 0.0, "max_length": 256}
    settings |= schedule | variant.settings
    softgrade.fit(softgrade.make_config("t5", data=folder / "pairs", out=folder / "run", **settings))
    return float(json.loads(read_lines(folder / "run" / "metrics.jsonl")[-1])["valid_perplexity"])


def main(argv: Sequence[str] | None = None) -> None:
    """Runs the comparison with these arguments."""
    parser = Parser("python -m experiments.t5.choices", __doc__)
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS), help="default: all")
    parser.add_argument("--steps", type=positive, default=60, metavar="N", help="default: %(default)s")
    parser.add_argument("--out", type=Path, default=Path("runs/t5/choices"), metavar="DIR", help="default: %(default)s")
    arguments = parser.parse_args(argv)
    found = {name: perplexity(VARIANTS[name], arguments.steps, arguments.out / name) for name in arguments.only}
    print_table(["variant", "perplexity"], [[name, f"{value:.3f}"] for name, value in found.items()])


if __name__ == "__main__":
    run(main)
