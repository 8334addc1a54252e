"""One check of a GPU or TPU: train, resume, decode, and time a step beside PyTorch with cuDNN.

Each part has a process of its own and a time limit. One that passes its limit dumps every thread's stack and is
ended, and the others still run. `python -m experiments.speed.accelerator --tiny` tries the check itself on a CPU.
"""

import faulthandler
import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import Any

from experiments.speed.workload import Reading, seconds
from softgrade.cli.arguments import Parser
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table, tell
from softgrade.corpus.pair_files import write_pairs
from softgrade.corpus.starter import ladders, starter_pairs
from softgrade.errors import SoftgradeError, warn
from softgrade.progress import Progress

_SECONDS_IN_ALL = 460
_SECONDS_FOR_A_PART = 120
_TINY = {"tokens": "words", "vocabulary_size": 400, "embedding_size": 8, "hidden_size": 8, "attention_size": 8}


def accelerator(rounds: int = 1, tiny: bool = False) -> None:
    """Prints what each part measured. It runs once, whatever the rounds."""
    size, steps, batches = ("small", 1, (2,)) if tiny else ("paper", 20, (64, 512))
    with tempfile.TemporaryDirectory() as folder:
        parts: dict[str, list[Any]] = {
            "train": ["accelerator.train", folder, 2 * steps, tiny],
            "resume": ["accelerator.train", folder, 4 * steps, tiny],
            "decode": ["accelerator.decode", folder, tiny],
        }
        for batch in batches:
            parts[f"softgrade, {size}, batch {batch}"] = ["ours.train", size, steps, "float32", batch]
            if find_spec("torch"):
                parts[f"PyTorch, {size}, batch {batch}"] = ["pytorch.train", size, steps, "float32", batch]
        if not find_spec("torch"):
            warn('PyTorch left out: pip install ".[benchmark]"')
        deadline = perf_counter() + _SECONDS_IN_ALL
        readings = {}
        for name, part in parts.items():
            tell("running", name)
            readings[name] = _within(min(_SECONDS_FOR_A_PART, deadline - perf_counter()), part, folder)
    names = {"rate": "target words a second", "compile": "compiling, s"}
    rows = [
        [f"{part}: {names.get(measure, measure)}", f"{value:,.1f}"]
        for part, reading in readings.items()
        for measure, value in (reading or {}).items()
    ]
    print_table(["accelerator", ""], rows)
    if failed := [name for name, reading in readings.items() if reading is None]:
        raise SoftgradeError(f"these parts failed or ran out of time, as shown above: {'; '.join(failed)}")


def train(folder: str, steps: int, tiny: bool) -> Reading:
    """The default training, as far as this step."""
    import softgrade

    started = perf_counter()
    reached: dict[int, float] = {}

    def watch(progress: Progress) -> None:
        reached.setdefault(progress.done, perf_counter() - started)
        if progress.message:
            tell(f"{perf_counter() - started:.0f} s", progress.message)

    settings: dict[str, Any] = {}
    if tiny:
        data = Path(folder, "pairs.jsonl")
        write_pairs(data, starter_pairs("valid")[:80])
        settings = _TINY | {"data": data}
    softgrade.fit(
        softgrade.make_config("small", out=Path(folder, "run"), max_steps=steps, **settings), on_progress=watch
    )
    start = min(reached)
    return {"began at step": start, "first step, s": reached[start + 1], "last step, s": reached[steps]}


def decode(folder: str, tiny: bool) -> Reading:
    """Plain beam search with the model just trained, twice, of which the first compiles."""
    import softgrade

    model = softgrade.load(Path(folder, "run"), engine="jax")
    sentences = [ladder.original for ladder in ladders("valid")[: 2 if tiny else 64]]
    # The grades differ, so that the second call has the same shapes but cannot reuse an answer.
    first, second = (seconds(partial(model.rewrite, sentences, grade, raw=True)) for grade in model.grades[:2])
    return {"first call, s": first, "sentences a second": len(sentences) / second}


def _within(limit: float, part: list[Any], folder: str) -> Reading | None:
    """The part's reading, or None if it failed or stalled. What it says on standard error is passed on."""
    if limit < 1:
        return None
    # The parts share a cache that starts empty, as on a newcomer's machine.
    environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": str(Path(folder, "compiled"))}
    command = [sys.executable, "-m", "experiments.speed.accelerator", "--part", json.dumps([limit, *part])]
    result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    return None if result.returncode else json.loads(result.stdout.splitlines()[-1])


def _main() -> None:
    parser = Parser("python -m experiments.speed.accelerator", __doc__)
    parser.add_argument("--tiny", action="store_true", help="small networks and a few steps")
    parser.add_argument("--part", metavar="JSON", help='run one part here: [seconds, "module.function", arguments...]')
    arguments = parser.parse_args()
    if not arguments.part:
        accelerator(tiny=arguments.tiny)
        return
    limit, name, *given = json.loads(arguments.part)
    faulthandler.dump_traceback_later(limit, exit=True)  # It works even while native code holds the interpreter.
    module, function = name.split(".")
    print(json.dumps(getattr(import_module(f"experiments.speed.{module}"), function)(*given)))


if __name__ == "__main__":
    run(_main)
