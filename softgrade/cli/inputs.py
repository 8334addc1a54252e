"""A command's text: from an argument, a file or standard input."""

import argparse
import sys
from pathlib import Path

from softgrade.documents.formats import READERS, is_text_file, parse_document, read_document
from softgrade.documents.plain import read_by_line
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_DOCUMENT, LARGEST_TEXT
from softgrade.text.files import decode_text, read_stream, read_text

_LONGEST_NAME = 250  # Bytes. Asking the system about a longer one is an error.


def input_document(arguments: argparse.Namespace, *, by_line: bool = False, markdown: bool = False) -> Document:
    """The document that TEXT, --input or standard input gives.

    Args:
        arguments: those that `Parser.add_text_input` adds. A file's format is told by its name.
        by_line: whether each line is one segment.
        markdown: whether TEXT or standard input is Markdown.
    """
    if arguments.text is not None and arguments.input is not None:
        raise SoftgradeError("give either TEXT or --input, not both")
    is_file = arguments.input not in (None, "-")
    if by_line and is_file and not is_text_file(arguments.input):
        raise SoftgradeError(f"--lines is for plain text, and not for a {Path(arguments.input).suffix} file")
    if by_line:
        return read_by_line(_input_text(arguments, LARGEST_DOCUMENT))
    if is_file:
        return read_document(arguments.input, arguments.encoding)
    return parse_document(_input_text(arguments, LARGEST_TEXT), markdown=markdown)


def _input_text(arguments: argparse.Namespace, most: int) -> str:
    if arguments.text not in (None, "-"):
        if not arguments.text.isascii() and arguments.text.encode(errors="ignore").decode() != arguments.text:
            raise SoftgradeError("TEXT is not in the terminal's encoding: put it in a file, and use --input")
        _refuse_file_name(arguments.text)
        return decode_text(arguments.text.encode(), "TEXT")
    if arguments.input not in (None, "-"):
        return read_text(arguments.input, arguments.encoding, most)
    return decode_text(read_stream(sys.stdin.buffer, "standard input", most), "standard input", arguments.encoding)


def _refuse_file_name(text: str) -> None:
    """Measuring or rewriting a file's name is never what was meant, even if the name is mistyped."""
    if len(text.encode()) > _LONGEST_NAME or "\n" in text:
        return
    name = f'"{text}"' if " " in text else text
    if Path(text).is_file():
        raise SoftgradeError(f"{text} is a file: to read what is in it, use --input {name}")
    if " " not in text and "://" not in text and Path(text).suffix.lower() in READERS:
        raise SoftgradeError(f"{text} looks like a file's name, but there is no such file: give one with --input")
