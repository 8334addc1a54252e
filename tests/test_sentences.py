"""Sentences, and what the FKGL counts."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade.text.readability import fkgl, pooled_readability
from softgrade.text.sentences import sentences

INPUTS = Path(__file__).parent / "inputs"


def test_the_known_faults_are_split_and_counted_rightly(cli):
    for case in map(json.loads, (INPUTS / "sentences.jsonl").read_text("utf-8").splitlines()):
        assert sentences(case["text"]) == case["sentences"]
        assert json.loads(cli("grade", "--json", case["text"]).out)["sentences"] == len(case["sentences"])


def test_more_hard_cases():
    lines = (INPUTS / "more_sentences.txt").read_text("utf-8").splitlines()[1:]
    found = [sentences(line.replace(" | ", " ").replace("|", "")) for line in lines]
    assert found == [[sentence.strip() for sentence in line.split("|")] for line in lines]


@given(st.lists(st.sampled_from([*'aA1.!?… \n"”()[]', "Dr", "St", "[3]", "The", "said"])).map("".join) | st.text())
def test_sentences_lose_only_white_space(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "alike"),
    [
        ("The pho\u00adto\u00adsyn\u00adthe\u00adsis is in\u200bteresting.", "The photosynthesis is interesting."),
        ("Read the page at https://www.example.org/grade-four/index.html?lesson=2.", "Read the page at home."),
        ("Write to office.manager@example.org or see example.co.uk/contact-us.", "Write to us or see us."),
        ("Owls hunt.[1][23] Mice hide[citation needed] and run.² Go.[a]", "Owls hunt. Mice hide and run. Go."),
    ],
)
def test_what_is_not_read_aloud_is_not_counted(text, alike):
    assert pooled_readability([text]) == pooled_readability([alike])


def test_soft_hyphens_in_a_file(cli):
    counts = json.loads(cli("grade", "--json", "--input", INPUTS / "text" / "soft_hyphens.txt").out)
    assert (counts["words"], counts["fkgl"]) == (5, pytest.approx(19.40))
    assert fkgl("Read the page at home.") == pytest.approx(-1.84)


@pytest.mark.parametrize(
    "text",
    [
        (INPUTS / "text" / "spanish.txt").read_text("utf-8"),
        "Le chat dort. Il pleut. Nous mangeons.",
        "Die Pflanzen brauchen Wasser und Licht.",
        "Реки несут песок в море.",
        "河流把沙子带到海里。",
    ],
)
def test_another_language_is_not_measured(cli, text):
    result = cli("grade", text)
    assert (result.status, result.out) == (2, "") and "only for English" in result.err


def test_some_of_another_language_gets_a_warning(cli):
    result = cli("grade", "Plants need water and light to grow well in any garden. Las plantas necesitan agua.")
    assert result.status == 0 and "does not look like English" in result.err


@pytest.mark.parametrize("name", [INPUTS / "text" / "poem.txt", "no-such-file.docx"])
def test_a_files_name_is_not_measured(cli, name):
    result = cli("grade", name)
    assert result.status == 2 and "--input" in result.err
