"""Time softgrade beside its peers, on whichever device JAX and PyTorch find. Run it on a quiet machine."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from experiments.speed import waits
from experiments.speed.accelerator import accelerator
from experiments.speed.growth import growth_rows
from experiments.speed.trials import Readings, Trial, in_turns, spread
from experiments.speed.workload import SIZES, training_operations
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.errors import SoftgradeError, warn

_STEPS = {"paper": 2, "small": 20}  # In each round on a CPU.
_PEERS = {"marian": "pymarian", "pytorch": "torch", "peft": "peft"}


def _compare(title: str, trials: Mapping[str, Trial], rounds: int, digits: int = 0) -> dict[str, Readings]:
    """The first system is the one that the others are set against."""
    missing = [
        name for name, (function, *_) in trials.items() if not find_spec(_PEERS.get(function.split(".")[0], "jax"))
    ]
    if missing:
        warn(f'{", ".join(missing)} left out: pip install ".[benchmark]"')
    found = in_turns({name: trial for name, trial in trials.items() if name not in missing}, rounds)
    ours = median(next(iter(found.values()))["rate"])
    rows = [
        [
            name,
            spread(readings["rate"], digits),
            f"{ours / median(readings['rate']):.2f}",
            f"{readings['compile'][0]:.0f}" if "compile" in readings else "",
            f"{max(readings['memory']):.1f}",
            f"{median(readings['length']):.1f}" if "length" in readings else "",
        ]
        for name, readings in found.items()
    ]
    print_table([title, "a second", "softgrade ÷ this", "compiling, s", "peak GB", "output tokens"], rows)
    print(flush=True)
    return found


def _pytorch_trains_in_bfloat16() -> bool:
    """Its fused LSTM fails on a processor with no bfloat16 instructions."""
    try:
        in_turns({"trial": ["pytorch.train", "small", 1, "bfloat16", 2]}, 1)
    except SoftgradeError as error:
        warn(f"PyTorch in bfloat16 left out: {str(error).splitlines()[-1]}")
        return False
    return True


def training(rounds: int) -> None:
    has_bfloat16 = _pytorch_trains_in_bfloat16()
    peak = max(in_turns({"peak": ["ours.peak"]}, rounds)["peak"]["rate"])
    for size, steps in _STEPS.items():
        steps *= 1 if peak < 10**12 else 30
        trials: dict[str, Trial] = {
            "softgrade": ["ours.train", size, steps],
            "PyTorch": ["pytorch.train", size, steps],
            "Marian": ["marian.train", size, max(steps // 4, 1)],
            "softgrade, bfloat16": ["ours.train", size, steps, "bfloat16"],
        }
        if has_bfloat16:
            trials["PyTorch, bfloat16"] = ["pytorch.train", size, steps, "bfloat16"]
        rate = median(_compare(f"training {size}: target words", trials, rounds)["softgrade"]["rate"])
        print(f"softgrade reaches {rate * training_operations(SIZES[size]) / peak:.0%} of {peak / 1e9:,.0f} GFLOP/s.\n")


def decoding(rounds: int) -> None:
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            if find_spec("pymarian"):
                in_turns({"Marian": ["marian.write_model", size, folder]}, 1)
            trials: dict[str, Trial] = {
                "softgrade": ["ours.decode", size],
                "Marian": ["marian.decode", size, folder],
                "softgrade, bfloat16": ["ours.decode", size, "bfloat16"],
            }
            _compare(f"decoding {size}: sentences", trials, rounds, digits=1)


def t5(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        in_turns({"both": ["t5.prepare", folder]}, 1)
        for beam in (1, 4):
            trials: dict[str, Trial] = {
                "softgrade": ["t5.ours", beam],
                "transformers, float32": ["t5.transformers", folder, beam],
            }
            _compare(f"decoding t5 with a beam of {beam}: sentences", trials, rounds, digits=2)


def lora(rounds: int) -> None:
    trials: dict[str, Trial] = {}
    for precision in ("float32", "bfloat16"):
        trials[f"softgrade, {precision}"] = ["lora.ours", precision]
        trials[f"PEFT, {precision}"] = ["peft.train", precision]
    _compare("training an adapter on flan-t5-base: pairs", trials, rounds, digits=2)


def weights(rounds: int) -> None:
    found = in_turns({"step": ["ours.weighting_cost", "small", 40], "table": ["waits.weight_table"]}, rounds)
    print(f"A weighted step over a plain one: {spread(found['step']['ratio'], 3)}")
    print(f"The weight table from a million pairs, seconds: {spread(found['table']['table'], 1)}\n", flush=True)


def commands(rounds: int, earlier: Path | None = None) -> None:
    rows = list(waits.commands(rounds, earlier))
    print_table(["whole process", "first run, s", "later runs, s", "first run, GB", "later runs, GB"], rows)


def chapter(rounds: int) -> None:
    """Once, whatever the rounds: it is long."""
    print_table(["whole process", "seconds", "for 1,000 words", "peak GB"], list(waits.chapter()))


def bootstrap(rounds: int) -> None:
    found = in_turns({"both": ["bootstrap.thousand_resamples"]}, rounds)["both"]
    print(f"A thousand paired resamples of a thousand sentences, seconds: {spread(found['bootstrap'], 1)}\n")


def growth(rounds: int) -> None:
    """Once, whatever the rounds: it is long."""
    print_table(["whole process", "seconds", "peak GB"], growth_rows())


PARTS: dict[str, Callable[[int], None]] = {
    part.__name__: part
    for part in (training, decoding, t5, lora, weights, commands, chapter, bootstrap, growth, accelerator)
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.speed", __doc__)
    usual = [part for part in PARTS if part != "accelerator"]
    parser.add_argument("--only", nargs="+", choices=PARTS, default=usual, help="default: all but accelerator")
    parser.add_argument("--rounds", type=positive, default=3, metavar="N", help="default: %(default)s")
    parser.add_argument("--earlier", type=Path, metavar="DIR", help="a checkout of another version, for `commands`")
    arguments = parser.parse_args(argv)
    parts = PARTS | {"commands": partial(commands, earlier=arguments.earlier)}
    for part in arguments.only:
        parts[part](arguments.rounds)


if __name__ == "__main__":
    run(main)
