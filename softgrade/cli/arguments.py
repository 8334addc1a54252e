"""The parser that the commands share, and the flags that several of them have."""

import argparse
from typing import NoReturn

from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_BEAM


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

    def add_text_input(self) -> None:
        self.add_argument("text", nargs="?", metavar="TEXT", help="the text; otherwise --input, or standard input")
        self.add_argument("--input", metavar="FILE", help="a plain text, Markdown, Word, HTML or PDF file")
        self.add_encoding()


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def _beam(text: str) -> int:
    if positive(text) > LARGEST_BEAM:
        raise argparse.ArgumentTypeError(f"must be from 1 to {LARGEST_BEAM}, not {text}")
    return int(text)
