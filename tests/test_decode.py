"""The command and the Python calls, with the bundled model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import softgrade
from softgrade.corpus.starter import ladders
from softgrade.text.readability import fkgl
from tests.test_leveling import EASY, HARD, MILD, WRONG

SENTENCE = "Although the hypothesis was controversial, it eventually gained acceptance."
KEYS = ["index", "paragraph", "grade", "rank", "source", "output", "score", "fkgl", "warnings"]


@pytest.fixture(scope="module")
def bundled():
    return softgrade.load("bilstm")


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_seven_grades_give_seven_lines_that_get_easier(cli):
    lines = cli("decode", "--raw", "--grades", "2-8", SENTENCE).out.splitlines()
    labels, texts = zip(*(line.split(": ", 1) for line in lines), strict=True)
    assert labels == tuple(f"Grade {grade}" for grade in range(2, 9))
    assert fkgl(texts[0]) < fkgl(texts[-1]) < fkgl(SENTENCE)
    assert all(text[0].isupper() and text.endswith(".") and " ." not in text for text in texts)


def test_raw_nbest_gives_distinct_outputs_by_falling_score(cli):
    found = records(cli("decode", SENTENCE, "--grades", 4, "--nbest", 3, "--beam", 5, "--format", "jsonl", "--raw"))
    assert [list(record) for record in found] == [KEYS] * 3
    assert [record["rank"] for record in found] == [1, 2, 3]
    assert len({record["output"] for record in found}) == 3
    assert found[0]["score"] > found[1]["score"] > found[2]["score"]


def test_checked_nbest_gives_the_choice_then_the_usable_then_the_refused_with_why(scripted):
    found = scripted({HARD: [WRONG, MILD, EASY]}).rewrite(HARD, 2, nbest=3)
    assert [(record.rank, record.output) for record in found] == [(1, EASY), (2, MILD), (3, WRONG)]
    assert [[notice.code for notice in record.warnings] for record in found] == [[], [], ["number"]]


def test_blank_lines_stay_in_place(cli, inputs):
    out = cli("decode", "--lines", "--raw", "--grades", 4, stdin=(inputs / "blank_lines.txt").read_bytes()).out
    assert [bool(line.strip()) for line in out.splitlines()] == [True, False, False, True, True]


@settings(max_examples=6)
@given(st.lists(st.sampled_from([ladder.original for ladder in ladders("valid")[:40]]), min_size=1, max_size=3))
def test_output_does_not_depend_on_the_batch(bundled, texts):
    alone, among = bundled.rewrite(texts[-1:], 4, raw=True), bundled.rewrite(["Go. " * 20, *texts], [3, 4], raw=True)
    assert (among[-1].output, among[-1].score) == (alone[0].output, pytest.approx(alone[0].score, abs=1e-4))


def test_a_handout_keeps_its_shape_and_its_odd_characters(cli, inputs):
    source = (inputs / "handout.txt").read_text()
    source += "\nThe committee did not approve the proposal.\n"
    out = cli("decode", "--grades", 4, stdin=source.encode()).out
    assert out.endswith("did not approve the plan.\n")
    assert out.count("\n\n") == source.count("\n\n")
    kept = [
        "Unit 4: Water Around the World\n",
        "Zoë",
        "€5",
        "São Paulo",
        "水",
        "🌊",
        "97.5%",
        "\n- ",
        "\n1. ",
        "<2>",
        "</s>",
    ]
    assert [text for text in [*kept, "https://example.org/water?unit=4"] if text not in out] == []


def test_a_very_long_sentence_passes_through_with_a_warning(bundled):
    text = "The travellers walked " + "and walked " * 150 + "in Zanzibar."
    with pytest.warns(softgrade.SoftgradeWarning, match="tokens, and the model takes|still at FKGL"):
        assert bundled.simplify(text, 3) == text
    assert [notice.code for notice in bundled.rewrite(text, 3)[0].warnings] == ["too_long", "grade_missed"]


def test_text_that_is_easy_enough_stays(bundled):
    assert bundled.simplify("The cat sat.\n\nIt was  warm.\n", 5) == "The cat sat.\n\nIt was  warm.\n"


def test_a_word_that_a_whole_word_model_lacks_is_never_lost_silently(toy_run):
    model = softgrade.load(toy_run)
    (checked,), (raw,) = (model.rewrite("The colossal iguana slept.", 2, raw=raw) for raw in (False, True))
    assert checked.output == "The colossal iguana slept."
    assert checked.warnings[0].code == raw.warnings[0].code == "unknown_word"
    assert "<unk>" not in raw.output


def test_output_is_a_file_for_each_grade_and_never_the_input(cli, toy_run, tmp_path):
    (source := tmp_path / "in.txt").write_text("The colossal dog ran.\n")
    decode = ["decode", "--model", toy_run, "--raw", "--input", source]
    assert cli(*decode, "--output", tmp_path / "out").out == ""
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {
        "grade-2.txt": "The big dog ran.\n",
        "grade-5.txt": "The huge dog ran.\n",
        "grade-8.txt": "The enormous dog ran.\n",
    }
    assert "replaced" in cli(*decode, "--output", tmp_path / "out").err
    assert cli(*decode, "--grades", 2, "--output", source).status == 2
    assert source.read_text() == "The colossal dog ran.\n"


def test_the_search_itself_avoids_and_keeps_terms(cli, toy_run, tmp_path):
    (listed := tmp_path / "avoid.txt").write_bytes(b"\xef\xbb\xbfBIGGER\r\nhuge\r\n")
    out = cli("decode", "--model", toy_run, "--raw", "--grades", 2, "--avoid-file", listed, "The colossal dog ran.").out
    assert out.startswith("The ") and "big" not in out and "huge" not in out
    source = "Many residents purchased boats."
    plain, kept = (cli("decode", "--raw", "--grades", 4, source, *more).out for more in ([], ["--keep", "purchase"]))
    assert "purchased" not in plain and "purchased" in kept


def test_the_environment_names_the_default_model(cli, toy_run, monkeypatch):
    monkeypatch.setenv("SOFTGRADE_MODEL", str(toy_run))
    assert cli("decode", "--raw", "--grades", 5, "The colossal dog ran.").out == "The huge dog ran.\n"


def test_the_format_follows_the_input_or_the_outputs_name(cli, toy_run, tmp_path):
    (source := tmp_path / "in.md").write_text("# The colossal dog ran.\n\n- The colossal **dog** ran.\n")
    decode = ["decode", "--model", toy_run, "--grades", 2, "--input"]
    assert cli(*decode, source).out == "# The colossal dog ran.\n\n- The big **dog** ran.\n"
    assert cli(*decode, source, "--output", word := tmp_path / "out.docx").status == 0
    assert "needs an --output" in cli(*decode, word).err
    assert cli(*decode, word, "--format", "text").out == "The colossal dog ran.\n\n•\tThe big dog ran.\n"
    assert cli(*decode, source, "--format", "html").out.startswith("<!doctype html>")


def test_an_untrained_grade_is_refused_with_those_it_knows(cli, toy_run):
    assert "grade 3: it knows 2,5,8" in cli("decode", "--model", toy_run, "--grades", "2-3", "A dog.").err


def test_a_terminal_is_prompted_for_sentences(toy_run):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, b"The colossal dog ran.\n\nThe colossal cat sat.\n\x04")
    command = [sys.executable, "-m", "softgrade.decode", "--model", toy_run, "--grades", "2", "--raw"]
    result = subprocess.run(
        command, stdin=terminal, cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=300
    )
    os.close(keyboard)
    os.close(terminal)
    assert (result.returncode, result.stdout) == (0, "The big dog ran.\nThe big cat sat.\n")
    assert "Type a sentence" in result.stderr
