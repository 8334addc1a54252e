"""Rewrite text for one or more school grades. With no text, in a terminal, it asks for sentences."""

import argparse
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from softgrade import export
from softgrade.cli import rewriting
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.inputs import input_document
from softgrade.cli.terminal import print_text, showing_progress, tell
from softgrade.documents.formats import parse_document
from softgrade.documents.plain import read_by_line
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError, warn
from softgrade.export.options import Options
from softgrade.leveling.requests import check_engine_suits, known_grades
from softgrade.text.grades import parse_grades

if TYPE_CHECKING:
    from softgrade.leveling.draft import Draft

_USUAL_GRADES = range(2, 9)
_SHOWING_WARNINGS = ("html", "jsonl")  # These formats have the warnings in them.


def _parser() -> Parser:
    parser = Parser("softgrade decode", __doc__)
    parser.add_text_input()
    add = parser.add_argument
    add("--grades", help="such as 4, 3,5,7 or 2-8 (default: those of 2-8 that the model knows)")
    add("--format", choices=export.FORMATS, help="default: that of --output's name, or else the input's")
    add("--output", type=Path, metavar="PATH", help="a file; for text, md or docx at several grades, a folder")
    add("--lines", action="store_true", help="each line is one segment, blank lines too")
    add("--raw", action="store_true", help="the paper's plain beam search, with no checks or choice")
    parser.add_beam()
    add("--nbest", type=positive, default=1, metavar="N", help="outputs for each sentence and grade")
    rewriting.add_handout_flags(parser, glossary=False)
    rewriting.add_term_flags(parser)
    rewriting.add_model_flags(parser)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    asked = None if arguments.grades is None else parse_grades(arguments.grades)
    interactive = arguments.text is None and arguments.input is None and not arguments.output and sys.stdin.isatty()
    document = parse_document("") if interactive else _document(arguments)
    format = _format(arguments, document)
    settings = replace(
        rewriting.settings_from(arguments),
        raw=arguments.raw,
        beam=arguments.beam,
        nbest=arguments.nbest,
        separately=arguments.lines,
    )
    origin = None if arguments.input in (None, "-") else Path(arguments.input)
    inputs = [*filter(None, [origin]), *arguments.keep_file, *arguments.avoid_file]

    # Mistakes are refused before a base model is downloaded, and before any prompt or long job.
    skills = rewriting.skills_of(arguments)
    check_engine_suits(skills, settings)
    usual = [grade for grade in skills.grades if grade in _USUAL_GRADES] or skills.grades
    grades = known_grades(skills, asked or usual)
    files = export.destinations(arguments.output, format, grades, inputs) if arguments.output else {}
    options = rewriting.options_from(arguments)
    model = rewriting.load_model(arguments, raw=settings.raw)

    def answer(document: Document) -> None:
        with showing_progress() as on_progress:
            draft = model.draft(document, grades, settings, origin, on_progress)
        if files:
            _save(draft, arguments.output, format, options, files)
        else:
            print_text(export.content(draft, format, options=replace(options, show_fkgl=sys.stdout.isatty())).decode())
        if format not in _SHOWING_WARNINGS:
            _warn(draft)

    if interactive:
        _converse(lambda text: answer(read_by_line(text) if arguments.lines else parse_document(text)))
    else:
        answer(document)


def _document(arguments: argparse.Namespace) -> Document:
    document = input_document(arguments, by_line=arguments.lines, markdown=arguments.format == "md")
    if not arguments.lines and not document.segments:
        raise SoftgradeError("there is no text to rewrite: give TEXT, --input FILE or standard input")
    return document


def _format(arguments: argparse.Namespace, document: Document) -> str:
    format = export.choose_format(arguments.output, arguments.format, document.format)
    if not export.FORMATS[format].is_text and not arguments.output:
        kind = "Word" if format == "docx" else format.upper()
        raise SoftgradeError(f"a {kind} file needs an --output; to read the result here, add --format text")
    if arguments.nbest > 1 and format not in ("text", "md", "jsonl"):
        raise SoftgradeError(f"{format} has no place for --nbest: use --format jsonl or text")
    if arguments.raw and any(segment.fixed for segment in document.segments) and format in ("md", "docx"):
        warn("with --raw, nothing checks that links, code and formatted words come through")
    return format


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


def _save(draft: "Draft", output: Path, format: str, options: Options, files: dict[Path, Sequence[int]]) -> None:
    replaced = {path for path in files if path.exists()}
    for path in export.save(draft, output, format, options=options):
        levels = [draft.fkgl(grade) for grade in files[path]] if sys.stderr.isatty() else []
        measured = ", ".join(f"{level:.1f}" for level in levels if level is not None)
        tell("replaced" if path in replaced else "wrote", f"{path} (FKGL {measured})" if measured else path)


def _warn(draft: "Draft") -> None:
    rewriting.warn_of_sentences(draft)
    was_leveled = not draft.settings.raw and any(slot.finished for slot in draft.slots)
    if was_leveled and (alike := rewriting.same_versions(draft)):
        warn(alike)
