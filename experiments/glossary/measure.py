"""Print the share of hard words that have a glossary entry, and write a shuffled sheet of entries to label.

    python -m experiments.glossary.measure RECORDS.jsonl ... --sheet sheet.jsonl

Each file is one document's records, from `softgrade decode --format jsonl`. Each of its grades is one version.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from softgrade.leveling.difficulty import hard_words
from softgrade.leveling.glossary import Entry, Use, glossary, uses
from softgrade.text.files import read_lines
from softgrade.text.word_roots import dictionary_forms


class Version(NamedTuple):
    """The sentences of one document at one grade."""

    grade: int
    texts: list[str]


def versions_in(path: Path) -> list[Version]:
    """The chosen outputs in a file of records, by grade."""
    texts = defaultdict(list)
    for record in map(json.loads, filter(str.strip, read_lines(path))):
        if record["rank"] == 1:
            texts[record["grade"]].append(record["output"])
    return [Version(grade, texts[grade]) for grade in sorted(texts)]


def entries_with_uses(version: Version) -> Iterator[tuple[Entry, list[Use]]]:
    """Each entry with every place that has its word, whether or not that place decided the sense."""
    found = list(uses(version.texts))
    for entry in glossary(version.texts, version.grade):
        forms = {use.words for use in found if use.sense and use.sense.term == entry.term}
        yield entry, [use for use in found if use.words in forms]


def words_without_entries(version: Version) -> list[str]:
    """The version's hard words that no entry explains, alone or as part of a term."""
    explained = {word for _, found in entries_with_uses(version) for use in found for word in use.words}
    lemmas = {lemma for word in explained for lemma in dictionary_forms(word)}
    return [word for word in hard_words(version.texts, version.grade) if lemmas.isdisjoint(dictionary_forms(word))]


def coverage(versions: Iterable[Version]) -> dict[int, tuple[int, int]]:
    """By grade: how many hard words have an entry, and how many there are. A word counts once in each version."""
    hard: Counter[int] = Counter()
    missed: Counter[int] = Counter()
    for version in versions:
        hard[version.grade] += len(hard_words(version.texts, version.grade))
        missed[version.grade] += len(words_without_entries(version))
    return {grade: (hard[grade] - missed[grade], hard[grade]) for grade in sorted(hard)}


def sheet(versions: Iterable[Version], size: int, seed: int) -> list[dict[str, object]]:
    """A random sample of entries, each with the sentence where its word first stands and the one before that."""
    rows: dict[tuple[Entry, str], dict[str, object]] = {}
    for version in versions:
        for entry, found in entries_with_uses(version):
            index = found[0].text_index
            rows[entry, version.texts[index]] = {
                "term": entry.term,
                "definition": entry.definition,
                "before": version.texts[index - 1] if index else "",
                "sentence": version.texts[index],
                "right_sense": None,
            }
    return random.Random(seed).sample(list(rows.values()), min(size, len(rows)))


def report(versions: Sequence[Version]) -> str:
    """Coverage for each grade, and for all together."""
    by_grade = coverage(versions)
    rows = {f"grade {grade}": counts for grade, counts in by_grade.items()}
    rows["all"] = (sum(covered for covered, _ in by_grade.values()), sum(hard for _, hard in by_grade.values()))
    return "\n".join(
        f"{name}: {covered} of {hard} hard words have an entry ({covered / max(hard, 1):.1%})"
        for name, (covered, hard) in rows.items()
    )


def main(argv: Sequence[str] | None = None) -> None:
    """Runs the command."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", nargs="+", type=Path)
    parser.add_argument("--sheet", type=Path, default=Path("runs/glossary-sheet.jsonl"))
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args(argv)

    versions = [version for path in arguments.records for version in versions_in(path)]
    print(report(versions))
    rows = sheet(versions, arguments.size, arguments.seed)
    arguments.sheet.parent.mkdir(parents=True, exist_ok=True)
    arguments.sheet.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")
    print(f"{len(rows)} entries to label are in {arguments.sheet}")


if __name__ == "__main__":
    main()
