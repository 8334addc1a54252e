"""Level passages of OneStopEnglish's advanced articles, and measure them as a teacher would meet them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import mean

from data_prep.downloads import fetch
from data_prep.onestopenglish import articles
from experiments.outputs import Outputs
from experiments.reading import read_labels, report_rewrites, show
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.leveling.records import Rewrite
from softgrade.text.files import read_lines
from softgrade.text.readability import fkgl, pooled_readability
from softgrade.text.words import numbers, words

_GRADES = range(2, 9)
_FEWEST_WORDS, _MOST_WORDS = 100, 200
_RATED_HARD = 3  # On the lexicon's scale of 1 to 6.

Version = list[Rewrite]  # One passage at one grade.


def passages(split: str) -> Iterator[str]:
    """Each article's opening, up to the sentence that brings it to 100 words."""
    for article in articles(split):
        sentences = article.levels["Advanced"]
        openings = (" ".join(sentences[:count]) for count in range(len(sentences) + 1))
        yield from islice((text for text in openings if _FEWEST_WORDS <= len(words(text)) <= _MOST_WORDS), 1)


@cache
def _ratings() -> dict[str, float]:
    """By learners of English (Maddela and Xu 2018). Leveling does not use them."""
    rows = (line.split("\t") for line in read_lines(fetch("word-complexity-lexicon/lexicon.tsv")))
    return {word: float(rating) for word, rating in rows}


def _rated_hard(texts: Sequence[str]) -> float:
    found = [word for text in texts for word in words(text)]
    return sum(word.islower() and _ratings().get(word, 0) >= _RATED_HARD for word in found) / len(found)


def changes_a_fact(record: Rewrite) -> bool:
    """Cruder than the checks, and apart from them: digits, and capitals after a word in lower case."""
    texts = (record.source, record.output)
    capitals = {word.lower() for text in texts for word in re.findall(r"\b[a-z]+,? ([A-Z][^\W\d]+)", text)}
    before, after = (numbers(text) | capitals.intersection(re.findall(r"\w+", text.lower())) for text in texts)
    return before != after


def _measures(versions: Sequence[Version]) -> dict[str, str]:
    levels = [pooled_readability(record.output for record in version).fkgl or 0 for version in versions]
    misses = [abs(level - version[0].grade) for level, version in zip(levels, versions, strict=True)]
    records = [record for version in versions for record in version]
    sources, outputs = [r.source for r in records], [r.output for r in records]
    return {
        "mean FKGL": f"{mean(levels):.1f}",
        "mean |FKGL − grade|": f"{mean(misses):.2f}",
        "within one grade": f"{mean(miss <= 1 for miss in misses):.0%}",
        "length": f"{len(words(' '.join(outputs))) / len(words(' '.join(sources))):.0%}",
        "sentences changed": f"{mean(r.output != r.source for r in records):.0%}",
        "with a warning": f"{mean(bool(r.warnings) for r in records):.0%}",
        "number or name changed, unwarned": str(sum(changes_a_fact(r) and not r.warnings for r in records)),
        "words rated hard": f"{_rated_hard(outputs):.1%}",
        "the same, in the sources": f"{_rated_hard(sources):.1%}",
    }


def _report(style: str, versions: Sequence[Version], *, show_text: bool) -> None:
    by_grade = {str(grade): found for grade in _GRADES if (found := [v for v in versions if v[0].grade == grade])}
    columns = {name: _measures(found) for name, found in (by_grade | {"all": versions}).items()}
    print_table([style, *columns], [[row, *(column[row] for column in columns.values())] for row in columns["all"]])
    records = [record for version in versions for record in version]
    report_rewrites(records, show_text=show_text)
    if show_text:
        show([record for record in records if changes_a_fact(record) and not record.warnings], read_labels())


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.passages", __doc__)
    parser.add_argument("--model", default="bilstm", metavar="DIR|NAME", help="default: %(default)s")
    parser.add_argument("--split", choices=("valid", "test"), default="valid", help="tune on valid, the default")
    parser.add_argument("--passages", type=positive, default=12, metavar="N", help="default: %(default)s")
    parser.add_argument("--styles", nargs="+", choices=("checked", "raw"), default=["checked", "raw"])
    parser.add_argument("--outputs", type=Path, metavar="DIR", help="keep this model's rewrites here, and reuse them")
    parser.add_argument("--show-text", action="store_true", help="print the sampled rewrites, to read or label")
    parser.add_precision()
    arguments = parser.parse_args(argv)
    outputs = Outputs(arguments.model, arguments.precision, arguments.outputs)
    texts = list(islice(passages(arguments.split), arguments.passages))
    print(f"{len(texts)} passages, whose mean FKGL is {mean(fkgl(text) or 0 for text in texts):.1f}\n")
    for style in arguments.styles:
        versions = []
        for number, text in enumerate(texts):
            grades = [grade for grade in _GRADES if grade < (fkgl(text) or 0)]
            records = outputs.of(f"passage-{arguments.split}-{number}", text, grades, style)
            versions += [[record for record in records if record.grade == grade] for grade in grades]
        _report(style, versions, show_text=arguments.show_text)


if __name__ == "__main__":
    run(main)
