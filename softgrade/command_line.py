"""What the commands share: one-line errors, their input, and tables."""

import argparse
import io
import logging
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from softgrade.config import PRECISIONS
from softgrade.documents.formats import format_of, parse_document, read_document
from softgrade.documents.plain import read_by_line
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError, SoftgradeWarning
from softgrade.limits import LARGEST_BEAM
from softgrade.process import keep_compiled_code
from softgrade.text.files import decode_text, read_stream, read_text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None) -> None:
        # An abbreviation that works today would break when a later flag shares it.
        super().__init__(prog, description=description, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        raise SoftgradeError(f"{message} (see {self.prog} --help)")

    def add_encoding(self) -> None:
        self.add_argument("--encoding", default="utf-8", help="the encoding of the input (default: utf-8)")

    def add_beam(self) -> None:
        self.add_argument("--beam", type=_beam, metavar="N", help="the search's width (default: the model's)")

    def add_precision(self) -> None:
        self.add_argument("--precision", choices=PRECISIONS, default="float32", help="of the model's matrix products")

    def add_text_input(self) -> None:
        self.add_argument("text", nargs="?", metavar="TEXT", help="the text; otherwise --input, or standard input")
        self.add_argument("--input", metavar="FILE", help="a plain text, Markdown or .docx file")
        self.add_encoding()


def input_document(arguments: argparse.Namespace, *, by_line: bool = False, markdown: bool = False) -> Document:
    """A file's format is told by its name. `markdown` is for TEXT and standard input."""
    if arguments.text is not None and arguments.input is not None:
        raise SoftgradeError("give either TEXT or --input, not both")
    if by_line and format_of(arguments.input or "") == "docx":
        raise SoftgradeError("--lines is for plain text, and not for a Word file")
    if by_line:
        return read_by_line(_input_text(arguments))
    if arguments.input in (None, "-"):
        return parse_document(_input_text(arguments), markdown=markdown)
    return read_document(arguments.input, arguments.encoding)


def _input_text(arguments: argparse.Namespace) -> str:
    if arguments.text not in (None, "-"):
        if not arguments.text.isascii() and arguments.text.encode(errors="ignore").decode() != arguments.text:
            raise SoftgradeError("TEXT is not in the terminal's encoding: put it in a file, and use --input")
        return decode_text(arguments.text.encode(), "TEXT")
    if arguments.input not in (None, "-"):
        return read_text(arguments.input, arguments.encoding)
    return decode_text(read_stream(sys.stdin.buffer, "standard input"), "standard input", arguments.encoding)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def _beam(text: str) -> int:
    if positive(text) > LARGEST_BEAM:
        raise argparse.ArgumentTypeError(f"must be from 1 to {LARGEST_BEAM}, not {text}")
    return int(text)


def print_text(text: str) -> None:
    """In a terminal, control characters are spelt out, since it would obey them. A pipe gets the text as it is."""
    shown = _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text) if sys.stdout.isatty() else text
    print(shown, end="", flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain and never cut to the terminal's width. The first column is set left, the others right."""
    cells = [header, *([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for label, *values in cells:
        print_text("  ".join([label.ljust(first), *map(str.rjust, values, widths)]).rstrip() + "\n")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Shown only in a terminal. Yields a function of how many are done, and of how many."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
        bar = progress.add_task(description, total=None)
        yield lambda done, total: progress.update(bar, completed=done, total=total)


def tell(kind: str, message: object) -> None:
    """One line on standard error, with nothing in it that a terminal would obey."""
    line = " ".join(str(message).split())
    print(f"{kind}: {''.join(c if c.isprintable() else repr(c)[1:-1] for c in line)}", file=sys.stderr)


def run(main: Callable[[], None]) -> None:
    """Runs a command. A user's mistake becomes one line and exit status 2."""

    def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
        tell("warning", message)

    keep_compiled_code()
    logging.getLogger("absl").setLevel(logging.CRITICAL)  # Orbax logs advice for us, and errors that it raises too.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As input is. The locale's encoding may lack the text's letters.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", SoftgradeWarning)
            warnings.showwarning = show_warning
            main()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again at exit.
        sys.exit(141)
    except SoftgradeError as error:
        tell("error", error)
        sys.exit(2)
    except OSError as error:
        tell("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
