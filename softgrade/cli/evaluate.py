"""Score outputs with the paper's metrics: either files of lines, or a model on a test split."""

import argparse
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from softgrade.cli.arguments import Parser
from softgrade.cli.terminal import print_table, showing_progress
from softgrade.errors import SoftgradeError
from softgrade.text.files import read_lines, read_text, split_lines
from softgrade.text.grades import parse_grade

if TYPE_CHECKING:
    from softgrade.lexical.counts import WordCounts

_FILE_FLAGS = {"source": "--source", "hypothesis": "--hypothesis", "references": "--references"}
_LABELS = {
    "sari": "SARI ({sari})",
    "sari_add": "  add",
    "sari_keep": "  keep",
    "sari_delete": "  delete",
    "bleu": "BLEU",
    "bleu_st": "BLEU_ST",
    "length_mae": "length MAE",
    "fkgl": "FKGL",
    "grade_mae": "grade MAE",
    "mpmi": "MPMI",
    "mpmi_unseen": "  share of unseen words",
}


def _parser() -> Parser:
    parser = Parser("softgrade evaluate", __doc__)
    parser.add_argument("--source", metavar="FILE", help="the inputs, one a line")
    parser.add_argument("--hypothesis", metavar="FILE", help="the outputs, one a line")
    parser.add_argument("--references", metavar="FILE", nargs="+", action="extend", help="a file for each reference")
    parser.add_argument("--grade-file", metavar="FILE", help="each line's target grade, for the grade MAE and MPMI")
    parser.add_argument("--train-data", metavar="PATH", help="the pairs that give MPMI's counts (default: the model's)")
    parser.add_argument(
        "--model", metavar="DIR|NAME", help="decode the test split with this model, as decode --raw does"
    )
    parser.add_argument(
        "--data", metavar="PATH", help="the pair file or folder to test on (default: the starter corpus)"
    )
    parser.add_beam()
    parser.add_precision()
    parser.add_argument("--sari", choices=("easse", "star"), default="easse", help="star is the paper's scale")
    parser.add_argument("--lowercase", action="store_true", help="lowercase for BLEU, as the paper does")
    parser.add_encoding()
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    given = [name for key, name in _FILE_FLAGS.items() if getattr(arguments, key)]
    if arguments.model is not None or arguments.data is not None:
        if given or arguments.grade_file:
            raise SoftgradeError(f"{(given or ['--grade-file'])[0]} does not go with --model or --data")
        scores = _score_model(arguments)
    elif missing := [name for name in _FILE_FLAGS.values() if name not in given]:
        raise SoftgradeError(f"give {' and '.join(missing)}, or else --model")
    elif arguments.beam:
        raise SoftgradeError("--beam needs --model")
    elif arguments.train_data and not arguments.grade_file:
        raise SoftgradeError("--train-data needs --grade-file: MPMI depends on each line's grade")
    else:
        scores = _score_files(arguments)
    print(json.dumps(scores)) if arguments.json else _show(scores, arguments.sari)


def _counts(arguments: argparse.Namespace) -> "WordCounts | None":
    from softgrade.lexical.counts import WordCounts

    return None if arguments.train_data is None else WordCounts.in_data(arguments.train_data, arguments.encoding)


def _score_files(arguments: argparse.Namespace) -> dict[str, Any]:
    from softgrade.metrics.scores import all_scores, check_lengths

    paths = [arguments.hypothesis, arguments.source, *arguments.references]
    files = [(path, read_lines(path, arguments.encoding)) for path in paths]
    grades = None if arguments.grade_file is None else _read_grades(arguments.grade_file, arguments.encoding)
    check_lengths([*files, *([] if grades is None else [(arguments.grade_file, grades)])])
    outputs, sources, *references = (lines for _, lines in files)
    return all_scores(
        sources,
        outputs,
        references,
        sari=arguments.sari,
        lowercase=arguments.lowercase,
        grades=grades,
        counts=_counts(arguments),
    )


def _read_grades(path: str, encoding: str) -> list[int]:
    grades = []
    for number, line in enumerate(split_lines(read_text(path, encoding).rstrip()), 1):
        try:
            grades.append(parse_grade(line))
        except SoftgradeError as error:
            raise SoftgradeError(f"{path}, line {number}: {error}") from None
    return grades


def _score_model(arguments: argparse.Namespace) -> dict[str, Any]:
    from softgrade.corpus.splits import load_splits

    pairs = load_splits(arguments.data, arguments.encoding).test
    if not pairs:
        raise SoftgradeError(f"{arguments.data} has no test pairs")
    from softgrade.engines.jax_engine import JaxEngine
    from softgrade.leveling.raw import rewrite_pairs
    from softgrade.metrics.scores import all_scores
    from softgrade.models.folder import load_model

    trained = load_model(arguments.model, arguments.precision)
    counts = _counts(arguments) or trained.word_counts
    with showing_progress() as on_progress:
        outputs = rewrite_pairs(JaxEngine(trained), pairs, beam=arguments.beam, on_progress=on_progress)
    return all_scores(
        [pair.source for pair in pairs],
        outputs,
        [[pair.target for pair in pairs]],
        sari=arguments.sari,
        lowercase=arguments.lowercase,
        grades=[pair.grade for pair in pairs],
        counts=counts,
    )


def _show(scores: dict[str, Any], sari: str) -> None:
    rows = [(label.format(sari=sari), scores[key]) for key, label in _LABELS.items() if key in scores]
    rows += [(f"FKGL at grade {grade}", level) for grade, level in scores.get("fkgl_by_grade", {}).items()]
    print_table(["metric", "score"], [[label, "-" if value is None else f"{value:.2f}"] for label, value in rows])
    print(scores["signature"])
