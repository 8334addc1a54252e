"""Level passages (run), have the rewrites labelled blind (sheet, take), and compare the runs (table).

`auc` scores the verifier on a labelled run. Only a run with --raw is fair, since the verifier chose the others.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from experiments.leveling.measures import grades_reached, meaning_kept, verifier_figures
from experiments.leveling.memory import RememberingEngine, RememberingVerifier
from experiments.leveling.passages import SETS, passages
from experiments.leveling.runs import level_passages, read_run, write_run
from experiments.leveling.sheets import read_labels, take_answers, write_sheet
from experiments.reading import fingerprint
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.rewriting import add_model_flags, load_model
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.leveling.settings import MOST_RISK, Settings
from softgrade.simplifier import Simplifier
from softgrade.verification.loading import load_verifier


def _parser() -> Parser:
    parser = Parser("python -m experiments.leveling", __doc__)
    add = parser.add_argument
    add("step", choices=("run", "sheet", "take", "table", "auc"))
    add("files", nargs="+", type=Path, help="run: the file to write; take: a sheet and its answers; else runs")
    add("--passages", choices=SETS, default=SETS[0], help="default: %(default)s")
    add("--first", type=positive, metavar="N", help="only so many of the passages")
    add("--most-risk", type=float, default=MOST_RISK, metavar="X", help="default: %(default)s")
    add("--raw", action="store_true", help="no checks or choice")
    add("--beam", type=positive, metavar="N")
    add("--memory", type=Path, metavar="DIR", help="keep this model's and verifier's answers here, and reuse them")
    add("--sheet", type=Path, default=Path("sheet.txt"), metavar="FILE", help="default: %(default)s")
    add_model_flags(parser)
    return parser


def _run(arguments: argparse.Namespace) -> None:
    model = load_model(arguments, raw=arguments.raw)
    if folder := arguments.memory:
        engine = RememberingEngine(model.engine, folder / "candidates")
        model = Simplifier(engine, RememberingVerifier(load_verifier(), folder / "verdicts"))
    settings = Settings(raw=arguments.raw, beam=arguments.beam, most_risk=arguments.most_risk)
    write_run(arguments.files[0], level_passages(model, passages(arguments.passages)[: arguments.first], settings))


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    if arguments.step == "take":
        print(f"{take_answers(*arguments.files[:2]):,} labels")
        return
    if arguments.step == "run":
        _run(arguments)
    labels = read_labels()
    runs = {path.stem: read_run(path) for path in arguments.files}
    if arguments.first:
        runs = {name: [row for row in rows if row.passage < arguments.first] for name, rows in runs.items()}
    if arguments.step == "sheet":
        pairs = [(row.source, row.output) for rows in runs.values() for row in rows if row.changed]
        count = write_sheet(arguments.sheet, (pair for pair in pairs if fingerprint(*pair) not in labels))
        print(f"{count:,} rewrites to label, in {arguments.sheet}")
        return
    if arguments.step == "auc":
        columns = [verifier_figures(rows, labels, load_verifier()) for rows in runs.values()]
    else:
        columns = [grades_reached(rows) | meaning_kept(rows, labels) for rows in runs.values()]
    print_table(["", *runs], [[name, *(column[name] for column in columns)] for name in columns[0]])


if __name__ == "__main__":
    run(main)
