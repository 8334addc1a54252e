"""Rewrite text for one or more school grades. With no text, in a terminal, it asks for sentences."""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from softgrade.command_line import Parser, input_text, positive, progress_bar, run, tell
from softgrade.documents.plain import read_by_line, read_prose
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError, warn
from softgrade.leveling.records import Rewrite
from softgrade.leveling.report import as_jsonl, as_text, warning_lines
from softgrade.text.files import write_text
from softgrade.text.grades import parse_grades

_USUAL_GRADES = range(2, 9)


def _parser() -> Parser:
    parser = Parser("softgrade decode", __doc__)
    parser.add_text_input()
    parser.add_argument("--grades", help="such as 4, 3,5,7 or 2-8 (default: those of 2-8 that the model knows)")
    parser.add_argument(
        "--model", metavar="DIR|bilstm|t5", help="a run folder, a model folder, or a bundled model (default: bilstm)"
    )
    parser.add_argument("--beam", type=positive, metavar="N", help="the search's width (default: the model's)")
    parser.add_argument("--nbest", type=positive, default=1, metavar="N", help="outputs for each sentence and grade")
    parser.add_argument("--lines", action="store_true", help="each line is one segment, blank lines too")
    parser.add_argument("--raw", action="store_true", help="the paper's plain beam search, with no checks or selection")
    parser.add_argument("--condense", action="store_true", help="a shorter style, which leaves details out (t5)")
    parser.add_precision()
    parser.add_argument("--format", choices=("text", "jsonl"), default="text", help="default: text")
    parser.add_argument("--output", type=Path, metavar="PATH", help="a file; for text at several grades, a folder")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    asked = None if arguments.grades is None else parse_grades(arguments.grades)
    interactive = arguments.text is None and arguments.input is None and not arguments.output and sys.stdin.isatty()
    text = "" if interactive else input_text(arguments)
    if not interactive and not arguments.lines and not text.strip():
        raise SoftgradeError("there is no text to rewrite: give TEXT, --input FILE or standard input")
    if arguments.text and len(text) < 200 and len(text.split()) == 1 and Path(text).is_file():
        raise SoftgradeError(f"{text} is a file: to rewrite what is in it, use --input {text}")
    from softgrade.leveling.simplifier import known_grades, rewrite, search_settings
    from softgrade.models.folder import load_model

    trained = load_model(arguments.model, arguments.precision)
    grades = known_grades(
        trained, asked or [grade for grade in trained.grades if grade in _USUAL_GRADES] or trained.grades
    )
    options = {name: getattr(arguments, name) for name in ("beam", "nbest", "raw", "condense")}
    search_settings(trained, **options)  # Refuses bad ones before any prompt.
    destinations = _destinations(arguments, grades)

    def answer(text: str) -> None:
        document = read_by_line(text) if arguments.lines else read_prose(text)
        with progress_bar("rewriting") as on_progress:
            records = rewrite(trained, document.segments, grades, on_progress=on_progress, **options)
        _write(arguments, document, records, destinations)

    _converse(answer) if interactive else answer(text)


def _converse(answer: Callable[[str], None]) -> None:
    with suppress(ImportError):
        import_module("readline")  # It gives `input` line editing and history.
    print("Type a sentence and press Enter. Ctrl-D ends.", file=sys.stderr)
    with suppress(EOFError):
        while True:
            if not sys.stdout.isatty():
                print("> ", end="", file=sys.stderr, flush=True)
            if text := input("> " if sys.stdout.isatty() else "").strip():
                answer(text)
    print(file=sys.stderr)


def _destinations(arguments: argparse.Namespace, grades: Sequence[int]) -> dict[Path, Sequence[int]]:
    """Each file to write, with its grades. Checked first, so that a long job is not lost at its end."""
    output: Path | None = arguments.output
    if output is None:
        return {}
    several = arguments.format == "text" and len(grades) > 1
    if several and output.exists() and not output.is_dir():
        raise SoftgradeError(f"--output {output} is a file, but text at several grades needs a folder")
    files: dict[Path, Sequence[int]] = {output: grades}
    if arguments.format == "text" and (several or output.is_dir()):
        files = {output / f"grade-{grade}.txt": [grade] for grade in grades}
    for path in files:
        if path.exists() and not path.is_file():
            raise SoftgradeError(f"--output {path} is not a plain file")
        if path.exists() and arguments.input not in (None, "-") and path.samefile(arguments.input):
            raise SoftgradeError(f"--output would overwrite the input, {arguments.input}")
        path.parent.mkdir(parents=True, exist_ok=True)
    return files


def _write(
    arguments: argparse.Namespace,
    document: Document,
    records: Sequence[Rewrite],
    destinations: dict[Path, Sequence[int]],
) -> None:
    def formatted(records: Sequence[Rewrite], *, measured: bool = False) -> str:
        return as_jsonl(records) if arguments.format == "jsonl" else as_text(document, records, measured=measured)

    for path, grades in destinations.items():
        verb = "replaced" if path.exists() else "wrote"
        write_text(path.resolve(), formatted([record for record in records if record.grade in grades]))
        tell(verb, path)
    if not destinations:
        print(formatted(records, measured=sys.stdout.isatty()), end="", flush=True)
    if arguments.format == "text":
        for line in warning_lines(records, "line" if arguments.lines else "sentence"):
            warn(line)


if __name__ == "__main__":
    run(main)
