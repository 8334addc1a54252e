"""Pair files: TSV, CSV, JSON Lines or xlsx in, JSON Lines out."""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from softgrade.corpus.pairs import Pair
from softgrade.corpus.records import read_records
from softgrade.errors import SoftgradeError, warn
from softgrade.text.files import write_text
from softgrade.text.grades import parse_grade
from softgrade.text.readability import measured_grade

SUFFIXES = (".tsv", ".csv", ".jsonl", ".xlsx", ".txt")
_YES_OR_NO = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0", ""), False)


def read_pairs(path: Path, encoding: str = "utf-8") -> list[Pair]:
    if path.suffix.lower() not in SUFFIXES:
        raise SoftgradeError(f"{path} is not a pair file: its name must end in {', '.join(SUFFIXES)}")
    pairs, ungraded = [], 0
    for line, record in read_records(path, ("source", "target"), encoding):
        try:
            pairs.append(pair_from(record))
        except SoftgradeError as error:
            raise SoftgradeError(f"{path}, line {line}: {error}") from None
        ungraded += not _cell(record, "grade")
    if not pairs:
        raise SoftgradeError(f"{path} has no pairs")
    if ungraded:
        warn(f"{path}: {ungraded:,} of {len(pairs):,} pairs have no grade, and take their target's FKGL")
    return pairs


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    records = ({key: value for key, value in pair._asdict().items() if value} for pair in pairs)
    write_text(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))


def write_splits(folder: Path, splits: Mapping[str, Sequence[Pair]]) -> None:
    """A split with no pairs has no file."""
    folder.mkdir(parents=True, exist_ok=True)
    for split, pairs in splits.items():
        path = folder / f"{split}.jsonl"
        write_pairs(path, pairs) if pairs else path.unlink(missing_ok=True)


def _cell(record: dict[str, Any], column: str) -> str:
    value = record.get(column)
    if isinstance(value, list | dict):
        raise SoftgradeError(f"the {column} must be one value, not {json.dumps(value)[:40]}")
    return "" if value is None else unicodedata.normalize("NFC", " ".join(str(value).split()))


def pair_from(record: dict[str, Any]) -> Pair:
    source, target, grade, source_grade, document, condense = (_cell(record, column) for column in Pair._fields)
    if not source or not target:
        raise SoftgradeError(f"the {'target' if source else 'source'} is missing")
    if condense.lower() not in _YES_OR_NO:
        raise SoftgradeError(f"condense must be true or false, not {condense!r}")
    return Pair(
        source,
        target,
        parse_grade(grade) if grade else measured_grade(target),
        parse_grade(source_grade) if source_grade else None,
        document or None,
        _YES_OR_NO[condense.lower()],
    )
