"""Download the open corpora and prepare them as pair files for `softgrade train --data`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from data_prep.downloads import cache_folder, fetch, public_files
from data_prep.prepare import Prepared, prepare_open_corpora
from softgrade.command_line import Parser, print_table, run
from softgrade.config import GRADES
from softgrade.corpus.pair_files import write_pairs
from softgrade.corpus.splits import SPLITS
from softgrade.errors import SoftgradeError


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m data_prep", __doc__)
    parser.add_argument("--out", type=Path, default=Path("data/open"), metavar="DIR", help="default: %(default)s")
    parser.add_argument("--overwrite", action="store_true", help="replace the pair files that are there")
    parser.add_argument("--download-only", action="store_true", help="fill the cache, with the tests' files too")
    arguments = parser.parse_args(argv)
    if arguments.download_only:
        print(f"{len([fetch(name) for name in public_files()])} files are in {cache_folder()}.")
        return
    paths = {split: arguments.out / f"{split}.jsonl" for split in SPLITS}
    if not arguments.overwrite and any(path.exists() for path in paths.values()):
        raise SoftgradeError(f"{arguments.out} already has pair files: pass --overwrite, or choose another --out")
    arguments.out.mkdir(parents=True, exist_ok=True)
    print(f"Preparing the corpora in {cache_folder()}, which takes a few minutes.", file=sys.stderr)
    prepared = prepare_open_corpora()
    for split, path in paths.items():
        write_pairs(path, prepared.splits[split])
    _report(prepared)
    print(f"Train on them with: python -m softgrade.train --data {arguments.out}")


def _report(prepared: Prepared) -> None:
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
    grades = {split: Counter(pair.grade for pair in pairs) for split, pairs in prepared.splits.items()}
    rows = [[split, *(counts[grade] for grade in GRADES), counts.total()] for split, counts in grades.items()]
    print_table(["grade (target's FKGL)", *map(str, GRADES), "all"], rows)


if __name__ == "__main__":
    run(main)
