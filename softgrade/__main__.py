"""Rewrite English text for a chosen US school grade."""

import sys
from collections.abc import Sequence
from importlib import import_module

from softgrade import __version__
from softgrade.command_line import run
from softgrade.errors import SoftgradeError
from softgrade.process import restart_training_with_huge_pages

_COMMANDS = {
    "decode": "rewrite text for one or more grades",
    "train": "train a model",
    "evaluate": "score outputs: SARI, BLEU, MPMI and the rest",
    "grade": "measure a text's Flesch-Kincaid grade level",
    "weights": "show the words that the loss favours at each grade",
}


def main(argv: Sequence[str] | None = None) -> None:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name in _COMMANDS:
        import_module(f"softgrade.{name}").main(arguments)
    elif name in ("-h", "--help"):
        commands = "\n".join(f"  {command:10}{purpose}" for command, purpose in _COMMANDS.items())
        print(f"usage: softgrade COMMAND [--help] ...\n\n{__doc__}\n\n{commands}")
    elif name == "--version":
        print(f"softgrade {__version__}")
    else:
        raise SoftgradeError(f"there is no command {name!r}: choose from {', '.join(_COMMANDS)}")


def console_script() -> None:
    restart_training_with_huge_pages()
    run(main)


if __name__ == "__main__":
    console_script()
