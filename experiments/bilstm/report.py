"""Measure a model as the bundled BiLSTM's card does: on ASSET, TurkCorpus and OneStopEnglish."""

from collections.abc import Sequence

import softgrade
from data_prep.benchmarks import Benchmark, asset, turkcorpus
from data_prep.onestopenglish import advanced_sentences
from experiments.bilstm.reading import GRADES_READ, fingerprint, read_labels, sample, tally
from softgrade.command_line import Parser, print_table, run
from softgrade.leveling.records import Rewrite
from softgrade.leveling.simplifier import Simplifier
from softgrade.metrics.grade_fit import fkgl_by_grade, grade_mae
from softgrade.text.readability import pooled_readability

GRADES = range(2, 9)
_SCORES = ("sari", "sari_add", "sari_keep", "sari_delete", "bleu", "fkgl")


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def _scores(model: Simplifier, benchmark: Benchmark, grade: int) -> list[float]:
    outputs = [record.output for record in model.rewrite(benchmark.sources, grade, raw=True)]
    scores = softgrade.score(benchmark.sources, outputs, benchmark.references)
    return [scores[name] for name in _SCORES]


def report_benchmarks(model: Simplifier, split: str) -> None:
    """The grade is chosen on ASSET valid, and only then is a test set decoded."""
    valid = asset("valid")
    by_grade = {grade: _scores(model, valid, grade) for grade in GRADES}
    rows = {f"ASSET valid, grade {grade}": scores for grade, scores in by_grade.items()}
    if split == "test":
        best = max(GRADES, key=lambda grade: by_grade[grade][0])
        rows[f"ASSET test, grade {best}"] = _scores(model, asset("test"), best)
        rows[f"TurkCorpus test, grade {best}"] = _scores(model, turkcorpus("test"), best)
    print_table(["--raw", *_SCORES], [[name, *map(_figure, scores)] for name, scores in rows.items()])


def _words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


def _print_grades(records: Sequence[Rewrite], mode: str) -> None:
    levels = fkgl_by_grade([record.output for record in records], [record.grade for record in records])
    groups = [[record for record in records if record.grade == grade] for grade in GRADES]
    lengths = [_words([r.output for r in group]) / _words([r.source for r in group]) for group in groups]
    unchanged = [sum(r.output == r.source for r in group) / len(group) for group in groups]
    warned = [sum(bool(r.warnings) for r in group) / len(group) for group in groups]
    shares = {"length": lengths, "unchanged": unchanged, "with a warning": warned}
    rows = [["FKGL", *map(_figure, levels.values())]]
    rows += [[name, *(f"{share:.0%}" for share in row)] for name, row in shares.items()]
    print_table([f"{mode}, grade", *map(str, GRADES)], rows)
    print(f"grade MAE {_figure(grade_mae(levels))}\n")


def _print_reading(records: Sequence[Rewrite], *, show_text: bool) -> None:
    drawn, labels = sample(records), read_labels()
    if show_text:
        for record in drawn:
            label = "unchanged" if record.output == record.source else labels.get(fingerprint(record), "unlabelled")
            print(f"{fingerprint(record)}  grade {record.grade}  {label}\n  {record.source}\n  {record.output}")
    tallies = {f"grade {grade}": tally([r for r in drawn if r.grade == grade], labels) for grade in GRADES_READ}
    tallies["all"] = tally(drawn, labels)
    print_table(["model-labelled", *tallies["all"]._fields], [[name, *row] for name, row in tallies.items()])
    print()


def report_articles(model: Simplifier, split: str, *, show_text: bool) -> None:
    sentences = advanced_sentences(split)
    level = _figure(pooled_readability(sentences).fkgl)
    print(f"OneStopEnglish {split}, advanced articles: {len(sentences):,} sentences, FKGL {level}\n")
    for mode, raw in (("--raw", True), ("with checks", False)):
        records = model.rewrite(sentences, GRADES, raw=raw)
        _print_grades(records, mode)
        _print_reading(records, show_text=show_text)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.bilstm.report", __doc__)
    parser.add_argument("--model", metavar="DIR", help="default: the bundled model")
    parser.add_argument("--split", choices=("valid", "test"), default="valid", help="tune on valid, the default")
    parser.add_argument("--only", choices=("articles", "benchmarks"), help="default: both")
    parser.add_argument("--show-text", action="store_true", help="print the sampled rewrites, to read or label")
    arguments = parser.parse_args(argv)
    model = softgrade.load(arguments.model)
    if arguments.only != "benchmarks":
        report_articles(model, arguments.split, show_text=arguments.show_text)
    if arguments.only != "articles":
        report_benchmarks(model, arguments.split)


if __name__ == "__main__":
    run(main)
