"""`evaluate --meaning`: the share of changed outputs that the verifier finds intact."""

import json

import pytest

import softgrade
from softgrade.errors import SoftgradeWarning
from softgrade.verification import loading
from tests.scripted import Trusting

SOURCES = [f"The enormous animal ate {count} apples." for count in range(100)]
SOUND = [source.replace("enormous", "huge") for source in SOURCES]
FAULTY = [source.replace("enormous", "tiny") for source in SOURCES]


@pytest.fixture(autouse=True)
def verifier(small_models, monkeypatch):
    doubting = Trusting({"tiny": 0.9})
    monkeypatch.setattr(loading, "VERIFIERS", [loading.VERIFIERS[0], lambda on_progress: doubting])
    return doubting


@pytest.fixture
def evaluate(cli, tmp_path, monkeypatch):
    def run(*flags, **systems):
        monkeypatch.chdir(tmp_path)
        for name, lines in {"source": SOURCES, "reference": SOUND, **systems}.items():
            (tmp_path / name).write_text("".join(line + "\n" for line in lines), encoding="utf-8")
        return cli("evaluate", "--source", "source", "--references", "reference", "--hypothesis", *systems, *flags)

    return run


def test_copies_do_not_count_as_intact_and_the_rules_count_too():
    changed_numbers = [text.replace(" apples", "7 apples") for text in SOUND]
    outputs = SOURCES[:60] + SOUND[60:70] + FAULTY[70:90] + changed_numbers[90:]
    scores = softgrade.score(SOURCES, outputs, [SOUND], meaning=True)
    assert (scores["changed"], scores["intact"]) == (40, 25)


def test_a_system_that_changes_nothing_has_no_share():
    scores = softgrade.score(SOURCES, SOURCES, [SOUND], meaning=True)
    assert (scores["changed"], scores["intact"]) == (0, None)


def test_without_the_flag_the_verifier_is_not_asked(evaluate, verifier):
    assert "intact" not in json.loads(evaluate("--json", faulty=FAULTY).out)
    assert verifier.pairs == []


def test_outputs_that_the_verifier_chose_get_no_share():
    with pytest.warns(SoftgradeWarning, match="--raw"):
        assert softgrade.score(SOURCES, SOUND, [SOUND], meaning=True)["intact"] is None


def test_systems_are_compared_and_each_rewrite_is_read_once(evaluate, verifier, tmp_path):
    systems = {"poor": SOUND[:20] + FAULTY[20:], "good": SOUND[:90] + FAULTY[90:], "chosen": SOUND}
    found = json.loads(evaluate("--meaning", "--json", "--report", "report.html", **systems).out)["systems"]
    gain = found["good"]["differences"]["intact"]
    assert gain["value"] == pytest.approx(70)
    assert 55 < gain["low"] < 70 < gain["high"] < 85
    assert "intact" not in found["chosen"]["differences"] | found["chosen"]["intervals"]
    assert len(verifier.pairs) == len(set(verifier.pairs)) == 180
    assert "intact % of changed" in (tmp_path / "report.html").read_text("utf-8")
