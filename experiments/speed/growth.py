"""Time and memory at one size of input and at ten times that, as whole processes."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from experiments.speed.trials import in_a_process
from softgrade.corpus.pair_files import write_pairs
from softgrade.corpus.starter import starter_pairs


def _write_lines(path: Path, count: int) -> None:
    """Texts of grades 2–9. No two are alike, since nothing is searched twice."""
    pairs = islice(cycle(starter_pairs("train")), count)
    path.write_text("".join(f"{pair.target} It was day {n}.\n" for n, pair in enumerate(pairs)), encoding="utf-8")


def _write_pairs(path: Path, count: int) -> None:
    """Line by line, since on Linux a child's peak memory is never less than its parent's."""
    write_pairs(path, starter_pairs("train"))
    lines = path.read_bytes().splitlines(keepends=True)
    with path.open("wb") as file:
        file.writelines(islice(cycle(lines), count))


def _rows(unit: str, size: int, write: Callable[[Path, int], None], command: Sequence[str]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as cache:
        path = Path(cache, "input.jsonl" if unit == "pairs" else "input.txt")
        for count in (size // 10, size, 10 * size):  # The first compiles.
            write(path, count)
            _, reading = in_a_process(["-m", "softgrade", *command, str(path)], cache)
            if count >= size:
                yield [f"{command[0]}, {count:,} {unit}", f"{reading['seconds']:.0f}", f"{reading['memory']:.2f}"]


def growth_rows() -> Iterator[list[str]]:
    yield from _rows("pairs", 100_000, _write_pairs, ["weights", "--data"])
    decode = ["decode", "--model", "bilstm", "--raw", "--lines", "--grades", "6", "--beam", "1", "--input"]
    yield from _rows("lines", 10_000, _write_lines, decode)
