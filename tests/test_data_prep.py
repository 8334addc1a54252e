import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher

import pytest

from data_prep.alignment import align
from data_prep.benchmarks import benchmark_sources
from data_prep.detokenize import detokenize
from data_prep.downloads import fetch
from data_prep.filters import Filters
from data_prep.near_copies import NearCopies
from data_prep.onestopenglish import articles
from data_prep.prepare import corpus_of, prepare, prepare_open_corpora
from data_prep.records import RawPair
from data_prep.wikipedia import kauchak
from softgrade.corpus.starter import starter_pairs

PROTECTED = "The café on the hill was built in 1920 by a family of bakers from Lyon."


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("The players ' bus -LRB- No. 5 -RRB- ca n't stop .", "The players' bus (No. 5) can't stop."),
        ("'' Rain '' is a song ; it sold 5 % more .", '"Rain" is a song; it sold 5% more.'),
        ("He called it `` a ` fair ' deal '' in the U.S. .", "He called it \"a 'fair' deal\" in the U.S."),
    ],
)
def test_treebank_tokens_become_text(tokens, text):
    assert detokenize(tokens) == text


def test_alignment_finds_splits_and_merges_and_skips_the_rest():
    hard = [
        "The old mill, which stood by the river, burned down.",
        "Critics were scathing.",
        "Bees need flowers.",
        "Flowers need rain.",
    ]
    easy = [
        "The old mill stood by the river.",
        "It burned down.",
        "Here is a new idea.",
        "Bees need flowers and flowers need rain.",
    ]
    assert align(hard, easy) == [(hard[0], f"{easy[0]} {easy[1]}"), (f"{hard[2]} {hard[3]}", easy[3])]


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [
        ("The enormous dog ran home.", "The big dog ran home.", None),
        ("The dog ran home, but it rained.", "The dog ran home. But it rained.", None),
        ("The dog ran home.", "", "no target"),
        ("The dog ran home.", "The dog, ran home.", "a copy"),
        ("The dog ran home.", "the dog ran", "not whole sentences"),
        ("The dog (; born here) ran.", "The dog ran.", "damaged text"),
        ("The dog " + "ran " * 50 + "home.", "The dog ran.", "over 50 words"),
        ("The dog ran home.", "A cat sat at home.", "loosely aligned"),
        ("The enormous dog ran home.", "The dog ran 5 miles.", "a new number"),
        ("The big dog ran home.", "The enormous dog ran home.", "a harder target"),
        (PROTECTED, "The café was built in 1920.", "near ASSET or TurkCorpus"),
    ],
)
def test_each_filter(source, target, reason):
    assert Filters([PROTECTED]).reason_to_drop(RawPair(source, target, "c")) == reason


def test_near_copies_survive_respelling_edits_and_embedding():
    near = NearCopies([PROTECTED])
    assert "the cafe on the hill was built in 1920 , by a family of bakers from lyon ." in near
    assert "The old café on the hill was opened in 1921 by a family of bakers from Lyon." in near
    assert f"Many towns have such a place, and most are new. {PROTECTED} It has since closed." in near
    assert "The bridge over the river was painted by a team of artists last year." not in near


def test_every_pair_is_accounted_for_and_a_held_out_source_leaves_training():
    source = "The enormous dog ran home."
    raw = [
        RawPair(source, "The big dog ran home.", "a", "one", "test"),
        RawPair(source, "The big dog ran home.", "b"),
        RawPair(source, "The huge dog ran home.", "b"),
        RawPair("The enormous cat sat.", "The big cat sat.", "a", "two", "train"),
    ]
    splits, outcomes = prepare(raw, [PROTECTED])
    assert [pair.target for pair in splits["train"]] == ["The big cat sat."]
    assert {name: counts.total() for name, counts in outcomes.items()} == {
        "read": 4,
        "a repeat": 1,
        "held out elsewhere": 1,
        "kept": 2,
    }


def plain(text):
    return re.findall("[a-z]+", text.lower().replace("'", "").replace("’", ""))


def leaks(texts, protected):
    """Independent of the filter: a shared run of words finds suspects, and their edit similarity decides."""
    by_run = defaultdict(list)
    for words in map(plain, protected):
        for start in range(max(1, len(words) - 4)):
            by_run[tuple(words[start : start + 5])].append(tuple(words))
    return {
        suspect
        for words in map(plain, set(texts))
        for suspect in {s for start in range(len(words)) for s in by_run.get(tuple(words[start : start + 5]), ())}
        if SequenceMatcher(None, words, suspect).ratio() >= 0.9
    }


@pytest.fixture(scope="module")
def prepared(public_data):
    return prepare_open_corpora().splits


def test_no_benchmark_source_or_near_copy_reaches_training(prepared):
    protected = benchmark_sources()
    assert len(leaks((pair.source for pair in kauchak()), protected)) >= 84  # So this check can see a leak.
    training = prepared["train"] + starter_pairs("train")
    assert leaks((text for pair in training for text in (pair.source, pair.target)), protected) == set()


def test_documents_stay_in_one_split(prepared):
    documents = {split: {pair.document for pair in pairs} for split, pairs in prepared.items()}
    assert max(Counter(name for names in documents.values() for name in names).values()) == 1
    news = {
        split: len({p.document for p in pairs if corpus_of(p) == "onestopenglish"}) for split, pairs in prepared.items()
    }
    assert news == {"train": 151, "valid": 19, "test": 19}


def test_onestopenglish_is_decoded_from_both_of_its_encodings(public_data):
    letters = Counter("".join(s for article in articles() for s in article.levels["Advanced"]))
    assert letters["’"] > 2000
    assert not any(letters[wrong] for wrong in "ÕÒÐ\n")


def test_the_aligner_agrees_with_the_published_alignment(public_data):
    text = fetch("onestopenglish/Sentence-Aligned/ADV-ELE.txt").read_text(errors="replace")
    published = {
        "".join(plain(lines[0])): "".join(plain(lines[1]))
        for block in text.split("*******")
        if len(lines := block.strip().split("\n")) == 2
    }
    ours = [pair for a in articles("valid") for pair in align(a.levels["Advanced"], a.levels["Elementary"])]
    compared = [
        (published[key], "".join(plain(easy))) for hard, easy in ours if (key := "".join(plain(hard))) in published
    ]
    findable = {"".join(plain(s)) for a in articles("valid") for s in a.levels["Advanced"]} & set(published)
    assert len(compared) > 0.95 * len(findable) > 50
    assert sum(theirs in mine for theirs, mine in compared) / len(compared) > 0.95
