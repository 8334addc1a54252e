"""Reading files up to their limits, and writing them whole or not at all."""

import codecs
import io
import os
import re
import shutil
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_DOCUMENT, LARGEST_TEXT, LARGEST_UNPACKED, LONGEST_LINE, MOST_PARAGRAPHS, MOST_WORDS

_LONG_LINE = re.compile(rf"^.{{{LONGEST_LINE + 1}}}", re.MULTILINE)
_EMBEDDED_PICTURE = re.compile(r"(?<=[(<])data:image/[\w+.-]+;base64,[A-Za-z\d+/=]+")
_LINE_OR_CELL = re.compile(r"[^\s|][^\n|\t]*")
_WIDE_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = (b"PK\x03\x04", b"%PDF-", b"{\\rtf", b"\xd0\xcf\x11\xe0")  # How zip, PDF, RTF and old Office files begin.
_DRAFT = ".{name}.{process}.draft"


def check_size(size: int, name: str, most: int = LARGEST_DOCUMENT) -> None:
    """Refuses more than `most` bytes. Here and below, `name` is what the message calls the input."""
    if size > most:
        raise SoftgradeError(f"{name} is over the limit of {most // 10**6:,} MB: split it into parts")


def check_lines(text: str, name: str) -> None:
    """Refuses a line that is too long. A picture inside it, as Google Docs puts into Markdown, doesn't count."""
    text = _EMBEDDED_PICTURE.sub("", text) if ";base64," in text else text
    if found := _LONG_LINE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise SoftgradeError(f"{name}, line {line}: it is over the limit of {LONGEST_LINE:,} characters for a line")


def count_words(text: str) -> int:
    """What lies between spaces. It stops counting just past the limit."""
    return len(text.split(maxsplit=MOST_WORDS))


def check_words(count: int, name: str) -> None:
    """Refuses a document of too many words."""
    if count > MOST_WORDS:
        raise SoftgradeError(f"{name} is over the limit of {MOST_WORDS:,} words: split it into parts")


def check_paragraphs(count: int, name: str) -> None:
    """Refuses a document of too many paragraphs. Each line of a text and each cell of a table counts as one."""
    if count > MOST_PARAGRAPHS:
        raise SoftgradeError(
            f"{name} is over the limit of {MOST_PARAGRAPHS:,} paragraphs, lines or table cells: split it into parts"
        )


def check_document(text: str, name: str) -> None:
    """Refuses plain text or Markdown that is past any limit."""
    check_size(len(text), name, LARGEST_TEXT)
    check_words(count_words(text), name)
    check_paragraphs(sum(1 for _ in _LINE_OR_CELL.finditer(text)), name)
    check_lines(text, name)


def decode_text(data: bytes, name: str, encoding: str | None = None, *, long_lines: bool = False) -> str:
    """The text, with no byte-order mark and every line end as a line feed.

    An `encoding` of None is UTF-8, for a caller that has no --encoding to suggest. `long_lines` allows lines of any
    length, for a format in which they mean nothing.

    >>> decode_text(b"Zo\\xeb\\r\\n", "names.txt", "cp1252")
    'Zoë\\n'
    """
    if data.startswith(_NOT_TEXT):
        raise SoftgradeError(f"{name} is not plain text: if it is a document, save it with the ending .docx or .pdf")
    wide = next((wide for mark, wide in _WIDE_ENCODINGS if data.startswith(mark)), None)
    try:
        if wide and not codecs.lookup(encoding or "utf-8").name.startswith(wide):
            raise SoftgradeError(f"{name} is {wide.upper()} text: {_remedy(encoding, wide)}")
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise SoftgradeError(f"--encoding {encoding} is not a text encoding") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        remedy = _remedy(encoding, "utf-16" if b"\0" in data else "cp1252 if it comes from Windows")
        raise SoftgradeError(f"{name} is not {(encoding or 'utf-8').upper()} text (line {line}): {remedy}") from None
    if "\0" in text:
        raise SoftgradeError(f"{name} has null bytes, so it is UTF-16 or not text: {_remedy(encoding, 'utf-16')}")
    text = with_line_feeds(text)
    if not long_lines:
        check_lines(text, name)
    return text


def _remedy(encoding: str | None, suggested: str) -> str:
    saving = "save it as UTF-8 (in Notepad or TextEdit, choose Save As and set the encoding)"
    return f"{saving}, or give --encoding {suggested}" if encoding else saving


def with_line_feeds(text: str) -> str:
    """Without a byte-order mark, and with the line ends of Windows and old Macs as line feeds."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_stream(stream: BinaryIO, name: str, most: int = LARGEST_DOCUMENT) -> bytes:
    """A pipe has no size to ask for, and may have no end."""
    data = io.BytesIO()
    for piece in iter(partial(stream.read, 2**20), b""):
        check_size(data.tell() + data.write(piece), name, most)
    return data.getvalue()


def read_bytes(path: str | Path, most: int = LARGEST_DOCUMENT) -> bytes:
    """A file of up to `most` bytes."""
    try:
        check_size(Path(path).stat().st_size, str(path), most)
        with Path(path).open("rb") as file:
            return read_stream(file, str(path), most)
    except OSError as error:
        raise SoftgradeError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: str | Path, encoding: str | None = None, most: int = LARGEST_DOCUMENT) -> str:
    """A file of up to `most` bytes, as `decode_text` gives it."""
    return decode_text(read_bytes(path, most), str(path), encoding)


def open_zip(data: bytes, name: str) -> zipfile.ZipFile:
    """A .docx or xlsx file. `zipfile` never unpacks more than the sizes that a file declares."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise SoftgradeError(
            f"{name} is damaged, has a password, or is of another kind: save it again as {Path(name).suffix}"
        ) from None
    check_size(sum(part.file_size for part in archive.infolist()), f"{name}, once unpacked,", LARGEST_UNPACKED)
    return archive


def read_zip(path: str | Path) -> bytes:
    """The bytes of a file that `open_zip` accepts."""
    data = read_bytes(path, LARGEST_UNPACKED)
    open_zip(data, str(path))
    return data


def split_lines(text: str) -> list[str]:
    """Only at line feeds: `str.splitlines` also breaks at form feeds, which would shift parallel files."""
    return text.removesuffix("\n").split("\n") if text else []


def read_lines(path: str | Path, encoding: str | None = None, most: int = LARGEST_DOCUMENT) -> list[str]:
    """A text file's lines, without their ends."""
    return split_lines(read_text(path, encoding, most))


def read_toml(path: str | Path) -> dict[str, Any]:
    """A TOML file's settings."""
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


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Writes all the files, with any folders that they need. If one fails, everything is put back as it was.

    Taking a file's place can fail too, as it does on Windows while Word has the file open.
    """
    path = None
    try:
        with ExitStack() as undo:
            drafts = {}
            for path, content in contents.items():
                for folder in reversed([parent for parent in path.parents if not parent.exists()]):
                    folder.mkdir()
                    undo.callback(folder.rmdir)
                drafts[path] = path.with_name(_DRAFT.format(name=path.name, process=os.getpid()))
                undo.callback(drafts[path].unlink, missing_ok=True)
                drafts[path].write_bytes(content)
            olds = []
            for path, draft in drafts.items():
                if path.exists():
                    shutil.copymode(path, draft)
                    olds.append(path.replace(draft.with_suffix(".old.draft")))
                    undo.callback(olds[-1].replace, path)
                draft.replace(path)
                undo.callback(path.unlink)
            undo.pop_all()
        for old in olds:
            old.unlink()
    except OSError as error:
        raise SoftgradeError(f"cannot write {path}: {error.strerror}") from error


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left."""
    for draft in folder.glob(_DRAFT.format(name="*", process="*")):
        draft.unlink()


def write_text(path: Path, text: str) -> None:
    """In UTF-8, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
