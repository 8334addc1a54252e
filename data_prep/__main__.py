"""Prepare a corpus for `softgrade train --data`. By default, download the open corpora and write pair files."""

import sys
from collections import Counter
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from data_prep.downloads import cache_folder, fetch, public_files
from data_prep.newsela import FORMS, PAPERS_COUNTS, newsela
from data_prep.prepare import Prepared, prepare_open_corpora
from softgrade.cli.arguments import Parser
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.config import GRADES
from softgrade.corpus.pair_files import write_splits
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import SPLITS
from softgrade.corpus.starter import starter_pairs
from softgrade.errors import SoftgradeError


def _parser() -> Parser:
    parser = Parser("python -m data_prep", __doc__)
    corpus = parser.add_mutually_exclusive_group()
    corpus.add_argument(
        "--newsela", type=Path, metavar="DIR", help="your own copy of Newsela, and not the open corpora"
    )
    corpus.add_argument("--starter", action="store_true", help="the starter corpus, and not the open corpora")
    corpus.add_argument("--download-only", action="store_true", help="fill the cache, with the tests' files too")
    parser.add_argument("--form", choices=FORMS, help="of Newsela (default: the first of these that DIR has)")
    written = parser.add_mutually_exclusive_group()
    written.add_argument("--out", type=Path, metavar="DIR", help="default: data/open, data/newsela or data/starter")
    written.add_argument("--tfds", action="store_true", help="write a TensorFlow Datasets folder, in TFDS_DATA_DIR")
    parser.add_argument("--overwrite", action="store_true", help="replace the pairs that are there")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    if arguments.form and not arguments.newsela:
        raise SoftgradeError("--form needs --newsela")
    if arguments.download_only:
        print(f"{len([fetch(name) for name in public_files()])} files are in {cache_folder()}.")
        return
    corpus = "newsela" if arguments.newsela else "starter" if arguments.starter else "open"
    data = arguments.out or Path("data", corpus)
    if arguments.tfds and not find_spec("tensorflow_datasets"):
        raise SoftgradeError('--tfds needs TensorFlow Datasets: pip install ".[tfds]"')
    if not arguments.tfds and not arguments.overwrite and any((data / f"{split}.jsonl").exists() for split in SPLITS):
        raise SoftgradeError(f"{data} already has pair files: pass --overwrite, or choose another --out")
    splits = _read(corpus, arguments.newsela, arguments.form)
    if arguments.tfds:
        from data_prep.datasets import prepare_dataset

        data = "tfds:" + prepare_dataset(corpus, splits, overwrite=arguments.overwrite)
    else:
        write_splits(data, splits)
    _report_grades(splits, corpus)
    print(f"Train on them with: python -m softgrade.train --data {data}")


def _read(corpus: str, folder: Path | None, form: str | None) -> dict[str, list[Pair]]:
    if folder:
        return newsela(folder, form)
    if corpus == "starter":
        return {split: starter_pairs(split) for split in SPLITS}
    print(f"Preparing the corpora in {cache_folder()}, which takes a few minutes.", file=sys.stderr)
    prepared = prepare_open_corpora()
    _report_filters(prepared)
    return prepared.splits


def _report_filters(prepared: Prepared) -> None:
    corpora = list(prepared.outcomes["read"])
    rows = [
        [
            outcome if outcome in ("read", "kept") else f"dropped: {outcome}",
            *(counts[name] for name in corpora),
            counts.total(),
        ]
        for outcome, counts in prepared.outcomes.items()
    ]
    print_table(["pairs", *corpora, "all"], rows)
    print()


def _report_grades(splits: dict[str, list[Pair]], corpus: str) -> None:
    header = ["grade (target's FKGL)" if corpus == "open" else "grade", *map(str, GRADES), "all"]
    grades = {split: Counter(pair.grade for pair in pairs) for split, pairs in splits.items()}
    rows = [[split, *(counts[grade] for grade in GRADES), counts.total()] for split, counts in grades.items()]
    if corpus == "newsela":
        header, rows = (
            [*header, "the paper's"],
            [[*row, PAPERS_COUNTS[split]] for row, split in zip(rows, splits, strict=True)],
        )
    print_table(header, rows)


if __name__ == "__main__":
    run(main)
