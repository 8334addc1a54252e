"""A command's text: from an argument, a file or standard input."""

import argparse
import sys

from softgrade.documents.formats import format_of, parse_document, read_document
from softgrade.documents.plain import read_by_line
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError
from softgrade.text.files import decode_text, read_stream, read_text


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
