"""What a user waits for: whole commands, and the weight table."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from experiments.speed.texts import next_text
from experiments.speed.trials import in_a_process, spread
from experiments.speed.workload import TARGET_LENGTH, Reading, seconds
from softgrade.corpus.starter import ladders

Row = list[str]

_PAGE, _CHAPTER = 300, 20_000  # Words.


def weight_table() -> Reading:
    """From the ids of a million pairs, both sides counted, over 50,000 words that follow Zipf's law."""
    from softgrade.lexical.counts import count_ids
    from softgrade.lexical.table import weight_table

    words, rng = np.arange(50_000).astype(object), np.random.default_rng(0)
    ids = words[rng.zipf(1.2, (2_000_000, TARGET_LENGTH + 4)) % len(words)].tolist()
    graded = list(zip(ids, rng.integers(2, 13, len(ids)).tolist(), strict=True))
    return {"table": seconds(lambda: weight_table(count_ids(graded, len(words))).block_until_ready())}


def _run(command: Sequence[str], cache: str, checkout: Path | None) -> Reading:
    """`checkout` is another version of softgrade, whose code is run in place of this one's."""
    if checkout is None:
        return in_a_process(["-m", *command], cache)[1]
    return in_a_process(["-P", "-m", *command], cache, PYTHONPATH=str(checkout))[1]


def _texts(words: int, count: int) -> list[str]:
    """Different texts of at least so many words: the starter corpus's documents, at their highest grade."""
    found = chain(ladders("test"), ladders("valid"), ladders("train"))
    sentences = (ladder.rewrites[max(ladder.rewrites)] for ladder in found)
    return [next_text(sentences, words) for _ in range(count)]


def commands(rounds: int, earlier: Path | None = None) -> Iterator[Row]:
    """Whole processes, each with another text. The first run of each has no compiled code.

    `earlier` is a checkout of another version, which takes turns with this one.
    """
    decode = ["softgrade.decode", "--grades", "3,5,7"]
    jobs = {
        "decode --help": (["softgrade.decode", "--help"], 1),
        "grade": (["softgrade.grade"], 300),
        "one sentence at three grades": (decode, 1),
        "300 words at three grades": (decode, 300),
    }
    with tempfile.TemporaryDirectory() as caches:
        for name, (command, words) in jobs.items():
            versions = _versions(command, earlier, has_model=command is decode)
            readings: dict[str, list[Reading]] = {version: [] for version in versions}
            for text in _texts(words, rounds + 1):
                for version, (arguments, checkout) in versions.items():
                    readings[version].append(_run([*arguments, text], f"{caches}/{name}{version}", checkout))
            yield from (_row(name + version, found) for version, found in readings.items())


def _versions(command: list[str], earlier: Path | None, *, has_model: bool) -> dict[str, tuple[list[str], Path | None]]:
    """Each one's arguments and checkout, by the ending of its row's name. Every release has the model `t5`."""
    smaller = [*command, "--model", "t5"] if has_model else command
    versions: dict[str, tuple[list[str], Path | None]] = {"": (command, None)}
    if has_model:
        versions[", t5"] = (smaller, None)
    if earlier:
        versions[", earlier"] = (smaller, earlier)
    return versions


def chapter() -> Iterator[Row]:
    """A page and then a chapter, as whole processes with the default model, at one grade."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "text.txt")
        for words in (_PAGE, _CHAPTER):
            path.write_text(_texts(words, 1)[0], encoding="utf-8")
            reading = _run(["softgrade.decode", "--grades", "7", "--input", str(path)], folder, None)
            per_thousand = 1000 * reading["seconds"] / words
            yield [f"{words:,} words", f"{reading['seconds']:.0f}", f"{per_thousand:.1f}", f"{reading['memory']:.2f}"]


def _row(name: str, readings: Sequence[Reading]) -> Row:
    first, *later = readings
    times, memory = [reading["seconds"] for reading in later], max(reading["memory"] for reading in later)
    return [name, f"{first['seconds']:.2f}", spread(times, 2), f"{first['memory']:.2f}", f"{memory:.2f}"]
