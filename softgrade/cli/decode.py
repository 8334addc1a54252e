"""Rewrite text for one or more school grades. With no text, in a terminal, it asks for sentences."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from softgrade.cli.arguments import Parser, positive
from softgrade.cli.inputs import input_document
from softgrade.cli.terminal import print_text, progress_bar, tell
from softgrade.config import default_model
from softgrade.documents.formats import FOR_ONE_GRADE, SUFFIXES, format_of, parse_document
from softgrade.documents.plain import read_by_line
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError, warn
from softgrade.leveling.destinations import destinations
from softgrade.leveling.records import Rewrite
from softgrade.text.files import read_text
from softgrade.text.grades import format_grades, parse_grades
from softgrade.text.terms import Terms

if TYPE_CHECKING:
    from softgrade.leveling.leveled import Leveled

_USUAL_GRADES = range(2, 9)
_BETTER_MODEL = "the default model is small and changes little; --model t5 writes far better (a 990 MB download, once)"


def _parser() -> Parser:
    parser = Parser("softgrade decode", __doc__)
    parser.add_text_input()
    add = parser.add_argument
    add("--grades", help="such as 4, 3,5,7 or 2-8 (default: those of 2-8 that the model knows)")
    add(
        "--model",
        metavar="DIR|bilstm|t5",
        help="a run folder, or a bundled model (default: SOFTGRADE_MODEL, or bilstm)",
    )
    for name, what in (("keep", "must stay"), ("avoid", "should not appear")):
        add(f"--{name}", action="append", default=[], metavar="A,B", help=f"words and phrases that {what}")
        add(f"--{name}-file", action="append", default=[], type=Path, metavar="FILE", help="the same, from a file")
    add("--keep-quotes", action="store_true", help="leave quotations as they are")
    add("--condense", action="store_true", help="a shorter style, which leaves details out (t5)")
    add("--format", choices=SUFFIXES, help="default: that of --output's name, or else the input's")
    add("--output", type=Path, metavar="PATH", help="a file; for text, md or docx at several grades, a folder")
    add("--lines", action="store_true", help="each line is one segment, blank lines too")
    add("--raw", action="store_true", help="the paper's plain beam search, with no checks or selection")
    parser.add_beam()
    add("--nbest", type=positive, default=1, metavar="N", help="outputs for each sentence and grade")
    parser.add_precision()
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    asked = None if arguments.grades is None else parse_grades(arguments.grades)
    interactive = arguments.text is None and arguments.input is None and not arguments.output and sys.stdin.isatty()
    document = parse_document("") if interactive else _document(arguments)
    format = _format(arguments, document)
    keep = _terms(arguments.keep, arguments.keep_file, arguments.encoding)
    avoid = _terms(arguments.avoid, arguments.avoid_file, arguments.encoding)
    origin = None if arguments.input in (None, "-") else Path(arguments.input)
    from softgrade.leveling.constraints import Constraints
    from softgrade.leveling.difficulty import Difficulty
    from softgrade.leveling.leveled import Leveled
    from softgrade.leveling.rewriting import Decoding, known_grades, rewrite
    from softgrade.models.folder import load_model

    options = {name: getattr(arguments, name) for name in ("beam", "nbest", "raw", "condense")}
    decoding = Decoding(**options, constraints=Constraints(keep, avoid, arguments.keep_quotes))
    trained = load_model(arguments.model, arguments.precision)
    grades = known_grades(trained, asked or [g for g in trained.grades if g in _USUAL_GRADES] or trained.grades)
    # Mistakes are refused before any prompt, and before a long job.
    decoding.search_settings(trained)
    inputs = [*filter(None, [origin]), *arguments.keep_file, *arguments.avoid_file]
    files = destinations(arguments.output, format, grades, inputs) if arguments.output else {}
    if sys.stderr.isatty() and arguments.model is None and default_model() == "bilstm" and not arguments.raw:
        tell("note", _BETTER_MODEL)

    def answer(document: Document) -> None:
        with progress_bar("rewriting") as on_progress:
            segments, separately = document.segments, arguments.lines
            records = rewrite(trained, segments, grades, decoding, separately=separately, on_progress=on_progress)
        leveled = Leveled(document, grades, records, Difficulty(trained.word_counts), keep, origin)
        if files:
            _save(leveled, arguments.output, format, files)
        else:
            print_text(str(leveled.content(format, measured=sys.stdout.isatty())))
        if format in FOR_ONE_GRADE:
            _warn_of(records, "line" if arguments.lines else "sentence")

    if interactive:
        _converse(lambda text: answer(read_by_line(text) if arguments.lines else parse_document(text)))
    else:
        answer(document)


def _document(arguments: argparse.Namespace) -> Document:
    text = arguments.text
    if text and len(text) < 200 and len(text.split()) == 1 and Path(text).is_file():
        raise SoftgradeError(f"{text} is a file: to rewrite what is in it, use --input {text}")
    document = input_document(arguments, by_line=arguments.lines, markdown=arguments.format == "md")
    if not arguments.lines and not document.segments:
        raise SoftgradeError("there is no text to rewrite: give TEXT, --input FILE or standard input")
    return document


def _format(arguments: argparse.Namespace, document: Document) -> str:
    format: str = arguments.format or (arguments.output and format_of(arguments.output)) or document.format
    if format == "docx" and not arguments.output:
        raise SoftgradeError("a Word file needs an --output; to read the result here, add --format text")
    if arguments.nbest > 1 and format in ("docx", "html"):
        raise SoftgradeError(f"{format} has no place for --nbest: use --format jsonl or text")
    if arguments.raw and any(segment.fixed for segment in document.segments) and format in ("md", "docx"):
        warn("with --raw, nothing checks that links, code and formatted words come through")
    return format


def _terms(inline: Sequence[str], files: Sequence[Path], encoding: str) -> Terms:
    return Terms("\n".join([*inline, *(read_text(path, encoding) for path in files)]))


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


def _save(leveled: "Leveled", output: Path, format: str, files: dict[Path, Sequence[int]]) -> None:
    replaced = {path for path in files if path.exists()}
    for path in leveled.save(output, format):
        levels = (leveled.fkgl(grade) for grade in files[path] if sys.stderr.isatty())
        measured = ", ".join(f"{level:.1f}" for level in levels if level is not None)
        tell("replaced" if path in replaced else "wrote", f"{path} (FKGL {measured})" if measured else path)


def _warn_of(records: Sequence[Rewrite], unit: str) -> None:
    """Each warning once, with the grades that it applies to."""
    grades = defaultdict(list)
    for record in records:
        for notice in record.warnings:
            opening = record.source if len(record.source) <= 40 else record.source[:37] + "..."
            rank = f", rank {record.rank}" if record.rank > 1 else ""
            grades[f'{unit} {record.index + 1} ("{opening}")', f"{rank}: {notice.message}"].append(record.grade)
    for (where, what), found in grades.items():
        warn(f"{where}, grade {format_grades(found)}{what}")
