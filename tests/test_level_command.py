"""`softgrade level` and `softgrade check`, as a user types them."""

import json
import subprocess
import sys
from pathlib import Path

import docx
import pytest

import softgrade
from tests.scripted import ScriptedEngine
from tests.test_leveling import EASY, HARD, MILD, WRONG


@pytest.fixture
def handout(tmp_path, monkeypatch):
    engine = ScriptedEngine({HARD: [EASY, MILD]})
    engine.grades = tuple(range(2, 10))
    monkeypatch.setattr("softgrade.engines.loading.load_engine", lambda *_, **__: engine)
    monkeypatch.setattr("softgrade.cli.rewriting.skills_of", lambda _: engine)
    document = docx.Document()
    document.add_heading("At the zoo")
    document.add_paragraph(HARD)
    document.save(tmp_path / "zoo.docx")
    return tmp_path / "zoo.docx"


def paragraphs(path):
    return [paragraph.text for paragraph in docx.Document(path).paragraphs]


def test_a_file_alone_gets_three_versions_a_review_page_and_five_lines(cli, handout):
    result = cli(handout)
    names = {"zoo.docx", "zoo-grade-5.docx", "zoo-grade-7.docx", "zoo-grade-9.docx", "zoo-review.html"}
    assert {path.name for path in handout.parent.iterdir()} == names
    assert paragraphs(handout.with_name("zoo-grade-9.docx"))[:2] == ["At the zoo", MILD]
    assert paragraphs(handout.with_name("zoo-grade-5.docx"))[:2] == ["At the zoo", EASY]
    assert (result.status, len(result.out.splitlines())) == (0, 5)
    assert "grades 5,7 have the same text" in result.out


def test_nothing_is_replaced_and_a_runs_files_share_a_number(cli, handout):
    (mine := handout.with_name("zoo-grade-3.docx")).write_text("my own work")
    assert cli("level", handout, "--grades", "3,9").status == 0
    assert mine.read_text() == "my own work"
    new = {path.name for path in handout.parent.glob("zoo-2-*")}
    assert new == {"zoo-2-grade-3.docx", "zoo-2-grade-9.docx", "zoo-2-review.html"}


def test_copies_with_signs_have_no_grade_in_their_names(cli, handout):
    assert cli("level", handout, "--grades", "9,3", "--label", "sign").status == 0
    assert paragraphs(handout.with_name("zoo-circle.docx"))[1] == EASY
    assert paragraphs(handout.with_name("zoo-triangle.docx"))[1] == MILD
    assert not list(handout.parent.glob("*grade*"))


def test_each_version_ends_with_its_glossary_unless_declined(cli, handout, tmp_path):
    for folder, flags in (("with", []), ("without", ["--no-glossary"])):
        cli("level", handout, "--grades", 3, "--keep", "consume", "--output", tmp_path / folder, *flags)
    listed, bare = (paragraphs(tmp_path / folder / "zoo-grade-3.docx") for folder in ("with", "without"))
    assert any(text.lower().startswith("consume") for text in listed[2:])
    assert len(bare) == 2


def test_a_text_that_is_as_easy_as_can_be_is_refused_with_its_grade(cli, handout):
    (easy := handout.with_name("easy.txt")).write_text("The cat sat. The dog ran.")
    result = cli(easy)
    assert (result.status, "as low as softgrade goes" in result.err) == (2, True)


def test_without_the_verifier_no_file_is_written(cli, handout, monkeypatch):
    def unavailable(on_progress):
        raise softgrade.SoftgradeError("no network")

    monkeypatch.setattr("softgrade.verification.loading.VERIFIERS", [unavailable])
    assert cli("level", handout) == (2, "", "error: no network\n")
    assert list(handout.parent.glob("zoo*")) == [handout]


def test_check_gives_a_line_for_each_pair(cli, tmp_path):
    (source := tmp_path / "source.txt").write_text(f"{HARD}\n\n{HARD}\n")
    (rewrites := tmp_path / "rewrites.txt").write_bytes(f"\ufeff{EASY}\r\n\r\n{WRONG}\r\n".encode())
    found = [
        json.loads(line)
        for line in cli("check", "--source", source, "--hypothesis", rewrites, "--json").out.splitlines()
    ]
    assert [(row["intact"], len(row["faults"])) for row in found] == [(True, 0), (True, 0), (False, 1)]
    (fault,) = found[2]["faults"]
    assert (fault["code"], HARD[slice(*fault["source"])], WRONG[slice(*fault["output"])]) == ("number", "5", "6")
    rewrites.write_text(EASY)
    assert "has 3 lines, but" in cli("check", "--source", source, "--hypothesis", rewrites).err


def test_check_takes_two_texts_or_two_lists():
    assert not softgrade.check(HARD, WRONG).intact
    assert [verdict.intact for verdict in softgrade.check([HARD, HARD], [EASY, WRONG])] == [True, False]
    with pytest.raises(softgrade.SoftgradeError, match="2 sources but 1 rewrites"):
        softgrade.check([HARD, HARD], [EASY])


def test_importing_the_check_command_leaves_the_function_in_place():
    code = "import softgrade.check; assert callable(softgrade.check)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], check=True)
