"""Rewrite English text for a chosen US school grade."""

import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from softgrade import __version__
from softgrade.cli.process import restart_training_with_huge_pages
from softgrade.cli.running import run
from softgrade.errors import SoftgradeError

_COMMANDS = {
    "serve": "open the page for teachers: level, review, correct and print",
    "level": "write three easier versions of a file, beside it",
    "decode": "rewrite text for one or more grades",
    "check": "judge whether rewrites keep their sources' meaning",
    "models": "list, download and remove the models",
    "train": "train a model",
    "evaluate": "score outputs: SARI, BLEU, MPMI and the rest",
    "export": "write a T5 model for PEFT or transformers",
    "grade": "measure a text's Flesch-Kincaid grade level",
    "weights": "show the words that the loss favours at each grade",
}


def main(argv: Sequence[str] | None = None) -> None:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in _COMMANDS:
        import_module(f"softgrade.cli.{name}").main(arguments)
    elif name in ("-h", "--help"):
        commands = "\n".join(f"  {command:10}{purpose}" for command, purpose in _COMMANDS.items())
        print(f"usage: softgrade COMMAND [--help] ...\n       softgrade FILE\n\n{__doc__}\n\n{commands}")
    elif name == "--version":
        print(f"softgrade {__version__}")
    elif Path(name).is_file():
        main(["level", name, *arguments])
    else:
        raise SoftgradeError(f"there is no command or file {name!r}: choose from {', '.join(_COMMANDS)}")


def run_command(*name: str) -> None:
    """The process's entry: `softgrade NAME ...` or, given the name, `python -m softgrade.NAME ...`."""
    restart_training_with_huge_pages()
    run(lambda: main([*name, *sys.argv[1:]]))
