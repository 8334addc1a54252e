"""The paper's tables, and the study's own, from its results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from experiments.study.claims import CLAIMS, LEAST_GRADE_GAP, UNDECIDED, Claim
from experiments.study.plan import EVERY_GRADE, GRADE, OWN, PPMI, S2S, TOKEN_ONLY, slug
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
    size = f"{len(found.pairs):,} pairs of {len(set(found.sources)):,} sources{grade}"
    left_out = f" It leaves out {found.left_out}." if found.left_out else ""
    return f"{name}'s {results.split} split: {size}.{left_out}"


def _mpmi_scale(results: Results) -> str:
    counted = "sources and targets" if results.counts.sides == "both" else "targets"
    return f"MPMI is on the scale {results.counts.sides}, from the training {counted}."


def _row_of_means(results: Results, system: str, test: str, metrics: Mapping[str, str]) -> list[Cell]:
    figures = (Figure(results.mean(system, test, metric), _places(metric)) for metric in metrics)
    return [system, str(len(results.runs(system))), *figures]


def _means(results: Results, test: str, metrics: Mapping[str, str]) -> list[list[Cell]]:
    return [_row_of_means(results, system, test, metrics) for system in results.study.systems]


def _table_2(results: Results, test: str) -> Table:
    found, metrics = results.sets[test], _TABLE_2 | {"fkgl": "FKGL"}
    # One of several references would be scored against itself and the rest, which is neither a ceiling nor a peer.
    given = {"source": found.sources} | ({"reference": found.references[0]} if len(found.references) == 1 else {})
    scores = {name: results.scores_of(lines, test) for name, lines in given.items()}
    rows: list[list[Cell]] = [
        [name, "", *(Figure(Mean(row[m]), _places(m)) for m in metrics)] for name, row in scores.items()
    ]
    scale = f"SARI is {results.study.sari}, and BLEU {'lowercased' if results.study.lowercase else 'cased'}."
    caption = f"{_described(results, test)} {scale} {_mpmi_scale(results)} {_MEANS}"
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

    def row(label: str, system: str, against: str) -> list[Cell]:
        differences = (_difference(results, system, against, scored_on, metric) for scored_on, metric, _ in columns)
        return [label, str(len(results.shared_seeds(system, against))), *differences]

    rows = [row(name, name, baseline) for name in results.study.systems if name != baseline]
    for name, system in results.study.systems.items():
        if system.against and system.against in results.study.systems:
            rows.append(row(f"{name} (less {system.against})", name, system.against))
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
    else:
        caption += f" {_mpmi_scale(results)}"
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


def _meaning(results: Results) -> Table:
    metrics = {"changed": "changed %", "intact": "intact % of changed", "fkgl": "FKGL"}
    rows = [
        _row_of_means(results, system, OWN, metrics)
        for system in results.study.systems
        if all("meaning" in run.statistics[OWN] for run in results.runs(system))
    ]
    caption = f"{_described(results, OWN)} The verifier's verdicts, for the systems whose outputs it read. {_MEANS}"
    return Table("Meaning", caption, ["system", "seeds", *metrics.values()], rows)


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


def _follows_the_grade(results: Results, suffix: str) -> bool:
    """Whether the baseline writes differently for different grades. If not, a loss has no control to add to."""
    if EVERY_GRADE not in results.sets or GRADE + suffix not in results.study.systems:
        return False
    # Lower grades have more sources, which alone makes a gap. A system that is never told the grade shows how much.
    untold = S2S + suffix if S2S + suffix in results.study.systems else None
    gap = results.difference(GRADE + suffix, untold, EVERY_GRADE, "grade_gap")
    return gap is not None and gap.low >= LEAST_GRADE_GAP


def _claims(results: Results, suffix: str = "") -> Table:
    """Of the four systems whose names end in `suffix`."""
    others = [name for name in results.sets if name not in (OWN, EVERY_GRADE)]
    can_decide = _follows_the_grade(results, suffix)

    def verdict(claim: Claim, test: str) -> str:
        applies = claim.metric in _TABLE_2 or len(results.sets[test].references) <= 1
        found = results.difference(claim.system, claim.against, test, claim.metric) if applies else None
        if found is None:
            return ""
        return claim.for_pairs(len(results.sets[test].pairs)).verdict(found) if can_decide else UNDECIDED

    rows: list[list[Cell]] = []
    for claim in (claim.among(suffix) for claim in CLAIMS):
        test = EVERY_GRADE if claim.in_table_4 else OWN
        if test in results.sets and {claim.system, claim.against} <= {*results.study.systems, None}:
            found = _difference(results, claim.system, claim.against, test, claim.metric)
            elsewhere = ["" if claim.in_table_4 else verdict(claim, name) for name in others]
            seeds = str(len(results.shared_seeds(claim.system, claim.against)))
            paper = Figure(Mean(claim.for_pairs(len(results.sets[test].pairs)).paper), _places(claim.metric))
            rows.append([claim.text, seeds, paper, found, verdict(claim, test), *elsewhere])
    caption = (
        "The paper's difference on Newsela, beside this study's and its 95% interval. A claim is not replicated at the "
        "paper's size if the whole interval falls short of that size. Otherwise it is replicated if the interval "
        "excludes zero, and undecided if it does not. The paper's counts of deletions are scaled from its 25 "
        "sentences to the test set. Nothing corrects for the number of claims."
    )
    if not can_decide:
        caption += f" Here all are undecided, since {GRADE + suffix} is not shown to follow the grade."
    header = ["claim", "seeds", "paper", "here", "verdict", *(f"on {name}" for name in others)]
    return Table(f"The paper's claims{suffix}", caption, header, rows)


def _not_run(results: Results) -> Table:
    seeds = defaultdict(list)
    for system, seed in results.not_run:
        seeds[system].append(str(seed))
    caption = "The plan has these runs too. They have not been run, so no table says anything of them."
    return Table("Not run", caption, ["system", "seeds"], [[name, ", ".join(own)] for name, own in seeds.items()])


def _title(title: str, test: str) -> str:
    return title if test == OWN else f"{title}: {test}"


def _tables(results: Results) -> Iterator[Table]:
    yield from (_not_run(results), _claims(results), _claims(results, TOKEN_ONLY))
    for name, test in results.sets.items():
        if test.references:
            yield from (_table_2(results, name), _differences(results, name))
        if name == OWN and EVERY_GRADE in results.sets:
            yield from (_table_3(results), _table_4(results, "fkgl"), _table_4(results, "mpmi"))
        if len(test.references) == 1:
            yield _table_6(results, name)
    yield from (_meaning(results), _training(results))


def tables(results: Results) -> dict[str, Table]:
    """By the names of their files."""
    return {slug(table.title.replace("'", "")): table for table in _tables(results) if table.rows}
