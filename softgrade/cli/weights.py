"""Show f(w, l), the weight that the loss gives each word at each grade, over lowercased words."""

import json
from collections.abc import Sequence

from softgrade.cli.arguments import Parser, positive
from softgrade.cli.terminal import print_table
from softgrade.errors import SoftgradeError, warn
from softgrade.text.grades import parse_grades
from softgrade.text.words import lowercased_tokens

_TOP = 10
# A rare word gets the top weight of whichever grade it happens to fall in.
_COMMON_SHARE, _MOST_MIN_COUNT = 1 / 5000, 100


def _parser() -> Parser:
    parser = Parser("softgrade weights", __doc__)
    counts = parser.add_mutually_exclusive_group()
    counts.add_argument(
        "--data", metavar="PATH", help="a pair file, or a folder's train file (default: the starter corpus)"
    )
    counts.add_argument("--model", metavar="DIR|NAME", help="use the counts that a model was trained with")
    parser.add_argument("--loss", choices=("tfidf", "ppmi"), default="ppmi", help="default: ppmi")
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--top", type=positive, metavar="N", help=f"each grade's N heaviest words (default: {_TOP})")
    shown.add_argument("--word", nargs="+", action="extend", metavar="W", help="these words' weights at every grade")
    parser.add_argument("--grades", help="only these grades, such as 2-8 or 3,5")
    parser.add_argument(
        "--min-count",
        type=positive,
        metavar="N",
        help=f"rarer words weigh 1 (default: 1 for --word; for --top, up to {_MOST_MIN_COUNT}, by the data's size)",
    )
    parser.add_argument(
        "--count-sides", choices=("target", "both"), help="the sides of --data to count (default: target)"
    )
    parser.add_encoding()
    parser.add_argument(
        "--json", action="store_true", help="{word: {grade: f}} for --word, {grade: {word: f}} for --top"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    if arguments.model is not None and arguments.count_sides:
        raise SoftgradeError("--count-sides needs --data: a model's counts are fixed")
    from softgrade.lexical.counts import WordCounts

    if arguments.model is not None:
        from softgrade.models.stored import open_model

        counts = open_model(arguments.model).word_counts()
    else:
        counts = WordCounts.in_data(arguments.data, arguments.encoding, arguments.count_sides or "target")
    grades = list(counts.by_grade) if arguments.grades is None else parse_grades(arguments.grades)
    if absent := [grade for grade in grades if grade not in counts.by_grade]:
        raise SoftgradeError(f"the data has no text of grade {absent[0]}")
    from softgrade.lexical.word_weights import WordWeights

    if arguments.word:
        weights = WordWeights(counts, arguments.loss, arguments.min_count or 1)
        rows = {}
        for word in arguments.word:
            token = " ".join(lowercased_tokens(word))
            if token not in counts.rows:
                warn(f"{word!r} is not a word of the data, so it weighs 1")
            rows[word] = {grade: weights.of(token, grade) for grade in grades}
        _show_rows(rows, grades, as_json=arguments.json)
    else:
        common = min(max(2, int(_COMMON_SHARE * counts.matrix.sum())), _MOST_MIN_COUNT)
        weights = WordWeights(counts, arguments.loss, min_count := arguments.min_count or common)
        tops = {grade: weights.heaviest(grade, arguments.top or _TOP) for grade in grades}
        _show_tops(tops, min_count, as_json=arguments.json)


def _show_rows(rows: dict[str, dict[int, float]], grades: Sequence[int], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(rows))
    else:
        print_table(["grade", *map(str, grades)], [[word, *map(_figure, row.values())] for word, row in rows.items()])


def _show_tops(tops: dict[int, dict[str, float]], min_count: int, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(tops))
        return
    print(f"The heaviest words, of those with a count of at least {min_count} (--min-count):")
    for grade, top in tops.items():
        print(f"grade {grade:2}  {', '.join(f'{word} {_figure(f)}' for word, f in top.items()) or 'none above 1'}")


def _figure(weight: float) -> str:
    """TFIDF's weights are so near 1 that they need more places."""
    return f"{weight:.5f}" if 1 < weight < 1.005 else f"{weight:.2f}"
