"""Run a study: train each system with each seed, decode, and write the paper's tables. Run it again to resume."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from experiments.study.plan import STARTER, read_study
from softgrade.cli.arguments import Parser
from softgrade.cli.process import keep_freed_memory, restart_with_huge_pages
from softgrade.cli.running import run
from softgrade.cli.terminal import print_text, tell
from softgrade.errors import SoftgradeError


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments", __doc__)
    add = parser.add_argument
    add("study", nargs="?", type=Path, default=STARTER, metavar="FILE.toml", help="default: the starter corpus's")
    add("--data", metavar="PATH", help="in place of the file's: what train --data takes, or newsela:DIR")
    add("--out", type=Path, metavar="DIR", help="for models, outputs and results (default: runs/FILE)")
    add("--split", choices=("valid", "test"), default="test", help="choose settings on valid; default: test")
    add("--systems", nargs="+", metavar="NAME", help="only these, and the baseline")
    add("--seeds", nargs="+", type=int, metavar="N", help="for every system, in place of the file's")
    add("--reuse", type=Path, metavar="DIR", help="another results folder: runs that it has measured are not trained")
    add("--so-far", action="store_true", help="train nothing: make the tables from the runs that are finished")
    arguments = parser.parse_args(argv)
    if arguments.reuse and not (arguments.reuse / "runs").is_dir():
        raise SoftgradeError(f"--reuse {arguments.reuse} is not a study's results folder")
    study = read_study(arguments.study)
    study = study.only(*arguments.systems) if arguments.systems else study
    study = study.with_seeds(arguments.seeds) if arguments.seeds else study
    study = replace(study, data=arguments.data) if arguments.data else study
    keep_freed_memory(study.config(study.baseline, 0))
    from experiments.study.running import run_study

    out = arguments.out or Path("runs", arguments.study.stem)
    report = run_study(study, out, split=arguments.split, reuse=arguments.reuse, so_far=arguments.so_far)
    print_text(report.markdown())
    tell("wrote", f"{report.folder}: tables.md, tables.tex and a CSV file for each table")


if __name__ == "__main__":
    restart_with_huge_pages()
    run(main)
