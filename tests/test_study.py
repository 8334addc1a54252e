import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from experiments.__main__ import main
from experiments.study import held_out, running
from experiments.study.claims import CLAIMS, NOT_REPLICATED, REPLICATED, UNDECIDED
from experiments.study.plan import PAPERS_SYSTEMS, STARTER, STARTER_RESULTS, TOKEN_ONLY, OtherTest, read_study
from experiments.study.rendering import Figure, Table
from experiments.study.results import Mean, Results
from experiments.study.tables import tables
from softgrade import SoftgradeError, SoftgradeWarning
from softgrade.metrics.significance import Interval
from tests.newsela_fixture import write_aligned
from tests.toys import TINY

NOTEBOOKS = Path(__file__).parents[1] / "experiments" / "notebooks"
TABLES_AND_PLOTS = {"weight_table": 5, "ablation": 8, "your_own_weighting": 2}


@pytest.fixture(scope="module")
def toy_study(tmp_path_factory):
    """The shipped Newsela study, on a fixture and with a tiny network."""
    folder = tmp_path_factory.mktemp("study")
    shipped = STARTER.with_name("newsela.toml").read_text().replace("[0, 1, 2]", "[0]")
    settings = TINY | {"layers": 1, "max_steps": 120, "validate_every": 60}
    (folder / "toy.toml").write_text(
        shipped.replace("data/newsela", str(write_aligned(folder / "newsela")))
        + '[systems.biased]\nmodel_of = "s2s"\npmi_bias = 8\n[settings]\n'
        + "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
    )
    main([str(folder / "toy.toml"), "--out", str(folder / "out")])
    return folder


def rows_of(path):
    return {row["system"]: row for row in csv.DictReader(path.read_text().splitlines())}


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.*")}


def test_table_2_is_what_evaluate_gives_for_the_written_outputs(toy_study, cli):
    out = toy_study / "out"
    texts, table = out / "outputs" / "corpus", rows_of(out / "results" / "table-2.csv")
    assert list(table) == ["source", "reference", *PAPERS_SYSTEMS, "biased"]
    files = {"source": "source", "reference": "reference.0", "s2s+grade+PPMI": "s2s+grade+ppmi.seed-0"}
    for system, name in files.items():
        arguments = ["--source", texts / "source.txt", "--references", texts / "reference.0.txt", "--json"]
        result = cli("evaluate", *arguments, "--hypothesis", texts / f"{name}.txt", "--sari", "star", "--lowercase")
        expected = [json.loads(result.out)[key] for key in ("bleu", "sari", "bleu_st", "length_mae")]
        found = [float(table[system][key]) for key in ("BLEU", "SARI", "BLEU_ST", "length MAE")]
        assert found == pytest.approx(expected, abs=1e-4)


def test_the_table_of_meaning_has_only_the_systems_that_the_verifier_read(toy_study, tmp_path, cli):
    reused = shutil.copytree(toy_study / "out" / "results", tmp_path / "reused")
    (reused / "runs" / "s2s+grade.seed-0.npz").unlink()
    shutil.copytree(toy_study / "out" / "models", tmp_path / "models")
    study = replace(read_study(toy_study / "toy.toml"), meaning=True).only("s2s")
    running.run_study(study, tmp_path, reuse=reused)
    table = rows_of(tmp_path / "results" / "meaning.csv")
    assert list(table) == ["s2s+grade"]
    texts = tmp_path / "outputs" / "corpus"
    files = ["--source", texts / "source.txt", "--references", texts / "reference.0.txt"]
    scores = json.loads(
        cli("evaluate", *files, "--hypothesis", texts / "s2s+grade.seed-0.txt", "--meaning", "--json").out
    )
    assert float(table["s2s+grade"]["changed %"]) == pytest.approx(scores["changed"], abs=1e-4)
    assert float(table["s2s+grade"]["intact % of changed"]) == pytest.approx(scores["intact"], abs=1e-4)


def test_outputs_are_those_of_decode_raw_and_follow_the_grade(toy_study, cli):
    texts = toy_study / "out" / "outputs" / "every-grade"

    def at(grade, name):
        grades, lines = ((texts / f"{part}.txt").read_text().splitlines() for part in ("grades", name))
        return [line for line, own in zip(lines, grades, strict=True) if own == str(grade)]

    model = toy_study / "out" / "models" / "s2s+grade.seed-0"
    result = cli(
        "decode", "--model", model, "--lines", "--raw", "--grades", 4, stdin="\n".join(at(4, "source")).encode()
    )
    assert result.out.splitlines() == at(4, "s2s+grade.seed-0")
    assert len(at(2, "source")) > len(at(4, "source")) > len(at(6, "source"))
    assert all("large" in line for line in at(4, "s2s+grade.seed-0"))
    assert at(2, "s2s.seed-0")[:2] == at(6, "s2s.seed-0")
    assert at(2, "biased.seed-0")[:2] != at(6, "biased.seed-0")


def test_finished_runs_are_skipped_and_a_repeated_run_gives_identical_tables(toy_study, tmp_path, monkeypatch):
    first, trained, train = toy_study / "out" / "results", [], running.run_training
    reused = shutil.copytree(first, tmp_path / "reused")
    (reused / "runs" / "s2s+grade+ppmi.seed-0.npz").unlink()
    monkeypatch.setattr(
        running, "run_training", lambda config, *rest: trained.append(config.loss) or train(config, *rest)
    )
    study = read_study(toy_study / "toy.toml")
    for _ in range(2):
        running.run_study(study, tmp_path / "again", reuse=reused)
    assert trained == ["ppmi"]
    assert files_in(tmp_path / "again" / "results") == files_in(first)
    monkeypatch.setattr(running, "run_training", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        running.run_study(replace(study, settings=study.settings | {"dropout": 0.3}), tmp_path / "other", reuse=first)


def test_so_far_trains_nothing_and_names_the_runs_that_the_tables_lack(toy_study, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(running, "run_training", lambda *_: 1 / 0)
    whole = toy_study / "out" / "results"
    runs = shutil.copytree(whole / "runs", tmp_path / "results" / "runs")
    (runs / "s2s+grade+tfidf.seed-0.npz").unlink()
    shutil.copyfile(runs / "s2s.seed-0.npz", runs / "s2s+grade.seed-1.npz")  # It is not what its name says.
    command = [str(toy_study / "toy.toml"), "--out", str(tmp_path), "--seeds", "0", "1", "--so-far"]
    main(command)
    expected = {name: row for name, row in rows_of(whole / "table-2.csv").items() if "TFIDF" not in name}
    assert rows_of(tmp_path / "results" / "table-2.csv") == expected
    assert "s2s+grade+TFIDF, seed 0; s2s, seed 1; s2s+grade, seed 1" in " ".join(capsys.readouterr().err.split())
    (runs / "s2s+grade.seed-0.npz").unlink()
    with pytest.raises(SoftgradeError, match="no run of the baseline"):
        main(command)


def test_measures_that_hold_rewrites_of_other_examples_are_not_used(toy_study, tmp_path, monkeypatch):
    monkeypatch.setattr(held_out, "_EXAMPLES", 1)
    with pytest.raises(SoftgradeError, match="no run of the baseline"):
        running.run_study(read_study(toy_study / "toy.toml"), tmp_path, reuse=toy_study / "out/results", so_far=True)


def test_a_part_of_a_study_has_only_seeds_that_can_be_set_against_the_baseline():
    part = read_study().within({("s2s+grade", 0), ("s2s+grade", 2), ("s2s", 1), ("s2s", 2), ("s2s+grade+PPMI", 1)})
    assert {name: part.seeds_of(name) for name in part.systems} == {"s2s": [2], "s2s+grade": [0, 2]}


@pytest.mark.filterwarnings("ignore::softgrade.SoftgradeWarning")
def test_the_committed_tables_follow_from_the_committed_measures(public_data, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "run_training", lambda config, *_: pytest.fail(f"{config.out} is not measured"))
    report = running.run_study(read_study(), tmp_path, reuse=STARTER_RESULTS, so_far=True)
    assert report.markdown() == (STARTER_RESULTS / "tables.md").read_text(encoding="utf-8")


def test_the_seeds_flag_replaces_the_studys_and_each_systems_own(monkeypatch):
    def stop(study, *_, **__):
        raise LookupError({tuple(study.seeds_of(name)) for name in study.systems})

    monkeypatch.setattr(running, "run_study", stop)
    with pytest.raises(LookupError, match=r"^\{\(1, 2\)\}$"):
        main(["--seeds", "1", "2"])


def tables_and_plots(notebook):
    shown = [output.get("data", ()) for cell in notebook["cells"] for output in cell.get("outputs", ())]
    return sum("text/markdown" in data or "image/png" in data for data in shown)


@pytest.mark.parametrize("name", TABLES_AND_PLOTS)
def test_the_notebooks_are_committed_with_their_outputs(name):
    assert tables_and_plots(json.loads((NOTEBOOKS / f"{name}.ipynb").read_bytes())) == TABLES_AND_PLOTS[name]


@pytest.mark.parametrize("name", TABLES_AND_PLOTS)
def test_the_notebooks_run(toy_study, tmp_path, monkeypatch, name):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    monkeypatch.setenv("PYTHONPATH", str(NOTEBOOKS.parents[1]))
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    (parameters,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    parameters.source += f"\nSTUDY, RESULTS = {str(toy_study / 'toy.toml')!r}, {str(toy_study / 'out' / 'results')!r}"
    nbclient.execute(notebook, cwd=tmp_path)
    assert tables_and_plots(notebook) == TABLES_AND_PLOTS[name]


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("[systems.x]\nstrenght = 2", "system x: .*did you mean strength"),
        ("[systems.x]\nseed = 2", "seed is set for the whole study"),
        ("[systems.x]\nseeds = [7]", "a seed that the baseline lacks"),
        ("[systems.x]\nseeds = 3", "seeds cannot be 3"),
        ("[systems.x]\nmodel_of = 'y'", "model_of must name"),
        ("[systems.x]\nweighting = 'no_such:thing'", "MODULE:FUNCTION"),
        ("[systems.x]\nagainst = 'y'", "against must name"),
        ("[systems.S2S]", "must differ"),
        ("[tests.x]\ndata = 'asset'", "a grade"),
        ("[system.x]", "no key 'system'"),
    ],
)
def test_a_mistake_in_the_file_is_refused_before_any_run(tmp_path, addition, message):
    (tmp_path / "study.toml").write_text(STARTER.read_text(encoding="utf-8") + addition, encoding="utf-8")
    with pytest.raises(SoftgradeError, match=message):
        read_study(tmp_path / "study.toml")


def test_a_verdict_follows_the_interval_and_the_papers_sign():
    raises = next(claim for claim in CLAIMS if claim.text == "PPMI raises BLEU")  # By 1.04, in the paper.
    for low, high, verdict in [
        (-0.44, 0.12, NOT_REPLICATED),
        (0.1, 0.9, NOT_REPLICATED),
        (-3, -1, NOT_REPLICATED),
        (0.1, 1.5, REPLICATED),
        (2, 3, REPLICATED),
        (-0.1, 1.5, UNDECIDED),
        (np.nan, np.nan, UNDECIDED),
    ]:
        assert raises.verdict(Interval((low + high) / 2, low, high)) == verdict
        assert raises._replace(paper=-1.04).verdict(Interval(-(low + high) / 2, -high, -low)) == verdict


@pytest.mark.filterwarnings("ignore::softgrade.SoftgradeWarning")
@pytest.mark.parametrize("follows", [True, False])
def test_verdicts_need_a_baseline_that_follows_the_grade(follows):
    """Committed runs stand in for the token-only ones. A baseline that ignores the grade writes as s2s does."""
    study = replace(read_study().only(*(name + TOKEN_ONLY for name in PAPERS_SYSTEMS)).with_seeds([0]), tests={})
    stand_ins = {name + TOKEN_ONLY: name if follows else "s2s" for name in PAPERS_SYSTEMS} | {"s2s+grade": "s2s+grade"}
    measures = {
        (name, 0): running.Measures.load(STARTER_RESULTS / "runs" / f"{run.lower()}.seed-0.npz")
        for name, run in stand_ins.items()
    }
    sets = held_out.sets_of(study, running.load_splits(None), "test")
    found = tables(Results(study, "test", sets, running.WordCounts({2: {"a": 1}}), measures))
    verdicts = {row[4] for row in found["the-papers-claims-token-only"].rows}
    assert verdicts == ({REPLICATED, NOT_REPLICATED, UNDECIDED} if follows else {UNDECIDED})
    assert "s2s+grade+PPMI, token only (less s2s+grade, token only)" in [row[0] for row in found["differences"].rows]


def test_every_pair_of_onestopenglish_is_scored_or_accounted_for(public_data):
    with pytest.warns(SoftgradeWarning, match="training lacks: 374; a copy"):
        found = held_out._other("news", OtherTest("onestopenglish"), "test", set(range(2, 10)))
    left_out, _, read = found.left_out.replace(",", "").split()[:3]
    assert len(found.pairs) == int(read) - int(left_out) == 446


def test_text_stays_text_in_each_format():
    from markdown_it import MarkdownIt

    text = r"=1+1 | <b>50% & $5</b> \input{x} *a* _b_ [c](d)"
    table = Table("T", "c", ["text", "n", "d"], [[text, Figure(Mean(-1.0, 0.5)), Figure(Interval(2, 1, 3), 1)]])
    cell = [token for token in MarkdownIt().enable("table").parse(table.markdown()) if token.type == "inline"][-3]
    assert [(child.type, child.content) for child in cell.children] == [("text", text)]
    assert list(csv.reader(table.csv().splitlines())) == [
        ["text", "n", "n spread", "d", "d low", "d high"],
        ["'" + text, "-1.0000", "0.5000", "2.000", "1.000", "3.000"],
    ]
    assert r"50\% \& \$5\textless{}/b\textgreater{} \textbackslash{}input\{x\}" in table.latex()
    assert r"$-$1.00 $\pm$ 0.50 & \textbf{+2.0" in table.latex()
