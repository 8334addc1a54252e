"""Reading files up to their limits, and writing them whole or not at all."""

import io
import os
import re
import tomllib
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_DOCUMENT, LARGEST_UNPACKED, LONGEST_LINE

_LONG_LINE = re.compile(rf"^.{{{LONGEST_LINE + 1}}}", re.MULTILINE)
_DRAFT = ".{name}.{process}.draft"


def check_size(size: int, name: str, most: int = LARGEST_DOCUMENT) -> None:
    if size > most:
        raise SoftgradeError(f"{name} is over the limit of {most // 10**6:,} MB: split it into parts")


def check_lines(text: str, name: str) -> None:
    if found := _LONG_LINE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise SoftgradeError(f"{name}, line {line}: it is over the limit of {LONGEST_LINE:,} characters for a line")


def decode_text(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text, with no byte-order mark and every line end as a line feed. None is UTF-8, with no flag to change it."""
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise SoftgradeError(f"--encoding {encoding} is not a text encoding") from None
    except UnicodeError:
        flag = ", or name its --encoding" if encoding else ""
        raise SoftgradeError(f"{name} is not {encoding or 'UTF-8'} text: save it as UTF-8{flag}") from None
    if "\0" in text:
        flag = "needs an --encoding such as utf-16" if encoding else "must be saved as UTF-8"
        raise SoftgradeError(f"{name} has null bytes: it is not plain text, or it {flag}")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    check_lines(text, name)
    return text


def read_stream(stream: BinaryIO, name: str, most: int = LARGEST_DOCUMENT) -> bytes:
    """A pipe has no size to ask for, and may have no end."""
    data = io.BytesIO()
    for piece in iter(partial(stream.read, 2**20), b""):
        check_size(data.tell() + data.write(piece), name, most)
    return data.getvalue()


def read_bytes(path: str | Path, most: int = LARGEST_DOCUMENT) -> bytes:
    try:
        check_size(Path(path).stat().st_size, str(path), most)
        with Path(path).open("rb") as file:
            return read_stream(file, str(path), most)
    except OSError as error:
        raise SoftgradeError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: str | Path, encoding: str | None = None, most: int = LARGEST_DOCUMENT) -> str:
    return decode_text(read_bytes(path, most), str(path), encoding)


def read_zip(path: str | Path) -> bytes:
    """A .docx or xlsx file. `zipfile` never unpacks more than the sizes that a file declares."""
    data = read_bytes(path, LARGEST_UNPACKED)
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except zipfile.BadZipFile:
        raise SoftgradeError(
            f"{path} is damaged, has a password, or is of another kind: save it again as {Path(path).suffix}"
        ) from None
    check_size(sum(part.file_size for part in parts), f"{path}, once unpacked,", LARGEST_UNPACKED)
    return data


def split_lines(text: str) -> list[str]:
    """Only at line feeds: `str.splitlines` also breaks at form feeds, which would shift parallel files."""
    return text.removesuffix("\n").split("\n") if text else []


def read_lines(path: str | Path, encoding: str | None = None, most: int = LARGEST_DOCUMENT) -> list[str]:
    return split_lines(read_text(path, encoding, most))


def read_toml(path: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SoftgradeError(f"{path} is not valid TOML: {error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which then takes the place of `path`, so that it appears whole or not at all."""
    draft = path.with_name(_DRAFT.format(name=path.name, process=os.getpid()))
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise SoftgradeError(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left."""
    for draft in folder.glob(_DRAFT.format(name="*", process="*")):
        draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
