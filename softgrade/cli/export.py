"""Write a T5 model for PyTorch: its adapter in PEFT's format, or the merged model for transformers."""

from collections.abc import Sequence
from pathlib import Path

from softgrade.cli.arguments import Parser
from softgrade.cli.terminal import print_text, showing_progress
from softgrade.models.stored import open_model
from softgrade.models.t5.exporting import FORMATS, export_model
from softgrade.models.t5.text import prompt


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("softgrade export", __doc__)
    add = parser.add_argument
    add("--model", metavar="NAME|DIR", help="a T5, named as for decode (default: decode's)")
    add("--format", choices=FORMATS, required=True, help="the adapter alone, or the whole merged model")
    add("--output", type=Path, metavar="DIR", required=True, help="a new or empty folder")
    arguments = parser.parse_args(argv)
    with showing_progress() as on_progress:
        stored = open_model(arguments.model, on_progress)
        export_model(stored, arguments.format, arguments.output.expanduser().absolute(), on_progress)
    example = prompt(stored.grades[0] if stored.config["grade_token"] else None)
    print_text(f'Wrote {arguments.output}. Give the model one sentence at a time, after words such as "{example}".\n')
