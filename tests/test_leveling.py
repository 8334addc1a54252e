"""What is searched, what is chosen and what is said, with scripted candidates."""

import random
from itertools import product

import pytest

from softgrade import Candidate, Engine, SoftgradeError, SoftgradeWarning, Verdict, load
from softgrade.documents.formats import parse_document
from softgrade.leveling.choice import choose
from softgrade.leveling.options import Option
from softgrade.leveling.passages import passages
from softgrade.leveling.settings import MOST_RISK
from softgrade.leveling.suggestions import suggestions
from softgrade.text.readability import fkgl
from softgrade.verification import loading
from tests.scripted import ScriptedEngine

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
    (kept,) = scripted({HARD: [HARD.replace("5", "6")]}).rewrite(HARD, 2)
    assert (kept.output, kept.score) == (HARD, None)
    assert [notice.message for notice in kept.warnings] == [
        "kept as written: the rewrite turns 5 into 6",
        f"this sentence is still at FKGL {fkgl(HARD):.1f}",
    ]


def test_a_blank_output_never_passes_silently(scripted):
    (checked,), (raw,) = (scripted({HARD: [""]}).rewrite(HARD, 2, raw=raw) for raw in (False, True))
    assert (checked.output, codes(checked)[0], raw.output, codes(raw)) == (HARD, "empty", "", ["empty"])


def test_meaning_comes_before_the_grade(scripted):
    draft = scripted({HARD: [EASY, MILD]}, {"huge beasts": 0.4}).level(HARD, 2)
    assert (draft.text(2), codes(draft.records[0])) == (MILD, ["grade_missed"])
    assert [option.text for option in suggestions(draft, 2)[0].options] == [EASY]


def test_a_doubtful_rewrite_that_is_used_is_flagged_with_its_words(scripted):
    (record,) = scripted({HARD: [EASY]}, {"beasts": MOST_RISK}).rewrite(HARD, 2)
    assert [(notice.code, "beasts" in notice.message) for notice in record.warnings] == [("check_meaning", True)]


def test_only_the_grade_that_is_far_off_takes_a_doubtful_rewrite(scripted):
    model = scripted({HARD: [EASY, MILD]}, {"huge beasts": MOST_RISK})
    assert [record.output for record in model.rewrite(HARD, [2, 5])] == [EASY, MILD]


def test_a_higher_limit_on_risk_makes_the_choice_bolder_too(scripted):
    model = scripted({HARD: [EASY, MILD]}, {"huge beasts": MOST_RISK})
    assert model.rewrite(HARD, 5, most_risk=2 * MOST_RISK)[0].output == EASY


def test_one_bad_word_is_put_right_and_the_rest_is_used(scripted):
    source = "The carriages were enormous, and they moved sluggishly."
    model = scripted({source: ["The cars were huge. They moved slowly."]}, {"cars": 0.8})
    assert model.rewrite(source, 2)[0].output == "The carriages were huge. They moved slowly."
    assert {pair[0] for pair in model.learned.pairs} == {source}


def test_the_search_goes_on_from_just_before_a_fault(scripted):
    source = "Old carriages then transported numerous passengers."
    script = {
        source: ["Old cars then took off."],
        (source, "Old carriages"): ["Old carriages then moved lots of folks."],
    }
    model = scripted(script, {"cars": 0.9, "took off": 0.8})
    assert model.rewrite(source, 2)[0].output == "Old carriages then moved lots of folks."


def test_an_engine_that_reads_is_told_the_fault(scripted):
    model = scripted({HARD: [WRONG.replace("6", "6 or 7")]}, {"huge": 0.9, "ate": 0.9, "more": 0.9})
    model.engine.reads_feedback = True
    model.rewrite(HARD, 2)
    assert any("turns 5 into 6" in " ".join(request.feedback) for request in model.engine.requests)
    assert not any(request.prefix for request in model.engine.requests)


def test_sound_edits_of_two_candidates_are_joined(scripted):
    source = "Residents then purchased the enormous vehicles."
    halves = ["Folks then bought the enormous vehicles.", "Residents then purchased the huge cars."]
    assert scripted({source: halves}).rewrite(source, 2)[0].output == "Folks then bought the huge cars."


def test_nearby_grades_are_tried_for_what_is_still_too_hard(scripted):
    milder, bolder = scripted({(HARD, 5): [EASY]}), scripted({HARD: [MILD], (HARD, 3): [EASY]})
    assert milder.rewrite(HARD, 4)[0].output == bolder.rewrite(HARD, 4)[0].output == EASY


def test_a_second_pass_is_checked_against_the_first_source(scripted):
    hard, mild, easy = (f"On that day, {text[0].lower()}{text[1:]}" for text in (HARD, MILD, EASY))
    model = scripted({hard: [mild], mild: [easy]})
    assert model.rewrite(hard, 2)[0].output == easy
    assert (hard, easy) in model.learned.pairs


def test_a_rewrite_that_could_not_be_chosen_is_not_verified(scripted):
    harder = "The extraordinarily enormous animals consumed 5 additional bananas."
    model = scripted({(HARD, 4): [MILD], HARD: [harder]})
    model.rewrite(HARD, 4)
    assert (HARD, 5) in model.asked
    assert model.learned.pairs == [(HARD, MILD)]


def test_a_passage_at_the_grade_stays_although_one_sentence_is_hard(scripted):
    model, text = scripted({HARD: [EASY]}), "We went to the zoo on a hot day. " * 5 + HARD
    assert model.simplify(text, 4) == text
    assert model.asked == []


def test_only_as_much_is_changed_as_the_grade_needs(scripted):
    other = HARD.replace("5", "7")
    model = scripted({HARD: [EASY.replace("huge", "vast")], other: [EASY.replace("5", "7")]}, {"vast": 0.1})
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

    assert miss(choose(options, [7])[7]) <= min(map(miss, product(*options))) + 0.8


@pytest.mark.parametrize("seed", range(30))
def test_a_lower_grade_is_never_harder(seed):
    rng = random.Random(seed)

    def sentence():
        words = rng.choices(["animal", "cat", "cat", "elephants", "dog. The"], k=rng.randint(3, 25))
        return Option(f"The {' '.join(words)} ran.", verdict=Verdict(rng.random() / 4))

    chosen = choose([[sentence() for _ in range(4)] for _ in range(rng.randint(1, 6))], [7, 2, 3, 5, 9])
    levels = [fkgl(" ".join(option.text for option in chosen[grade])) for grade in sorted(chosen)]
    assert levels == sorted(levels)


def test_a_passage_never_crosses_a_heading():
    segments = parse_document("# One\n\nA dog ran.\n\nIt hid.\n\n# Two\n\nA cat sat.", markdown=True).segments
    assert passages(segments) == [[1, 2], [4]]


def test_a_long_document_is_leveled_in_passages_that_end_with_paragraphs():
    segments = parse_document(
        "Title\n\n" + "\n\n".join(["The dog ran to the old red barn and hid. " * 10] * 5)
    ).segments
    assert [(part[0], len(part)) for part in passages(segments)] == [(1, 20), (21, 20), (41, 10)]


def test_a_kept_term_survives_in_any_inflection(scripted):
    kept = "Each huge animal ate 5 more bananas."
    assert scripted({HARD: [EASY, kept]}).rewrite(HARD, 2, keep="ANIMAL")[0].output == kept
    repaired, refused = scripted({HARD: [EASY]}).rewrite(HARD, 2, keep=["animal"], nbest=2)
    assert (repaired.output, codes(refused)) == (HARD.replace("additional", "more"), ["keep"])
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


def test_a_condensed_rewrite_may_lose_a_number_but_not_change_one(scripted):
    source = "The old bridge, which opened in 1932, carries 8 lanes."
    model = scripted({source: ["The old bridge carries 6 lanes.", "The old bridge carries 8 lanes."]})
    found = model.rewrite(source, 8, condense=True, nbest=2)
    assert [(record.output[-8], codes(record)) for record in found] == [("8", []), ("6", ["number"])]


@pytest.mark.parametrize("denial", ["cannot", "hardly", "may", "do not as a rule"])
def test_condensing_never_hides_a_lost_denial_or_hedge_from_the_verifier(scripted, denial):
    source = f"Penguins {denial} fly."
    model = scripted({source: ["Penguins fly."]})
    model.rewrite(source, 8, condense=True)
    assert model.learned.pairs == [(source, "Penguins fly.")]


def test_avoiding_a_term_comes_before_condensing_and_a_risk_taken_for_it_is_flagged(scripted):
    source, avoiding = "We purchased very old ships.", "We bought very old ships."
    model = scripted({source: ["We purchased old ships.", avoiding]}, {"bought": 0.1})
    (record,) = model.rewrite(source, 8, condense=True, avoid="purchase", most_risk=0.05)
    assert (record.output, codes(record)) == (avoiding, ["check_meaning"])


def test_a_quoted_word_is_not_found_inside_another(scripted):
    source = "He replied “no” to the enormous proposal."
    kept = scripted({"He replied “X” to the enormous proposal.": ["He said “X” to the huge plan."]})
    assert kept.rewrite(source, 2, keep_quotes=True)[0].output == "He said “no” to the huge plan."
    changed = scripted({source: ["He said “not yet” to the huge plan."]}).rewrite(source, 2, nbest=2)
    assert "quotation" in codes(next(record for record in changed if "not yet" in record.output))


def test_a_long_sentence_is_ended_at_a_joint_for_the_engine_to_go_on(scripted):
    first, rest = "The old river bends to the west", "meets the cold and stormy northern sea."
    source = f"{first}, where it {rest}"
    model = scripted({(source, f"{first}."): [f"{first}. There it {rest}"]})
    assert model.rewrite(source, 2)[0].output == f"{first}. There it {rest}"


def test_a_split_that_the_engine_does_not_go_on_from_is_not_used(scripted):
    first = "The old river bends to the west"
    source = f"{first}, where it meets the cold and stormy northern sea."
    assert scripted({(source, f"{first}."): [f"{first}."]}).rewrite(source, 2)[0].output == source


def test_a_rewrite_that_was_cut_off_is_not_repaired():
    class CutOff(Engine):
        def generate(self, requests):
            return [[Candidate("The huge glacier moved. It carried rocks that", ended=False)] for _ in requests]

    source = "The enormous glacier moved, and it carried rocks that eventually destroyed several villages."
    assert load(CutOff()).rewrite(source, 2)[0].output == source


def test_a_sentence_at_its_grade_stays_whatever_other_grades_are_asked_for(scripted):
    plain = "The people of the village wanted a new bridge over the river."
    model = scripted({plain: ["The town wanted a new bridge."]})
    assert 5 < fkgl(plain) <= 6
    outputs = {record.grade: record.output for record in model.rewrite(f"{plain} {HARD}", [2, 6]) if not record.index}
    assert outputs == {2: "The town wanted a new bridge.", 6: plain}


@pytest.mark.parametrize(
    "rewrite", ["“We surrender our guns,” he said.", "He said, “We surrender. Go.”", "We surrender, he said."]
)
def test_marks_that_move_or_go_are_a_changed_quotation(scripted, rewrite):
    source = "“We surrender,” the exhausted commander immediately declared."
    records = scripted({source: [rewrite]}).rewrite(source, 2, nbest=2)
    assert "quotation" in codes(next(record for record in records if record.output == rewrite))


def test_without_the_verifier_the_text_stays_and_one_warning_says_why(monkeypatch):
    def unavailable(on_progress):
        raise SoftgradeError("no network")

    monkeypatch.setattr(loading, "VERIFIERS", [unavailable])
    with pytest.warns(SoftgradeWarning, match="stays as it is.*no network.*--raw") as caught:
        assert load(ScriptedEngine({HARD: [EASY]})).simplify(f"{HARD} {HARD}", 2) == f"{HARD} {HARD}"
    assert len(caught) == 1
