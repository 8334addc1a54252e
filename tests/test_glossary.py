"""Hard words, the bundled definitions, and the choice of a sense."""

import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.glossary import measure
from softgrade.config import GRADES
from softgrade.leveling.definitions import definitions
from softgrade.leveling.difficulty import grade_of, hard_words
from softgrade.leveling.glossary import Entry, glossary
from softgrade.text.word_roots import american_spelling, dictionary_forms
from softgrade.text.words import words

PASSAGE = [
    "Erosion slowly carves canyons, and glaciers deposit sediment in the valleys below.",
    "Geologists scrutinize these formations to reconstruct the ancient climate.",
]


def defined(*texts, grade=2, kept=()):
    return {entry.term: entry.definition for entry in glossary(texts, grade, kept)}


@pytest.mark.parametrize(
    "text",
    [
        "The puppies chewed my crayons and a marshmallow.",
        "Tecumseh met Sacagawea near Chattanooga.",
        "Baron Ash rode to Glacier Bay.",
        "On the nineteenth day, 3,500 people paid $4.75 for a B52.",
        "See https://example.org/photosynthesis or write to chlorophyll@example.org.",
        "They wouldn’t say, and she’ll ask her neighbour’s favourite colour.",
        "",
    ],
)
def test_what_a_third_grader_knows_or_need_not_know_is_not_hard(text):
    assert hard_words([text], 3) == []


def test_a_word_that_is_common_only_among_adults_is_hard():
    assert set(hard_words(["The federal policy is about kittens."], 3)) == {"federal", "policy"}


def test_a_hard_word_comes_once_in_its_first_form():
    texts = ["Larvae scrutinised it.", "One larva scrutinizes the larva’s food."]
    assert sorted(hard_words(texts, 3)) == ["larvae", "scrutinised"]


def test_a_term_that_opens_a_sentence_is_hard_unless_it_is_a_name_elsewhere():
    assert hard_words(["Photosynthesis feeds us."], 3) == ["photosynthesis"]
    assert hard_words(["Prudence ran home.", "We saw Prudence."], 3) == []


def test_each_grade_has_fewer_hard_words_and_the_hardest_come_first():
    by_grade = [hard_words(PASSAGE, grade) for grade in GRADES]
    for lower, higher in zip(by_grade, by_grade[1:], strict=False):
        assert lower[: len(higher)] == higher
    assert len(by_grade[0]) > len(by_grade[5]) > len(by_grade[-1])


@pytest.mark.parametrize(("easy", "hard"), [("unhappy", "uncanny"), ("fearless", "listless"), ("surfer", "ledger")])
def test_a_word_is_easy_by_its_parts_only_if_it_means_what_they_say(easy, hard):
    assert grade_of(easy) <= 4 < grade_of(hard)


@pytest.mark.parametrize("word", ["promise", "surprised", "four", "hour", "acre", "timbre", "science", "spelled"])
def test_american_words_keep_their_spelling(word):
    assert american_spelling(word) == word


@pytest.mark.parametrize(
    ("texts", "term", "telling_word"),
    [
        (["Light enters the eye through the pupil."], "pupil", "eye"),
        (["Each pupil has a desk."], "pupil", "child"),
        (["Ants dig nests.", "The colony grows fast."], "colony", "living"),
        (["The king taxed the colonies."], "colony", "ruled"),
        (["The vessels sailed out to sea."], "vessel", "ship"),
        (["Blood flows through narrow vessels."], "vessel", "tube"),
        (["They convict him."], "convict", "to find"),
        (["The convict ran."], "convict", "a person"),
        (["She was convicted."], "convict", "to find"),
        (["It was a novel idea."], "novel", "new"),
        (["He wrote a novel."], "novel", "story"),
        (["She went reluctantly."], "reluctant", "not wanting"),
        (["We analysed the fibres."], "analyze", "study"),
    ],
)
def test_the_sense_is_the_passages(texts, term, telling_word):
    assert telling_word in defined(*texts)[term]


@pytest.mark.parametrize(
    "text",
    [
        "He looked at the vessel.",  # No cue.
        "The vessel had blood and a sail in it.",  # As many for one sense as for another.
        "He rode bridled ponies.",  # Only the noun is defined.
        "We saw a zorblax.",
        "We sailed on the Endeavour to Glacier Bay.",
    ],
)
def test_there_is_no_guess_and_no_name(text):
    assert defined(text, grade=3) == {}


def test_a_term_of_two_words_replaces_its_words():
    assert list(defined("Burning fossil fuels makes carbon dioxide.")) == ["carbon dioxide", "fossil fuel"]
    assert list(defined("We found a fossil. Fuel was low.", grade=3)) == ["fossil"]


def test_kept_terms_that_occur_are_listed_at_any_grade_and_only_once():
    texts = ["Glaciers near Lake Mercury make glacial flour.", "The vessel sank."]
    kept = ["Glacier", "Mercury", "glacial flour", "vessel", "volcano"]
    assert glossary(texts, 12, kept) == glossary(texts, 3, kept)
    assert glossary(texts, 12, kept) == [
        Entry("glacial flour", ""),
        Entry("Glacier", definitions()["glacier"][0].definition),
        Entry("Mercury", ""),
        Entry("vessel", ""),
    ]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.one_of(st.text(max_size=30), st.sampled_from(PASSAGE)), max_size=4), st.sampled_from(GRADES))
def test_any_text_gives_sorted_distinct_entries_with_definitions(texts, grade):
    entries = glossary(texts, grade)
    assert [entry.term for entry in entries] == sorted({entry.term for entry in entries})
    assert all(entry.definition for entry in entries)
    assert all(word in " ".join(texts).lower() for word in hard_words(texts, grade) if word.isascii())


def all_senses():
    return [sense for senses in definitions().values() for sense in senses]


def test_definitions_are_short_and_do_not_use_their_own_word():
    assert len(definitions()) > 6000
    assert [sense for sense in all_senses() if not 4 <= len(sense.definition.split()) <= 12] == []
    for sense in all_senses():
        assert not any(sense.term in dictionary_forms(word) for word in words(sense.definition.lower())), sense


def test_definitions_use_easy_words():
    grades = [grade_of(word) for sense in all_senses() for word in words(sense.definition) if word.islower()]
    assert sum(grade <= 3 for grade in grades) > 0.98 * len(grades)


def test_every_sense_can_be_reached():
    assert [term for term in definitions() if american_spelling(term) != term] == []
    # Two usual senses of one part of speech would always tie.
    usual = Counter((sense.term, sense.part_of_speech) for sense in all_senses() if not sense.cues)
    assert [key for key, count in usual.items() if count > 1] == []


def test_the_measure_counts_chosen_outputs_and_writes_a_sheet(tmp_path, capsys):
    outputs = [(1, "It is cold."), (1, "Two glaciers hid a zorblax."), (2, "An avalanche came.")]
    records = tmp_path / "records.jsonl"
    records.write_text("".join(json.dumps({"grade": 3, "rank": rank, "output": text}) + "\n" for rank, text in outputs))
    measure.main([str(records), "--sheet", str(tmp_path / "sheet.jsonl")])
    assert "all: 1 of 2 hard words have an entry (50.0%)" in capsys.readouterr().out
    row = json.loads((tmp_path / "sheet.jsonl").read_text("utf-8"))
    assert (row["term"], row["before"], row["sentence"]) == ("glacier", "It is cold.", "Two glaciers hid a zorblax.")
