"""What a user waits for: whole commands, and the weight table."""

import tempfile
from collections.abc import Iterator, Sequence

import numpy as np

from experiments.speed.trials import in_a_process, spread
from experiments.speed.workload import TARGET_LENGTH, Reading, seconds
from softgrade.corpus.starter import ladders

Row = list[str]


def weight_table() -> Reading:
    """From the ids of a million pairs, both sides counted, over 50,000 words that follow Zipf's law."""
    from softgrade.lexical.counts import count_ids
    from softgrade.lexical.table import weight_table

    words, rng = np.arange(50_000).astype(object), np.random.default_rng(0)
    ids = words[rng.zipf(1.2, (2_000_000, TARGET_LENGTH + 4)) % len(words)].tolist()
    graded = list(zip(ids, rng.integers(2, 13, len(ids)).tolist(), strict=True))
    return {"table": seconds(lambda: weight_table(count_ids(graded, len(words))).block_until_ready())}


def _run(command: Sequence[str], cache: str) -> Reading:
    return in_a_process(["-m", *command], cache)[1]


def _row(name: str, readings: Sequence[Reading]) -> Row:
    first, *later = readings
    times, memory = [reading["seconds"] for reading in later], max(reading["memory"] for reading in later)
    return [name, f"{first['seconds']:.2f}", spread(times, 2), f"{first['memory']:.2f}", f"{memory:.2f}"]


def commands(rounds: int) -> Iterator[Row]:
    """Each command starts with no compiled code, and each of its runs has another sentence."""
    decode = ["softgrade.decode", "--grades", "2-8"]
    named = {
        "decode --help": ["softgrade.decode", "--help"],
        "grade": ["softgrade.grade"],
        "decode, grades 2–8": decode,
        "the same, --model t5": [*decode, "--model", "t5"],
    }
    texts = [ladder.original for ladder in ladders("valid")[: rounds + 1]]
    for name, command in named.items():
        with tempfile.TemporaryDirectory() as cache:
            yield _row(name, [_run([*command, text], cache) for text in texts])


def documents(rounds: int) -> Iterator[Row]:
    """Each run has another text of just over 300 words."""
    originals, texts = (ladder.original for ladder in ladders("valid")), [""] * (rounds + 1)
    for number in range(len(texts)):
        while len(texts[number].split()) < 300:
            texts[number] += next(originals) + " "
    for model in ("bilstm", "t5"):
        with tempfile.TemporaryDirectory() as cache:
            command = ["softgrade.decode", "--grades", "3,5,7", "--model", model]
            yield _row(f"300 words at three grades, {model}", [_run([*command, text], cache) for text in texts])
