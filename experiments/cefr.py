"""Check a sentence's measured grade against the CEFR levels that two experts gave it in CEFR-SP (Arase et al. 2022)."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import spearmanr

from data_prep.detokenize import detokenize
from data_prep.downloads import fetch_lines
from softgrade.cli.arguments import Parser
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.text.readability import measured_grade, pooled_readability

_LEVELS = ("A1", "A2", "B1", "B2", "C1", "C2")


def main(argv: Sequence[str] | None = None) -> None:
    Parser("python -m experiments.cefr", __doc__).parse_args(argv)
    files = (f"cefr-sp/Wiki-Auto/CEFR-SP_Wikiauto_{split}.txt" for split in ("train", "dev"))
    rows = [line.split("\t") for name in files for line in fetch_lines(name) if line]
    texts, labels = [detokenize(row[0]) for row in rows], np.array([row[1:] for row in rows], int)
    counts, grades = [pooled_readability([text]) for text in texts], np.array(list(map(measured_grade, texts)))
    measures = {
        "the measured grade": grades,
        "FKGL, not rounded or clamped": [count.fkgl for count in counts],
        "words": [count.words for count in counts],
        "syllables a word": [count.syllables / count.words for count in counts],
    }
    agreement = {name: [spearmanr(values, side).statistic for side in labels.T] for name, values in measures.items()}
    agreement["the other expert"] = [spearmanr(*labels.T).statistic] * 2
    header = [f"Spearman's ρ, {len(rows):,} sentences", "expert 1", "expert 2"]
    print_table(header, [[name, *(f"{rho:.2f}" for rho in found)] for name, found in agreement.items()])
    print()
    agreed = {level: grades[(labels == number).all(1)] for number, level in enumerate(_LEVELS, 1)}
    print_table(
        ["where both agree", "sentences", "grade: lower quartile", "median", "upper quartile"],
        [
            [level, len(found), *map(round, np.quantile(found, [0.25, 0.5, 0.75]))]
            for level, found in agreed.items()
            if len(found)
        ],
    )


if __name__ == "__main__":
    run(main)
