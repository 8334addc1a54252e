"""TSV, CSV and xlsx files as numbered rows of text."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from softgrade.errors import SoftgradeError
from softgrade.text.files import read_zip

Rows = Iterator[tuple[int, list[str]]]

_TSV_CELL = r'(?:"(?:[^"\t]|"")*+"|[^"\t\n]*+)'
_WELL_QUOTED_TSV = re.compile(rf"{_TSV_CELL}(?:[\t\n]{_TSV_CELL})*+")
_QUOTED_CELL = re.compile(r'"((?:[^"\t]|"")*+)"')


def _is_quoted_tsv(text: str) -> bool:
    """Spreadsheets quote a TSV's cells as in CSV; in a typed file a quotation mark is just text."""
    if not _WELL_QUOTED_TSV.fullmatch(text):
        return False
    return text.startswith('"') or all(re.search(r'[",;\n]', cell) for cell in _QUOTED_CELL.findall(text))


def delimited_rows(text: str, delimiter: str, name: str) -> Rows:
    """Each row, with the line that it starts on."""
    literal = delimiter == "\t" and not _is_quoted_tsv(text)
    reader = csv.reader(
        (line[0] for line in re.finditer(r".*\n|.+", text)),  # A StringIO would take four bytes a character.
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise SoftgradeError(f"{name}, line {line}: {error}; check the row's quotation marks") from None


def workbook_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    data = read_zip(path)
    import openpyxl  # Slow to import, and seldom needed.

    sheets = {}
    try:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some writers record a size that leaves rows out.
            rows = (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
            sheets[sheet.title] = list(enumerate(rows, 1))
        book.close()
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, OSError) as error:
        raise SoftgradeError(f"cannot read {path} as an xlsx workbook: {error}") from None
    return sheets
