"""A draft arrives passage by passage, and can be revised. Engines and verifiers plug into it."""

import subprocess
import sys
from pathlib import Path

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade import Cancelled, SoftgradeError
from softgrade.documents.formats import parse_document
from softgrade.leveling.draft import Draft
from softgrade.leveling.leveler import Leveler
from softgrade.leveling.requests import usual_grades
from softgrade.leveling.suggestions import suggestions
from softgrade.text.alignment import edits_between, with_edits
from softgrade.verification.loading import InTurn
from softgrade.verification.rules import Rules
from tests.scripted import ScriptedEngine, Trusting
from tests.test_leveling import EASY, HARD, MILD, WRONG

TOY = """
import sys
from pathlib import Path

import softgrade


class Plainer(softgrade.Engine):
    def generate(self, requests):
        return [[softgrade.Candidate(request.text.replace("ginormous", "big"))] for request in requests]


class Trusting(softgrade.Verifier):
    def verify(self, pairs):
        return [softgrade.Verdict(risk=0.0) for pair in pairs]


softgrade.load(Plainer(), verifier=Trusting()).level(Path(sys.argv[1]), 2).save(sys.argv[2])
assert "jax" not in sys.modules
"""


def leveler_of(script, doubts=None):
    return Leveler(ScriptedEngine(script), InTurn(Rules(), Trusting(doubts)))


def codes(draft, index, grade):
    return [notice.code for notice in draft.notices(index, grade)]


def test_a_toy_engine_levels_a_word_file_without_jax(tmp_path):
    handout = docx.Document()
    handout.add_heading("Whales")
    handout.add_paragraph("The ginormous animal had one ginormous appetite.")
    handout.save(tmp_path / "in.docx")
    command = [sys.executable, "-c", TOY, tmp_path / "in.docx", tmp_path / "out.docx"]
    subprocess.run(command, cwd=Path(__file__).parents[1], check=True)
    written = [paragraph.text for paragraph in docx.Document(tmp_path / "out.docx").paragraphs]
    assert written == ["Whales", "The big animal had one big appetite."]


def test_a_cancelled_draft_keeps_its_passages_and_goes_on_later():
    draft = Draft(parse_document(f"# One\n\n{HARD}\n\n# Two\n\n{HARD}", markdown=True), [2])
    leveler = leveler_of({HARD: [EASY]})

    def stop_after_a_passage(progress):
        if progress.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        leveler.level(draft, stop_after_a_passage)
    assert draft.outputs(2) == ["One", EASY, "Two", HARD]
    leveler.level(draft)
    assert draft.outputs(2) == ["One", EASY, "Two", EASY]
    assert len(leveler.engine.requests) == 2


def test_the_users_choice_outlasts_leveling_and_stays_in_its_grade():
    draft = Draft(parse_document(HARD), [2, 3])
    draft.restore(0, 3)
    leveler_of({HARD: [EASY, MILD]}).level(draft)
    assert [draft.outputs(grade) for grade in (2, 3)] == [[EASY], [HARD]]
    assert draft.same_versions() == []
    draft.pick(0, 3, EASY)
    assert draft.same_versions() == [[2, 3]]
    with pytest.raises(SoftgradeError, match="no such rewrite"):
        draft.pick(0, 3, "Something else.")


def test_typed_text_is_used_whatever_its_verdict_and_flagged_until_approved():
    draft, leveler = Draft(parse_document(HARD), [2]), leveler_of({})
    draft.write(0, 2, leveler.judge_typed(draft, 0, f" {WRONG}\n"))
    assert (draft.outputs(2), codes(draft, 0, 2)) == ([WRONG], ["check_meaning"])
    draft.approve(0, 2)
    assert codes(draft, 0, 2) == []


def test_accepting_a_suggestion_lowers_the_grade_by_its_gain():
    small = "The animals consumed bananas."
    draft = Draft(parse_document(f"{small} {HARD}"), [2])
    doubts = dict.fromkeys(("huge", "ate", "more"), 0.6)
    leveler_of({HARD: [EASY], small: ["The animals ate bananas."]}, doubts).level(draft)
    first, second = suggestions(draft, 2)
    assert (first.index, second.index, codes(draft, 0, 2)) == (1, 0, ["unsure", "grade_missed"])
    before = draft.fkgl(2)
    draft.pick(first.index, 2, first.options[0].text)
    assert draft.fkgl(2) == pytest.approx(before - first.gain)


def test_asking_for_an_easier_one_searches_lower_and_chooses_nothing():
    draft, leveler = Draft(parse_document(HARD), [9]), leveler_of({HARD: [MILD], (HARD, 2): [EASY]})
    leveler.level(draft)
    assert [option.text for option in leveler.find_easier(draft, 0, 9)] == [EASY]
    assert draft.outputs(9) == [MILD]


def test_the_users_definitions_go_with_the_versions_that_have_the_term():
    draft = Draft(parse_document(HARD), [2, 12])
    leveler_of({HARD: [EASY]}).level(draft)
    draft.restore(0, 12)
    draft.define("beast", "a wild animal")
    draft.define("zoo", "a park for animals")
    own = [{entry.term for entry in draft.glossary(grade)} & {"beast", "zoo"} for grade in (2, 12)]
    assert own == [{"beast", "zoo"}, {"zoo"}]
    draft.define("Zoo", None)
    assert "zoo" not in {entry.term.lower() for entry in draft.glossary(2)}


def test_the_usual_grades_are_ones_that_the_model_knows():
    assert usual_grades(11, (2, 5, 8)) == [2, 5, 8]


TEXTS = st.lists(st.sampled_from(["The", "it", "It", "cat", "ran", "and", "which", ",", ".", "big", "“"]), min_size=1)


@given(TEXTS, TEXTS)
def test_all_the_edits_give_the_rewrite_and_none_the_source(old, new):
    source, rewrite = (" ".join(tokens).replace(" .", ".").replace(" ,", ",") for tokens in (old, new))
    edits = edits_between(source, rewrite)
    assert (with_edits(source, edits), with_edits(source, [])) == (rewrite, source)
    assert all(rewrite[edit.output_start : edit.output_end] == edit.new for edit in edits)
