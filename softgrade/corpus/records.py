"""A table's rows, or a JSON Lines file's objects, as records by column name, each with the line that it starts on."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from softgrade.corpus.pairs import Pair
from softgrade.corpus.tables import Rows, delimited_rows, workbook_sheets
from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_PAIR_FILE
from softgrade.text.files import read_text, split_lines

_ALIASES = {"complex": "source", "simple": "target", "level": "grade", "grade_level": "grade", "target_grade": "grade"}
_HEADER_WITHIN = 20  # Rows: a title or notes may stand above it.

Records = Iterator[tuple[int, dict[str, Any]]]


def read_records(path: Path, needed: Sequence[str], encoding: str | None = None) -> Records:
    """A table's header is its first row that names the `needed` columns."""
    if path.suffix.lower() == ".xlsx":
        return _under_header(_only_sheet(path, needed), path, needed)
    text = read_text(path, encoding, LARGEST_PAIR_FILE)
    if path.suffix.lower() == ".jsonl":
        return _json_records(text, path)
    top = text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]
    delimiter = next((mark for line in top for mark in "\t,;" if _is_header(line.split(mark), needed)), "\t")
    return _under_header(delimited_rows(text, delimiter, str(path)), path, needed)


def _only_sheet(path: Path, needed: Sequence[str]) -> Rows:
    sheets = workbook_sheets(path)
    names = [name for name, rows in sheets.items() if any(_is_header(row, needed) for _, row in rows[:_HEADER_WITHIN])]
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


def _is_header(row: Sequence[str], needed: Sequence[str]) -> bool:
    return set(needed) <= set(map(_column, row))


def _under_header(rows: Rows, path: Path, needed: Sequence[str]) -> Records:
    line, header = next(((line, row) for line, row in islice(rows, _HEADER_WITHIN) if _is_header(row, needed)), (0, []))
    if not header:
        raise SoftgradeError(f"{path} has no header row that names the columns {' and '.join(needed)}")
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
