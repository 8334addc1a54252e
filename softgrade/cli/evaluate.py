"""Score files of outputs, or models on held-out pairs, with the paper's metrics, each against the first."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from softgrade.cli.arguments import Parser
from softgrade.cli.score_tables import show_differences, show_scores
from softgrade.cli.terminal import showing_progress, tell
from softgrade.config import default_model
from softgrade.corpus.splits import load_splits
from softgrade.engines.loading import ENGINES, load_engine
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import SIDES, WordCounts
from softgrade.metrics.comparison import compare
from softgrade.metrics.report.page import GENERATOR, report_page
from softgrade.metrics.sari import VARIANTS
from softgrade.metrics.scores import Benchmark, all_scores, check_lengths
from softgrade.models.stored import open_model
from softgrade.text.files import read_bytes, read_lines, read_text, split_lines, write_together
from softgrade.text.grades import parse_grade
from softgrade.verification.checking import IntactJudge

Outputs = dict[str, list[str]]  # Each system's lines, by its name.

_FILE_FLAGS = ("source", "hypothesis", "references")
_MODEL_FLAGS = ("split", "beam", "engine", "precision")


def _parser() -> Parser:
    parser = Parser("softgrade evaluate", __doc__)
    add = parser.add_argument_group("files, with one segment a line").add_argument
    add("--source", metavar="FILE", help="the inputs")
    add("--hypothesis", metavar="FILE", nargs="+", action="extend", help="each system's outputs, the baseline first")
    add("--references", metavar="FILE", nargs="+", action="extend", help="a file for each reference")
    add("--grade-file", metavar="FILE", help="each line's target grade, for the grade MAE, MPMI and the plots")

    add = parser.add_argument_group("or models, which decode as decode --raw does").add_argument
    add("--model", metavar="NAME|DIR", nargs="+", action="extend", help="one or more, the baseline first")
    add("--data", metavar="PATH", help="a pair file or folder (default: the starter corpus)")
    add("--split", choices=("valid", "test"), help="its part to rewrite; choose settings on valid (default: test)")
    add("--engine", choices=("auto", *ENGINES), help="as for decode")
    add("--precision", choices=("float32", "bfloat16", "int8"), help="as for decode")
    parser.add_beam()

    add = parser.add_argument_group("the scales").add_argument
    add("--sari", choices=VARIANTS, default="easse", help="star is the paper's scale (default: easse)")
    add("--lowercase", action="store_true", help="lowercase for BLEU, as the paper does")
    add("--train-data", metavar="PATH", help="the pairs that give MPMI's counts (default: the first model's counts)")
    add("--count-sides", choices=SIDES, help="what MPMI counts of those pairs (default: target)")

    parser.add_encoding()
    parser.add_argument(
        "--meaning", action="store_true", help="add the share of outputs that the verifier finds intact"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="also write a page with intervals and plots")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    decodes = arguments.model is not None or arguments.data is not None
    _check_flags(arguments, decodes)
    if arguments.report:
        _check_report_path(arguments.report)
    outputs, benchmark = _from_models(arguments) if decodes else _from_files(arguments)

    with showing_progress() as on_progress:
        if arguments.meaning:
            benchmark = replace(benchmark, judge=IntactJudge(on_progress))
        if len(outputs) > 1 or arguments.report:
            comparison = compare(outputs, benchmark, on_progress)
            scores = {system.name: system.scores for system in comparison.systems}
        else:
            scores = {name: all_scores(lines, benchmark, name) for name, lines in outputs.items()}

    first = next(iter(scores.values()))
    if arguments.json:
        print(json.dumps(comparison.to_json() if len(outputs) > 1 else first))
    elif len(outputs) > 1:
        show_scores(scores, arguments.sari)
        show_differences(comparison)
        print(comparison.signature)
    else:
        show_scores({"score": first}, arguments.sari)
        print(first["signature"])
    if arguments.report:
        write_together({arguments.report: report_page(comparison).encode(errors="replace")})
        tell("wrote", arguments.report)


def _check_flags(arguments: argparse.Namespace, decodes: bool) -> None:
    def given(*names: str) -> list[str]:
        return ["--" + name.replace("_", "-") for name in names if getattr(arguments, name)]

    if decodes:
        if extra := given(*_FILE_FLAGS, "grade_file"):
            raise SoftgradeError(f"{extra[0]} does not go with --model or --data")
    elif missing := [f"--{name}" for name in _FILE_FLAGS if not given(name)]:
        raise SoftgradeError(f"give {' and '.join(missing)}, or else --model")
    elif extra := given(*_MODEL_FLAGS):
        raise SoftgradeError(f"{extra[0]} needs --model")
    elif arguments.train_data and not arguments.grade_file:
        raise SoftgradeError("--train-data needs --grade-file: MPMI depends on each line's grade")
    if arguments.count_sides and not arguments.train_data:
        raise SoftgradeError("--count-sides needs --train-data: a model's counts are fixed")
    systems = arguments.model or arguments.hypothesis or []
    if repeated := [name for name in systems if systems.count(name) > 1]:
        raise SoftgradeError(f"{repeated[0]} is named twice")


def _check_report_path(path: Path) -> None:
    """Before any decoding, which may take long."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise SoftgradeError(f"--report writes a web page, so its name must end in .html, unlike {path}")
    if path.exists() and f'content="{GENERATOR}"'.encode() not in read_bytes(path):
        raise SoftgradeError(f"{path} exists and is not an earlier report: choose another name")


def _given_counts(arguments: argparse.Namespace) -> WordCounts | None:
    if arguments.train_data is None:
        return None
    return WordCounts.in_data(arguments.train_data, arguments.encoding, arguments.count_sides or "target")


def _from_files(arguments: argparse.Namespace) -> tuple[Outputs, Benchmark]:
    paths = [*arguments.hypothesis, arguments.source, *arguments.references]
    files = {path: read_lines(path, arguments.encoding) for path in dict.fromkeys(paths)}
    grades = None if arguments.grade_file is None else _read_grades(arguments.grade_file, arguments.encoding)
    check_lengths([*files.items(), *([] if grades is None else [(arguments.grade_file, grades)])])
    benchmark = Benchmark(
        sources=files[arguments.source],
        references=[files[path] for path in arguments.references],
        grades=grades,
        counts=_given_counts(arguments),
        sari=arguments.sari,
        lowercase=arguments.lowercase,
    )
    return {path: files[path] for path in arguments.hypothesis}, benchmark


def _read_grades(path: str, encoding: str) -> list[int]:
    grades = []
    for number, line in enumerate(split_lines(read_text(path, encoding).rstrip()), 1):
        try:
            grades.append(parse_grade(line))
        except SoftgradeError as error:
            raise SoftgradeError(f"{path}, line {number}: {error}") from None
    return grades


def _from_models(arguments: argparse.Namespace) -> tuple[Outputs, Benchmark]:
    from softgrade.leveling.raw import rewrite_pairs

    split = arguments.split or "test"
    pairs = getattr(load_splits(arguments.data, arguments.encoding), split)
    if not pairs:
        raise SoftgradeError(f"{arguments.data} has no {split} pairs")
    names = arguments.model or [default_model()]
    outputs = {}
    with showing_progress() as on_progress:
        stored = [open_model(name, on_progress) for name in names]  # A mistyped name need not wait for decoding.
        # MPMIs compare only if they come from the same counts.
        counts = _given_counts(arguments) or stored[0].word_counts()
        for name in names:
            engine = load_engine(
                name, engine=arguments.engine or "auto", precision=arguments.precision, on_progress=on_progress
            )
            outputs[name] = rewrite_pairs(engine, pairs, name, beam=arguments.beam, on_progress=on_progress)
            del engine  # The next one may need its memory.
    benchmark = Benchmark(
        sources=[pair.source for pair in pairs],
        references=[[pair.target for pair in pairs]],
        grades=[pair.grade for pair in pairs],
        counts=counts,
        sari=arguments.sari,
        lowercase=arguments.lowercase,
    )
    return outputs, benchmark
