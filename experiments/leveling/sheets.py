"""Blind labelling: a shuffled sheet that names no system, and the labels that come back, kept by hash."""

import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from experiments.reading import fingerprint
from softgrade.errors import SoftgradeError
from softgrade.text.files import read_lines, write_text

LABELS = Path(__file__).with_name("labels.tsv")
FAULT = 2  # The rubric's level for a rewrite that must be corrected. Below it, a rewrite is intact.


def read_labels(path: Path = LABELS) -> dict[str, int]:
    """The level of each labelled rewrite, by its `fingerprint`."""
    rows = (line.split("\t") for line in read_lines(path)[1:]) if path.exists() else ()
    return {row[0]: int(row[1]) for row in rows}


def write_sheet(path: Path, pairs: Iterable[tuple[str, str]]) -> int:
    """Writes the distinct rewrites in the form that the rubric describes, and gives their number."""
    by_source = defaultdict(list)
    for source, rewrite in sorted(set(pairs)):
        by_source[source].append(rewrite)
    rng, blocks = random.Random(0), []
    for number, source in enumerate(rng.sample(list(by_source), len(by_source)), 1):
        rewrites = rng.sample(by_source[source], len(by_source[source]))
        lines = [f"{number}.{place} {rewrite}" for place, rewrite in enumerate(rewrites, 1)]
        blocks.append("\n".join([f"SRC {source}", *lines, ""]))
    write_text(path, "\n".join(blocks))
    return sum(map(len, by_source.values()))


def take_answers(sheet: Path, answers: Path, path: Path = LABELS) -> int:
    """Adds a sheet's labels to those that are kept, and gives their number. A rewrite keeps its first label."""
    keys, source = {}, ""
    for name, _, text in (line.partition(" ") for line in read_lines(sheet) if line):
        if name == "SRC":
            source = text
        else:
            keys[name] = fingerprint(source, text)
    given = {fields[0]: fields[1:3] for line in read_lines(answers) if (fields := line.split())}
    if missing := keys.keys() - given.keys():
        raise SoftgradeError(f"{answers} has no label for {len(missing)} rewrites, such as {min(missing)}")
    known = read_labels(path)
    lines = read_lines(path) if path.exists() else ["fingerprint\tlevel\tkind"]
    lines += ["\t".join([key, *given[name]]) for name, key in keys.items() if key not in known]
    write_text(path, "".join(line + "\n" for line in lines))
    return len(keys)
