"""Measure a model as the model cards do: on ASSET, TurkCorpus and OneStopEnglish."""

from collections.abc import Sequence
from pathlib import Path

import softgrade
from data_prep.benchmarks import Benchmark, asset, turkcorpus
from data_prep.onestopenglish import advanced_sentences
from experiments.outputs import Outputs
from experiments.reading import read_labels, report_rewrites, sample, show, tally
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.leveling.records import Rewrite
from softgrade.metrics.grade_fit import fkgl_by_grade, grade_mae
from softgrade.text.grades import format_grades
from softgrade.text.readability import pooled_readability

GRADES = range(2, 9)
BENCHMARK_GRADES = range(2, 7)
_SCORES = ("sari", "sari_add", "sari_keep", "sari_delete", "bleu", "fkgl")


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _thinned(benchmark: Benchmark, every: int) -> Benchmark:
    return Benchmark(benchmark.sources[::every], [references[::every] for references in benchmark.references])


def report_benchmarks(outputs: Outputs, split: str, styles: Sequence[str], every: int) -> None:
    """Each style's grade is chosen on ASSET valid, and only that one is scored on the test sets."""

    def scores(name: str, benchmark: Benchmark, style: str, grades: Sequence[int]) -> dict[int, list[float]]:
        records = outputs.of(f"{name}-{format_grades(grades)}", benchmark.sources, grades, style)
        texts = {grade: [record.output for record in records if record.grade == grade] for grade in grades}
        found = {grade: softgrade.score(benchmark.sources, texts[grade], benchmark.references) for grade in grades}
        return {grade: [found[grade][score] for score in _SCORES] for grade in grades}

    for style in styles:
        by_grade = scores(f"asset-valid-{every}", _thinned(asset("valid"), every), style, BENCHMARK_GRADES)
        rows = {f"ASSET valid, grade {grade}": row for grade, row in by_grade.items()}
        if split == "test":
            best = max(by_grade, key=lambda grade: by_grade[grade][0])
            rows[f"ASSET test, grade {best}"] = scores("asset-test", asset("test"), style, [best])[best]
            rows[f"TurkCorpus test, grade {best}"] = scores("turk-test", turkcorpus("test"), style, [best])[best]
        print_table([style, *_SCORES], [[name, *map(_figure, row)] for name, row in rows.items()])
        print()


def _words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


def report_articles(outputs: Outputs, split: str, styles: Sequence[str], every: int, *, show_text: bool) -> None:
    sentences = advanced_sentences(split)[::every]
    level = _figure(pooled_readability(sentences).fkgl)
    print(f"OneStopEnglish {split}, advanced articles: {len(sentences):,} sentences, FKGL {level}\n")
    for style in styles:
        records = outputs.of(f"articles-{split}-{every}", sentences, GRADES, style)
        levels = fkgl_by_grade([record.output for record in records], [record.grade for record in records])
        groups = [[record for record in records if record.grade == grade] for grade in GRADES]
        shares = {
            "length": [_words([r.output for r in group]) / _words([r.source for r in group]) for group in groups],
            "unchanged": [sum(r.output == r.source for r in group) / len(group) for group in groups],
            "with a warning": [sum(bool(r.warnings) for r in group) / len(group) for group in groups],
        }
        rows = [["FKGL", *map(_figure, levels.values())]]
        rows += [[name, *(f"{share:.0%}" for share in row)] for name, row in shares.items()]
        print_table([f"{style}, grade", *map(str, GRADES)], rows)
        print(f"grade MAE {_figure(grade_mae(levels))}, MPMI {outputs.mpmi(records):.3f}\n")
        if style == "checked":
            report_rewrites(records, show_text=show_text)


def report_reading(outputs: Outputs, split: str, styles: Sequence[str], *, show_text: bool) -> None:
    labels = read_labels()
    for style in styles:
        drawn = sample(advanced_sentences(split))
        read: dict[str, list[Rewrite]] = {
            f"grade {grade}": outputs.of(f"reading-{split}-{grade}", sentences, [grade], style)
            for grade, sentences in drawn.items()
        }
        read["all"] = [record for records in read.values() for record in records]
        if show_text:
            show(read["all"], labels)
        tallies = {name: tally(records, labels) for name, records in read.items()}
        print_table([f"{style}, model-labelled", *tallies["all"]._fields], [[n, *row] for n, row in tallies.items()])
        print()


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.report", __doc__)
    parser.add_argument("--model", default="bilstm", metavar="DIR|NAME", help="default: %(default)s")
    parser.add_argument("--split", choices=("valid", "test"), default="valid", help="tune on valid, the default")
    parser.add_argument("--only", choices=("articles", "reading", "benchmarks"), help="default: all")
    parser.add_argument("--styles", nargs="+", choices=("raw", "condensed", "checked"), default=["raw"])
    parser.add_argument("--outputs", type=Path, metavar="DIR", help="keep this model's rewrites here, and reuse them")
    parser.add_argument("--show-text", action="store_true", help="print the sampled rewrites, to read or label")
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="thin the articles and ASSET valid")
    parser.add_argument("--precision", choices=("float32", "bfloat16", "int8"), help="default: the engine's own")
    arguments = parser.parse_args(argv)
    outputs = Outputs(arguments.model, arguments.precision, arguments.outputs)
    if arguments.only in (None, "articles"):
        report_articles(outputs, arguments.split, arguments.styles, arguments.every, show_text=arguments.show_text)
    if arguments.only in (None, "reading"):
        report_reading(outputs, arguments.split, arguments.styles, show_text=arguments.show_text)
    if arguments.only in (None, "benchmarks"):
        report_benchmarks(outputs, arguments.split, arguments.styles, arguments.every)


if __name__ == "__main__":
    run(main)
