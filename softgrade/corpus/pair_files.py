"""Pair files: TSV, CSV, JSON Lines or xlsx in, JSON Lines out."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from softgrade.corpus.pairs import Pair
from softgrade.corpus.tables import Rows, delimited_rows, workbook_sheets
from softgrade.errors import SoftgradeError, warn
from softgrade.text.files import read_text, split_lines, write_text
from softgrade.text.grades import parse_grade
from softgrade.text.readability import measured_grade

SUFFIXES = (".tsv", ".csv", ".jsonl", ".xlsx", ".txt")
_ALIASES = {"complex": "source", "simple": "target", "level": "grade", "grade_level": "grade", "target_grade": "grade"}
_YES_OR_NO = dict.fromkeys(("true", "yes", "1"), True) | dict.fromkeys(("false", "no", "0", ""), False)
_HEADER_WITHIN = 20  # Rows: a title or notes may stand above it.

Records = Iterator[tuple[int, dict[str, Any]]]


def read_pairs(path: Path, encoding: str = "utf-8") -> list[Pair]:
    pairs, ungraded = [], 0
    for line, record in _records(path, encoding):
        try:
            pairs.append(_pair(record))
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


def _records(path: Path, encoding: str) -> Records:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise SoftgradeError(f"{path} is not a pair file: its name must end in {', '.join(SUFFIXES)}")
    if suffix == ".xlsx":
        return _under_header(_sheet_of_pairs(path), path)
    text = read_text(path, encoding)
    if suffix == ".jsonl":
        return _json_records(text, path)
    top = text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    delimiter = next((mark for line in top for mark in "\t,;" if _is_header(line.split(mark))), "\t")
    return _under_header(delimited_rows(text, delimiter, str(path)), path)


def _sheet_of_pairs(path: Path) -> Rows:
    sheets = workbook_sheets(path)
    names = [name for name, rows in sheets.items() if any(_is_header(row) for _, row in rows[:_HEADER_WITHIN])]
    if len(names) > 1:
        raise SoftgradeError(f"{path} has pairs on several sheets ({', '.join(names)}): save each as its own file")
    return iter(sheets[names[0]] if names else [])


def _column(heading: str) -> str:
    name = re.sub(r"[\s-]+", "_", heading.strip().strip('"').strip().lower())
    return _ALIASES.get(name, name)


def _columns(headings: Iterable[str], where: str) -> list[str]:
    columns = [_column(heading) for heading in headings]
    for name in Pair._fields:
        if columns.count(name) > 1:
            raise SoftgradeError(f"{where}: more than one column gives the {name}")
    return columns


def _is_header(row: Sequence[str]) -> bool:
    return {"source", "target"} <= set(map(_column, row))


def _under_header(rows: Rows, path: Path) -> Records:
    line, header = next(((line, row) for line, row in islice(rows, _HEADER_WITHIN) if _is_header(row)), (0, []))
    if not header:
        raise SoftgradeError(f"{path} has no header row that names the columns source and target")
    columns = _columns(header, f"{path}, line {line}")
    for line, row in rows:
        if any(cell.strip() for cell in row[len(columns) :]):
            raise SoftgradeError(f"{path}, line {line}: {len(row)} cells, but the header has {len(columns)}")
        if any(cell.strip() for cell in row) and row != header:
            yield line, dict(zip(columns, row, strict=False))


def _json_records(text: str, path: Path) -> Records:
    for line, row in enumerate(split_lines(text), 1):
        if not row.strip():
            continue
        try:
            record = json.loads(row)
        except json.JSONDecodeError as error:
            raise SoftgradeError(f"{path}, line {line}: not JSON ({error.msg}, column {error.colno})") from None
        if not isinstance(record, dict):
            raise SoftgradeError(f"{path}, line {line}: each line must be one JSON object")
        yield line, dict(zip(_columns(record, f"{path}, line {line}"), record.values(), strict=True))


def _cell(record: dict[str, Any], column: str) -> str:
    value = record.get(column)
    if isinstance(value, list | dict):
        raise SoftgradeError(f"the {column} must be one value, not {json.dumps(value)[:40]}")
    return "" if value is None else unicodedata.normalize("NFC", " ".join(str(value).split()))


def _pair(record: dict[str, Any]) -> Pair:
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
