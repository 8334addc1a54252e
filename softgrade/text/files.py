"""Reading and writing text files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from softgrade.errors import SoftgradeError


def decode_text(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """The text, with no byte-order mark and every line end as a line feed."""
    try:
        text = data.decode(encoding)
    except LookupError:
        raise SoftgradeError(f"--encoding {encoding} is not a text encoding") from None
    except UnicodeError:
        raise SoftgradeError(f"{name} is not {encoding} text: save it as UTF-8, or name its --encoding") from None
    if "\0" in text:
        raise SoftgradeError(f"{name} has null bytes: it is not plain text, or it needs an --encoding such as utf-16")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise SoftgradeError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    return decode_text(read_bytes(path), str(path), encoding)


def split_lines(text: str) -> list[str]:
    """Only at line feeds: `str.splitlines` also breaks at form feeds, which would shift parallel files."""
    return text.removesuffix("\n").split("\n") if text else []


def read_lines(path: str | Path, encoding: str = "utf-8") -> list[str]:
    return split_lines(read_text(path, encoding))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which then takes the place of `path`, so that it appears whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
