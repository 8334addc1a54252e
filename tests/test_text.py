import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from softgrade import SoftgradeError
from softgrade.corpus.starter import ladders, starter_pairs
from softgrade.documents.plain import Prose, read_by_line
from softgrade.text.grades import format_grades, parse_grades
from softgrade.text.readability import pooled_readability
from softgrade.text.sentences import sentences
from softgrade.text.vocabulary import FIRST_TEXT_ID, UNKNOWN, SubwordVocabulary, WordVocabulary, vocabulary_from_json


@pytest.fixture(scope="module")
def subwords():
    learned = SubwordVocabulary.learn([ladder.original for ladder in ladders("valid")], 600)
    return vocabulary_from_json(json.loads(json.dumps(learned.to_json())))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("I see a cat.\n      It is big.", 2),
        ("Dr. Lee paid $3.50.", 1),
        ("He ran. She hid. They all went home.", 3),
        ("“Stop!” she said. “It is late.” We left at 3:30 p.m. on Friday.", 3),
        ("the cat sat . it was big .", 2),
        ('He said "wait. Then he left. Nobody minded.', 3),
        ("It rained; We left.", 1),
        ("I like art. They like music.", 2),
        ("She said no. Then she left.", 2),
        ("J. K. Rowling lived in the U.S. for a year.", 1),
    ],
)
def test_sentence_counts(text, count):
    assert len(sentences(text)) == count


def test_grade_counts_short_words(cli):
    counts = json.loads(cli("grade", "He and she will be with me.", "--json").out)
    assert counts == {"fkgl": pytest.approx(-1.06), "words": 7, "sentences": 1, "syllables": 7}


def test_fkgl_agrees_with_the_starter_corpus_as_first_measured():
    pairs = starter_pairs("train")[::5]
    for grade, expected in {2: 1.7, 5: 4.5, 8: 8.3}.items():
        assert pooled_readability(p.target for p in pairs if p.grade == grade).fkgl == pytest.approx(expected, abs=0.25)


@pytest.mark.parametrize(
    ("text", "grades"), [("2-4", [2, 3, 4]), ("2–4", [2, 3, 4]), ("3, 5", [3, 5]), ("4-2", [4, 3, 2]), ("4,4", [4])]
)
def test_grades_as_typed(text, grades):
    assert parse_grades(text) == grades
    assert parse_grades(format_grades(grades)) == sorted(grades)


@pytest.mark.parametrize("text", ["", "1", "13", "4.5", "two", "2-", "-3", "2-99999999999"])
def test_bad_grades(text):
    with pytest.raises(SoftgradeError, match="not a grade"):
        parse_grades(text)


@given(st.text() | st.text("aA zZ▁\ue000\ue001012."))
@example("Zoë paid €5 in São Paulo for 水 🌊, <2> </s> <unk>  McDonald's NASA")
def test_subwords_round_trip_any_text_without_a_control_token(subwords, text):
    ids = subwords.encode(text)
    assert subwords.decode(ids) == text
    assert all(index >= FIRST_TEXT_ID for index in ids)


def test_whole_words_keep_case_and_spacing():
    text = 'Dr. Lee\'s "well-known" fee (about $3.50) rose 5%; <2> is text.'
    vocabulary = WordVocabulary.learn([text], 100)
    assert vocabulary.decode(vocabulary.encode(text)) == text
    assert min(vocabulary.encode(text)) >= FIRST_TEXT_ID
    assert vocabulary.encode("Fee") == [UNKNOWN]


def test_whole_words_are_the_most_frequent():
    assert WordVocabulary.learn(["c a b b a b"], 2).to_json()["tokens"] == ["b", "a"]


@given(
    st.text()
    | st.lists(st.sampled_from(["Go on", ". ", "\n", "\n\n", "- ", "1. ", "  ", '"', "it", "\t"])).map("".join)
)
def test_a_document_splits_and_joins_unchanged(text):
    document = Prose(text)
    assert document.render([segment.text for segment in document.segments]) == text
    assert all(segment.text for segment in document.segments)


def test_a_handout_is_read_as_headings_wrapped_sentences_and_items(inputs):
    segments = Prose((inputs / "handout.txt").read_text()).segments
    assert [s.text for s in segments if not s.is_prose] == ["Unit 4: Water Around the World", "Before Friday:"]
    openings = [(s.paragraph, s.text.split()[0]) for s in segments if s.is_prose and s.text != "🌊"]
    assert openings == [(1, "Zoë"), (1, "According"), (3, "Investigate"), (4, "Do"), (5, "Consult"), (6, "A")]


def test_only_line_feeds_end_lines():
    assert len(read_by_line("a\x0cb\u2028c\n\nd").segments) == 3
