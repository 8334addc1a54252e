import json
from math import log
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.benchmarks import asset, turkcorpus
from data_prep.downloads import fetch_lines
from softgrade import SoftgradeError, SoftgradeWarning, score
from softgrade.corpus.pair_files import write_splits
from softgrade.corpus.pairs import Pair
from softgrade.leveling.raw import rewrite_pairs
from tests.scripted import ScriptedEngine
from tests.toys import graded_pairs

SOURCE = "the committee did not approve the enormous proposal on tuesday ."
REFERENCE = "the group did not like the big plan ."
OUTPUT = "the committee did not like the big proposal ."
SYSTEMS = "easse/system_outputs/turkcorpus/test/"
KEYS = ("sari", "sari_add", "sari_keep", "sari_delete", "bleu")


@pytest.mark.parametrize(
    ("output", "easse", "star"), [(SOURCE, 6.72, 1.10), (REFERENCE, 83.33, 67.76), (OUTPUT, 57.06, 45.57)]
)
def test_both_saris_on_the_worked_example(output, easse, star):
    for variant, expected in (("easse", easse), ("star", star)):
        scores = score([SOURCE], [output], [[REFERENCE]], sari=variant)
        assert scores["sari"] == pytest.approx(expected, abs=0.005)
        assert f"sari:{variant}" in scores["signature"]


def easse_scores():
    """Computed with EASSE 0.2.4 and sacreBLEU 2.6.0."""
    return json.loads((Path(__file__).parent / "inputs" / "easse_scores.json").read_text())


@pytest.mark.parametrize("expected", easse_scores(), ids=lambda row: f"{row['test_set']}-{row['output']}")
def test_scores_equal_easses(public_data, expected):
    if "sari_star" in expected:
        stem = "easse/test_sets/turkcorpus/legacy/test.8turkers.tok"
        references = [fetch_lines(f"{stem}.turk.{n}") for n in range(8)]
        scores = score(fetch_lines(f"{stem}.norm"), fetch_lines(SYSTEMS + expected["output"]), references, sari="star")
        assert scores["sari"] == pytest.approx(expected["sari_star"], abs=1e-6)
        return
    sources, references = {"asset_test": asset, "turkcorpus_test": turkcorpus}[expected["test_set"]]("test")
    outputs = sources if expected["output"] == "source" else fetch_lines(SYSTEMS + expected["output"])
    scores = score(sources, outputs, references)
    assert [scores[key] for key in KEYS] == pytest.approx([expected[key] for key in KEYS], abs=1e-6)
    lowercased = score(sources, outputs, references, lowercase=True)
    assert lowercased["bleu"] == pytest.approx(expected["bleu_lowercase"], abs=1e-6)


def test_sari_equals_easse_itself():
    easse = pytest.importorskip("easse.sari")
    sources, outputs = [SOURCE, "It's 3.5 miles, roughly."], [OUTPUT, "It is about 3.5 miles."]
    references = [[REFERENCE, "It's about 3.5 miles."], [OUTPUT, "About 3.5 miles."]]
    assert score(sources, outputs, references)["sari"] == pytest.approx(easse.corpus_sari(sources, outputs, references))


def test_tokenised_text_is_not_seen_as_edited():
    text = "The U.S. team did n't win ."
    scores = score([text], [text], [["The team lost ."]])
    assert (scores["sari_add"], scores["sari_delete"], scores["bleu_st"]) == (0, 0, pytest.approx(100))


def test_length_mae_is_a_mean_over_lines_and_references():
    assert (
        score(["s", "s"], ["a b c", "a"], [["a", "a"], ["a b c d", "a b c d e f"]])["length_mae"] == (2 + 0 + 1 + 5) / 4
    )


def test_mpmi_and_grade_mae_worked_by_hand(tmp_path):
    (tmp_path / "p.tsv").write_text("source\ttarget\tgrade\nx\tbig big big dog\t2\ny\tvast dog dog dog\t8\n")
    outputs = ["Big dog", "vast cat", "big"]
    scores = score(outputs, outputs, [outputs], grades=[2, 2, 8], train_data=tmp_path / "p.tsv")
    assert scores["mpmi"] == pytest.approx((log(2) + log(0.5) + 0 + 0 + 0) / 5, abs=1e-6)
    assert scores["mpmi_unseen"] == pytest.approx(3 / 5)
    assert scores["grade_mae"] == pytest.approx((2 - (0.39 * 2 + 11.8 - 15.59) + 8 - (0.39 + 11.8 - 15.59)) / 2)
    alone = score(["x"], ["dog dog vast"], [["x"]], grades=[8], train_data=tmp_path / "p.tsv")
    assert alone["mpmi"] == pytest.approx((2 * log(1.5) + log(2)) / 3, abs=1e-6)


def test_the_signature_names_mpmis_scale(tmp_path):
    (tmp_path / "p.tsv").write_text("source\ttarget\tgrade\tsource_grade\nvast dog\tbig dog\t2\t9\n")
    found = {
        sides: score(["x"], ["big"], [["x"]], grades=[2], train_data=tmp_path / "p.tsv", count_sides=sides)
        for sides in ("target", "both")
    }
    assert [scores["mpmi"] for scores in found.values()] == pytest.approx([0, log(2)], abs=1e-6)
    assert all(f"|mpmi:{sides}|" in scores["signature"] for sides, scores in found.items())


@pytest.mark.filterwarnings("error")
def test_case_on_only_one_side_warns_unless_bleu_is_lowercased():
    cased, lowered = ["The cat sat on the mat.", "It slept."], ["the cat -LRB- Ö -RRB- sat .", "it slept ."]
    with pytest.warns(SoftgradeWarning, match="references are lowercased.*--lowercase"):
        score(cased, cased, [lowered])
    with pytest.warns(SoftgradeWarning, match="references have capitals"):
        score(cased, lowered, [cased])
    score(cased, cased, [lowered], lowercase=True)
    score(lowered, lowered, [lowered])
    score(cased, ["", ""], [cased])


@given(*[st.lists(st.text("ab .,", max_size=12), min_size=2, max_size=2)] * 3)
def test_scores_stay_in_range(sources, outputs, references):
    scores = score(sources, outputs, [references])
    assert all(0 <= scores[key] <= 100 + 1e-9 for key in KEYS)


def test_transposed_or_flat_references_are_refused():
    with pytest.raises(SoftgradeError, match="3 lines, but references.0. has 2"):
        score(["a", "b", "c"], ["a", "b", "c"], [["a", "a"], ["b", "b"], ["c", "c"]])
    with pytest.raises(SoftgradeError, match="not one string"):
        score(["a", "b"], ["a", "b"], ["ab", "ab"])


def test_evaluate_reads_files_and_names_the_variant(cli, tmp_path):
    for name, text in {
        "s": SOURCE,
        "h": OUTPUT + "\r\n",
        "r": "\ufeff" + REFERENCE + "\n",
        "two": "a\nb\n",
        "g": "4",
    }.items():
        (tmp_path / name).write_text(text)
    files = ["evaluate", "--source", tmp_path / "s", "--hypothesis", tmp_path / "h", "--references", tmp_path / "r"]
    scores = json.loads(cli(*files, "--grade-file", tmp_path / "g", "--json").out)
    assert scores["sari"] == pytest.approx(57.06, abs=0.005)
    assert {*KEYS, "bleu_st", "length_mae", "fkgl", "grade_mae", "signature"} <= set(scores)
    assert "SARI (star)" in cli(*files, "--sari", "star").out
    uneven = cli(*files, tmp_path / "two")
    assert (uneven.status, "has 1 lines" in uneven.err, "two has 2" in uneven.err) == (2, True, True)


def test_evaluate_decodes_the_split_that_it_is_given(cli, toy_run, tmp_path):
    splits = graded_pairs()
    splits["valid"] = [pair._replace(target=pair.target + " It did so twice.") for pair in splits["valid"]]
    write_splits(tmp_path, splits)
    found = [
        cli("evaluate", "--model", toy_run, "--data", tmp_path, "--split", name, "--json") for name in ("valid", "test")
    ]
    assert [json.loads(result.out)["length_mae"] for result in found] == [4, 0]


def test_only_unusable_outputs_are_warned_of_each_by_its_cause():
    quoted, lost = 'She said, "It is colossal."', "The colossal dog ran."
    engine = ScriptedEngine({quoted: ['She said, "It is big."'], lost: [""]})
    with pytest.warns(UserWarning) as caught:
        rewrite_pairs(engine, [Pair(source, "Any.", 3) for source in (quoted, lost)], "mine")
    assert [str(each.message) for each in caught] == ["mine: 1 of 2 outputs are blank; they are scored as they stand"]


def test_evaluate_decodes_a_test_split(cli, toy_run, toy_data):
    scores = json.loads(cli("evaluate", "--model", toy_run, "--data", toy_data, "--json").out)
    assert (scores["bleu"], scores["length_mae"]) == (pytest.approx(100), 0)
    assert scores["mpmi"] == pytest.approx(log(3) / 5, abs=1e-6)  # One of five tokens belongs to its grade alone.
