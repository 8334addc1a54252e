"""What is searched, what is chosen and what is said, with scripted candidates."""

import random
from itertools import product

import pytest

from softgrade import SoftgradeError, SoftgradeWarning
from softgrade.documents.plain import Prose
from softgrade.leveling.choice import choose
from softgrade.leveling.options import Option
from softgrade.leveling.passages import passages
from softgrade.text.readability import fkgl

HARD = "The enormous animals consumed 5 additional bananas."
MILD = "The enormous animals ate 5 more bananas."
EASY = "The huge beasts ate 5 more bananas."
WRONG = "The huge beasts ate 6 more bananas."


def codes(record):
    return [notice.code for notice in record.warnings]


def test_each_grade_gets_the_nearest_candidate_from_any_grade(scripted):
    model = scripted({(HARD, 2): [MILD], (HARD, 9): [EASY]})
    assert [round(fkgl(text)) for text in (EASY, MILD)] == [2, 9]
    assert [record.output for record in model.rewrite(HARD, [2, 9])] == [EASY, MILD]
    assert sorted(model.asked) == [(HARD, 2), (HARD, 9)]


def test_a_wrong_fact_is_refused_and_the_reason_is_given(scripted):
    assert scripted({HARD: [WRONG, EASY]}).rewrite(HARD, 2)[0].output == EASY
    (kept,) = scripted({HARD: [WRONG]}).rewrite(HARD, 2)
    assert (kept.output, kept.score) == (HARD, None)
    assert [notice.message for notice in kept.warnings] == [
        "kept as written: the rewrite turns 5 into 6",
        f"this sentence is still at FKGL {fkgl(HARD):.1f}",
    ]


def test_a_blank_output_never_passes_silently(scripted):
    (checked,), (raw,) = (scripted({HARD: [""]}).rewrite(HARD, 2, raw=raw) for raw in (False, True))
    assert (checked.output, codes(checked)[0], raw.output, codes(raw)) == (HARD, "empty", "", ["empty"])


def test_meaning_comes_before_the_grade(scripted):
    (record,) = scripted({HARD: [(EASY, 0.1), MILD]}).rewrite(HARD, 2)
    assert (record.output, codes(record)) == (MILD, ["grade_missed"])


def test_a_neighbour_is_milder_after_a_refusal_and_bolder_otherwise(scripted):
    refused, timid = scripted({HARD: [WRONG], (HARD, 5): [EASY]}), scripted({HARD: [MILD], (HARD, 3): [EASY]})
    assert refused.rewrite(HARD, 4)[0].output == timid.rewrite(HARD, 4)[0].output == EASY


def test_a_second_pass_is_checked_against_the_first_source(scripted):
    assert scripted({HARD: [MILD], MILD: [EASY]}).rewrite(HARD, 2)[0].output == EASY
    assert scripted({HARD: [MILD], MILD: [WRONG]}).rewrite(HARD, 2)[0].output == MILD
    assert scripted({HARD: [(MILD, 0.7)], MILD: [(EASY, 0.7)]}).rewrite(HARD, 2)[0].output == MILD


def test_a_passage_at_the_grade_stays_although_one_sentence_is_hard(scripted):
    model, text = scripted({HARD: [EASY]}), "We went to the zoo on a hot day. " * 5 + HARD
    assert model.simplify(text, 4) == text
    assert model.asked == []


def test_only_as_much_is_changed_as_the_grade_needs(scripted):
    other = HARD.replace("5", "7")
    model = scripted({HARD: [(EASY, 0.7)], other: [EASY.replace("5", "7")]})
    assert [record.output for record in model.rewrite(f"{HARD} {other}", 8)] == [HARD, EASY.replace("5", "7")]


def test_of_two_at_one_fkgl_the_commoner_word_wins(scripted):
    source, rare, common = (f"The man was {word}." for word in ("exceedingly intoxicated", "daft", "drunk"))
    assert scripted({source: [rare, common]}).rewrite(source, 2)[0].output == common


@pytest.mark.parametrize("seed", range(20))
def test_the_choice_lands_about_as_near_as_any_combination(seed):
    rng = random.Random(seed)

    def sentence(hard):
        return Option(" ".join(["Animal"] * hard + ["Cat"] * (12 - hard)) + ".")

    options = [[sentence(hard) for hard in (6, *rng.sample(range(6), 2))] for _ in range(5)]

    def miss(picked):
        return abs(fkgl(" ".join(option.text for option in picked)) - 7)

    assert miss(choose(options, 7, lambda text: 0)) <= min(map(miss, product(*options))) + 0.8


def test_a_long_document_is_leveled_in_passages_that_end_with_paragraphs():
    segments = Prose("Title\n\n" + "\n\n".join(["The dog ran to the old red barn and hid. " * 10] * 5)).segments
    assert [(part[0], len(part)) for part in passages(segments)] == [(1, 20), (21, 20), (41, 10)]


def test_a_kept_term_survives_in_any_inflection(scripted):
    kept = "Each huge animal ate 5 more bananas."
    assert scripted({HARD: [EASY, kept]}).rewrite(HARD, 2, keep="ANIMAL")[0].output == kept
    assert codes(scripted({HARD: [EASY]}).rewrite(HARD, 2, keep=["animal"])[0])[0] == "keep"
    with pytest.warns(SoftgradeWarning, match="does not have these terms to keep: zebra"):
        scripted({}).rewrite(HARD, 2, keep="zebra, banana")


def test_an_avoided_term_goes_even_from_easy_text_or_is_reported(scripted):
    source, other = "The mice ran to the barn.", "The rats ran to the barn."
    assert scripted({source: [source, other]}).rewrite(source, 8, avoid="mouse")[0].output == other
    (record,) = scripted({}).rewrite(source, 8, avoid="mouse")
    assert [notice.message for notice in record.warnings] == ["could not avoid mouse"]
    assert scripted({HARD: [EASY, MILD]}).rewrite(HARD, 2, avoid="beast")[0].output == MILD
    with pytest.raises(SoftgradeError, match="cannot both keep"):
        scripted({}).rewrite(source, 8, keep="mice", avoid="mouse")


def test_a_changed_quotation_is_marked_or_on_request_left_alone(scripted):
    text = f"“Look. {HARD} It is considerably irritating,” the attendant remarked immediately."
    model = scripted({HARD: [EASY], "X,” the attendant remarked immediately.": ["X,” the man said right away."]})
    assert codes(model.rewrite(text, 2)[1]) == ["quotation"]
    outputs = [record.output for record in model.rewrite(text, 2, keep_quotes=True)]
    assert outputs == ["“Look.", HARD, "It is considerably irritating,” the man said right away."]


def test_blanks_addresses_and_labels_survive(scripted):
    text = "b) Vegetation manufactures nourishment through ______ at https://example.org/a_b?c=1."
    masked = "Vegetation manufactures nourishment through X at Y."
    model = scripted({masked: ["Plants make food at Y.", "Plants make food through X at Y."]})
    assert model.simplify(text, 3) == "b) Plants make food through ______ at https://example.org/a_b?c=1."


def test_answers_on_one_line_and_form_fields_are_left_alone(scripted):
    model = scripted({})
    model.rewrite("Identification number: ________\n\n(a) evaporation (b) condensation (c) precipitation.", 2)
    assert model.asked == []


def test_condensing_shortens_text_that_is_easy_already(scripted):
    source, short = "The old dog ran home when the rain began to fall.", "The dog ran home."
    model = scripted({source: [short]})
    assert (model.simplify(source, 8), model.simplify(source, 8, condense=True)) == (source, short)
