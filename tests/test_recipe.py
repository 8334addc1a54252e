"""The training pairs of the bundled models, and the tally of its reading."""

import random

import pytest

from experiments.bilstm.caution import attested, undo
from experiments.reading import fingerprint, sample, tally
from experiments.variation import WordSwapper, curl_quotes
from softgrade.corpus.pairs import Pair
from softgrade.leveling.records import Rewrite


def test_only_a_substitution_made_once_is_undone():
    pair = Pair("They purchased it from the old blacksmith today.", "They bought it from the old worker today.", 3)
    known = attested([[pair], [Pair("We purchased it.", "We bought it.", 3)]], 2)
    assert undo(pair, lambda edit: edit.key not in known).target == "They bought it from the old blacksmith today."


def test_a_swap_changes_both_sides_alike():
    swapper = WordSwapper(["See the quokka."] * 5, familiar={"see", "the"}, common={"the", "ran"})
    swapped = swapper.swap(Pair("Soon the dog ran, and hid.", "Soon the dog ran. It hid.", 2), 1, random.Random(0))
    assert swapped[:2] == ("Soon the quokka ran, and hid.", "Soon the quokka ran. It hid.")


def test_quotation_marks_curl_towards_their_text():
    assert curl_quotes(Pair('"It\'s mine," she said.', "", 2)).source == "“It’s mine,” she said."


def test_a_label_counts_only_for_the_text_that_was_read():
    def record(index, grade, output):
        fields = {"paragraph": 0, "rank": 1, "score": None, "fkgl": None, "warnings": ()}
        return Rewrite(index=index, grade=grade, source=f"s{index}", output=output, **fields)

    drawn = sample([f"s{index}" for index in range(100)])
    assert {grade: len(sentences) for grade, sentences in drawn.items()} == {2: 30, 5: 30, 8: 30}
    assert len(set().union(*drawn.values())) == 90
    labels = {
        fingerprint(record(0, 2, "").source, "good"): "intact",
        fingerprint(record(1, 2, "").source, "bad"): "grammar",
    }
    outputs = [record(0, 2, "good"), record(1, 2, "bad"), record(2, 2, "s2"), record(0, 2, "other")]
    assert tally(outputs, labels) == (4, 2, 1, 1)


def parsed(annotated):
    """From word/tag/relation/head[/lemma], so that no parser is needed."""
    spacy = pytest.importorskip("spacy")
    rows = [item.split("/") for item in annotated.split()]
    words, tags, relations, heads = zip(*(row[:4] for row in rows), strict=True)
    kinds = {"NNP": "PROPN", "NN": "NOUN", "VB": "VERB", "JJ": "ADJ"}
    return spacy.tokens.Doc(
        spacy.blank("en").vocab,
        words=list(words),
        spaces=[word not in ",." for word in (*words[1:], ".")],
        tags=list(tags),
        pos=[kinds.get(tag) or kinds.get(tag[:2]) or ("PUNCT" if tag in ",." else "X") for tag in tags],
        deps=list(relations),
        heads=list(map(int, heads)),
        lemmas=[row[4] if len(row) > 4 else row[0].lower() for row in rows],
    )


@pytest.mark.parametrize(
    ("annotated", "halves"),
    [
        (
            "Ann/NNP/nsubj/1 ran/VBD/ROOT/1 home/RB/advmod/1 ,/,/punct/1 singing/VBG/advcl/1/sing songs/NNS/dobj/4"
            " ././punct/1",
            ("Ann ran home.", "Ann sang songs."),
        ),
        (
            "Dogs/NNS/nsubj/2 can/MD/aux/2 dig/VB/ROOT/2 holes/NNS/dobj/2 and/CC/cc/2 chase/VB/conj/2 cats/NNS/dobj/5"
            " ././punct/2",
            ("Dogs can dig holes.", "They can chase cats."),
        ),
        (
            "Dogs/NNS/nsubj/3 do/VBP/aux/3 not/RB/neg/3 dig/VB/ROOT/3 holes/NNS/dobj/3 and/CC/cc/3 chase/VB/conj/3"
            " cats/NNS/dobj/6 ././punct/3",
            None,  # The second half would lose its "not".
        ),
    ],
)
def test_a_sentence_is_cut_only_where_both_halves_stay_true(annotated, halves):
    doc = parsed(annotated)
    from experiments.bilstm.rules.splitting import split

    assert split(doc) == halves


def test_plain_words_take_the_old_words_form_and_depend_on_the_grade():
    doc = parsed(
        "We/PRP/nsubj/1 purchased/VBD/ROOT/1/purchase an/DT/det/4 enormous/JJ/amod/4 bicycle/NN/dobj/1 ././punct/1"
    )
    from experiments.bilstm.rules.wording import reworded

    assert [reworded(doc, grade) for grade in (4, 8, 9)] == [
        "We bought a huge bike.",
        "We bought a huge bicycle.",
        "We purchased an enormous bicycle.",
    ]
