"""Each trial runs in a process of its own, and the systems take turns, so that a busy spell hits them all."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib import import_module
from statistics import median
from time import perf_counter
from typing import Any

from experiments.speed.workload import Reading
from softgrade.cli.process import HUGE_PAGES
from softgrade.cli.running import run
from softgrade.errors import SoftgradeError

Trial = Sequence[Any]  # A function of this package as "module.name", and its arguments.
Readings = Mapping[str, list[float]]


def in_a_process(arguments: Sequence[str], cache: str, **variables: str) -> tuple[str, Reading]:
    """What Python prints with these arguments, and the whole process's seconds and peak gigabytes."""
    environment = os.environ | variables | {"JAX_COMPILATION_CACHE_DIR": cache}
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = perf_counter()
        process = subprocess.Popen([sys.executable, *arguments], stdout=out, stderr=errors, env=environment)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        reading = {"seconds": perf_counter() - started, "memory": usage.ru_maxrss * 1024 / 1e9}
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SoftgradeError(f"python {' '.join(arguments)} failed: {errors.read()[-2000:]}")
        return out.read(), reading


def in_turns(trials: Mapping[str, Trial], rounds: int) -> dict[str, Readings]:
    """Compiled code is kept between rounds, so only the first round's "compile" is a whole compilation.

    Every system gets the larger pages that `softgrade train` asks for.
    """
    found: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in trials}
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(rounds):
            for name, trial in trials.items():
                printed, whole = in_a_process(["-m", __name__, json.dumps(trial)], cache, **HUGE_PAGES)
                for measure, value in (whole | json.loads(printed.splitlines()[-1])).items():
                    found[name][measure].append(value)
    return dict(found)


def spread(values: Sequence[float], digits: int = 0) -> str:
    """The median, and the range."""
    return "{:,.{d}f} ({:,.{d}f}–{:,.{d}f})".format(median(values), min(values), max(values), d=digits)


def _run_trial() -> None:
    name, *arguments = json.loads(sys.argv[1])
    module, function = name.split(".")
    print(json.dumps(getattr(import_module(f"experiments.speed.{module}"), function)(*arguments)))


if __name__ == "__main__":
    run(_run_trial)
