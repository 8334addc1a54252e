"""The paper's tables, and the study's own, from its results."""

from collections.abc import Iterator, Mapping

from experiments.study.claims import CLAIMS, Claim
from experiments.study.plan import EVERY_GRADE, OWN, PPMI, slug
from experiments.study.rendering import Cell, Figure, Table
from experiments.study.results import Mean, Results

_TABLE_2 = {"bleu": "BLEU", "sari": "SARI", "bleu_st": "BLEU_ST", "length_mae": "length MAE", "mpmi": "MPMI"}
_TABLE_6 = {
    "deletions_missed": "deletions missed",
    "deletions_in_excess": "deletions in excess",
    "to_substitute": "to substitute",
    "right": "right",
    "wrong": "wrong",
    "missed": "missed",
    "in_excess": "in excess",
}
_SHARES = {"recall": "recall %", "precision": "precision %", "coverage": "coverage %"}
_MEANS = "Means over seeds, ± their standard deviation."


def _places(metric: str) -> int:
    return 0 if metric in _TABLE_6 else 3 if metric.startswith("mpmi") else 2


def _described(results: Results, test: str) -> str:
    name, found = "The corpus" if test == OWN else test, results.sets[test]
    grade = f", at grade {found.grades[0]}" if len(found.grades) == 1 else ""
    return f"{name}'s {results.split} split: {len(found.pairs):,} pairs of {len(set(found.sources)):,} sources{grade}."


def _means(results: Results, test: str, metrics: Mapping[str, str]) -> list[list[Cell]]:
    return [
        [system, str(len(results.runs(system))), *(Figure(results.mean(system, test, m), _places(m)) for m in metrics)]
        for system in results.study.systems
    ]


def _table_2(results: Results, test: str) -> Table:
    found, metrics = results.sets[test], _TABLE_2 | {"fkgl": "FKGL"}
    # One of several references would be scored against itself and the rest, which is neither a ceiling nor a peer.
    given = {"source": found.sources} | ({"reference": found.references[0]} if len(found.references) == 1 else {})
    scores = {name: results.scores_of(lines, test) for name, lines in given.items()}
    rows: list[list[Cell]] = [
        [name, "", *(Figure(Mean(row[m]), _places(m)) for m in metrics)] for name, row in scores.items()
    ]
    scale = f"SARI is {results.study.sari}, and BLEU {'lowercased' if results.study.lowercase else 'cased'}."
    caption = f"{_described(results, test)} {scale} {_MEANS}"
    return Table(
        _title("Table 2", test), caption, ["system", "seeds", *metrics.values()], rows + _means(results, test, metrics)
    )


def _differences(results: Results, test: str) -> Table:
    baseline = results.study.baseline
    columns = [(test, metric, heading) for metric, heading in _TABLE_2.items()]
    if len(results.sets[test].references) == 1:
        columns += [(test, metric, _SHARES[metric]) for metric in ("recall", "precision")]
    if test == OWN and EVERY_GRADE in results.sets:
        columns.append((EVERY_GRADE, "grade_mae", "grade MAE"))
    rows: list[list[Cell]] = [
        [system, str(len(results.runs(system))), *(_difference(results, system, baseline, t, m) for t, m, _ in columns)]
        for system in results.study.systems
        if system != baseline
    ]
    caption = (
        f"Each system less {baseline}, over the same seeds, with the 95% interval of 1,000 paired resamples of sources "
        "and seeds. Bold excludes zero. With one seed, the interval leaves out the spread between runs."
    )
    return Table(_title("Differences", test), caption, ["system", "seeds", *(name for *_, name in columns)], rows)


def _difference(results: Results, system: str, against: str | None, test: str, metric: str) -> Cell:
    found = results.difference(system, against, test, metric)
    return Figure(found, _places(metric)) if found else ""


def _table_3(results: Results) -> Table:
    study, test = results.study, results.sets[EVERY_GRADE]
    shown = (
        [name for name in study.systems if name in (study.baseline, PPMI)] if PPMI in study.systems else study.systems
    )
    rows: list[list[Cell]] = []
    for number, pair in enumerate(test.pairs[place] for place in test.examples):
        if ["", "source", pair.source] not in rows:
            rows.append(["", "source", pair.source])
        rows += [[str(pair.grade), system, results.runs(system)[0].examples[number]] for system in shown]
    caption = "Short sources drawn at random, and each system's first seed."
    return Table("Table 3", caption, ["grade", "system", "text"], rows)


def _table_4(results: Results, measure: str) -> Table:
    test = results.sets[EVERY_GRADE]
    metrics = {f"{measure} {grade}": str(grade) for grade in test.grades}
    metrics |= {"grade_mae": "grade MAE"} if measure == "fkgl" else {"mpmi": "mean"}
    caption = f"{len(set(test.sources)):,} sources, each rewritten for every grade below its own. {_MEANS}"
    if measure == "fkgl":
        caption += " Where a system's training grades were measured by FKGL, this is the ruler that made its labels."
    return Table(
        f"Table 4: {measure.upper()}",
        caption,
        ["system", "seeds", *metrics.values()],
        _means(results, EVERY_GRADE, metrics),
    )


def _table_6(results: Results, test: str) -> Table:
    metrics = _TABLE_6 | _SHARES
    caption = (
        f"{_described(results, test)} Spans of the source, counted from word alignments; the paper counted 25 "
        f"sentences by hand. A substitution is right only if it is the reference's. {_MEANS}"
    )
    return Table(
        _title("Table 6", test), caption, ["system", "seeds", *metrics.values()], _means(results, test, metrics)
    )


def _training(results: Results) -> Table:
    grades = results.sets.get(EVERY_GRADE, results.sets[OWN]).grades
    parts = {"all": ""} | {str(grade): f", grade {grade}" for grade in (grades[-1], grades[0])}
    rows: list[list[Cell]] = []
    for system in (name for name, system in results.study.systems.items() if not system.model_of):
        runs = results.runs(system)
        perplexity = Mean.of([min(row["valid_perplexity"] for row in run.curve) for run in runs])
        weights = [
            Mean(Mean.of([run.mean_weights.get(part, [float("nan")] * 2)[kind] for run in runs]).value)
            for part in parts
            for kind in (0, 1)
        ]
        rows.append([system, Figure(perplexity, 3), *(Figure(mean, 3) for mean in weights)])
    header = ["system", "perplexity", *(kind + name for name in parts.values() for kind in ("new", "copied"))]
    caption = "The best validation perplexity, and mean f of the training targets' tokens: new ones, and copied ones."
    return Table("Training", caption, header, rows)


def _claims(results: Results) -> Table:
    others = [name for name in results.sets if name not in (OWN, EVERY_GRADE)]

    def verdict(claim: Claim, test: str) -> str:
        applies = claim.metric in _TABLE_2 or len(results.sets[test].references) <= 1
        found = results.difference(claim.system, claim.against, test, claim.metric) if applies else None
        return claim.verdict(found) if found else ""

    rows: list[list[Cell]] = []
    for claim in CLAIMS:
        test = EVERY_GRADE if claim.in_table_4 else OWN
        if test in results.sets and {claim.system, claim.against} <= {*results.study.systems, None}:
            found = _difference(results, claim.system, claim.against, test, claim.metric)
            elsewhere = ["" if claim.in_table_4 else verdict(claim, name) for name in others]
            seeds = str(len(results.shared_seeds(claim.system, claim.against)))
            paper = Figure(Mean(claim.paper), _places(claim.metric))
            rows.append([claim.text, seeds, paper, found, verdict(claim, test), *elsewhere])
    caption = (
        "The paper's difference on Newsela, beside this study's. A claim held if the whole 95% interval lies on the "
        "paper's side of zero, and did not if it lies on the other. Nothing corrects for the number of claims."
    )
    header = ["claim", "seeds", "paper", "here", "verdict", *(f"on {name}" for name in others)]
    return Table("The paper's claims", caption, header, rows)


def _title(title: str, test: str) -> str:
    return title if test == OWN else f"{title}: {test}"


def _tables(results: Results) -> Iterator[Table]:
    yield _claims(results)
    for name, test in results.sets.items():
        if test.references:
            yield from (_table_2(results, name), _differences(results, name))
        if name == OWN and EVERY_GRADE in results.sets:
            yield from (_table_3(results), _table_4(results, "fkgl"), _table_4(results, "mpmi"))
        if len(test.references) == 1:
            yield _table_6(results, name)
    yield _training(results)


def tables(results: Results) -> dict[str, Table]:
    """By the names of their files."""
    return {slug(table.title.replace("'", "")): table for table in _tables(results) if table.rows}
