"""The learned verifier's verdicts: what holds for any weights, and then what the shipped ones catch."""

import re

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from softgrade.errors import SoftgradeError
from softgrade.models.deberta.adapter import WEIGHTS_FILE, Adapter, load_adapter, save_adapter
from softgrade.models.deberta.pretrained import Pretrained
from softgrade.models.deberta.tokens import CHANGED, KEPT, MOVED, NEITHER, REWRITE, SOURCE
from softgrade.models.hub import VERIFIER_BASE, HubModel
from softgrade.text.words import WORD, words
from softgrade.verification.doubts import DoubtedText, doubtful_places
from softgrade.verification.learned import BUNDLED, load_learned_verifier
from softgrade.verification.protocol import Verdict
from tests.toy_deberta import WORDS, random_adapter_weights, random_text, write_toy_deberta


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return write_toy_deberta(tmp_path_factory.mktemp("deberta"))


def write_adapter(toy, folder, constant=0.0, base=None):
    calibration = {"constant": constant, "pair": 0.3, "tokens": 0.3}
    weights = random_adapter_weights(Pretrained(toy))
    save_adapter(Adapter(base=base or toy.name, revision=None, weights=weights, calibration=calibration), folder)
    return folder


@pytest.fixture(scope="module")
def verifier(toy, tmp_path_factory):
    return load_learned_verifier(folder=write_adapter(toy, tmp_path_factory.mktemp("adapter")))


def test_an_unchanged_text_has_no_risk_however_long(verifier):
    long_text = random_text(2000, 0)
    assert verifier.verify([("the cat", "the  cat\n"), ("", ""), (long_text, long_text)]) == [Verdict()] * 3


def test_a_pair_too_long_to_read_whole_is_refused(verifier):
    just_fits, too_long = verifier.verify([(random_text(300, 0), random_text(n, 1)) for n in (209, 210)])
    assert just_fits.risk < 1
    assert (too_long.risk, [fault.code for fault in too_long.faults]) == (1, ["too_long"])


@pytest.mark.parametrize("pair", [("the cat sat", ""), ("the cat sat", " ... "), ("", "the cat sat")])
def test_a_text_with_no_words_does_not_mean_the_same_as_one_with_some(verifier, pair):
    assert verifier.verify([pair])[0].risk == 1


def test_verdicts_come_in_the_order_of_the_pairs(verifier):
    first, second = ("the cart left", "the car left"), ("a big dog ran", "a dog sat")
    pairs = [first, ("same", "same"), second, first]
    risks = [verdict.risk for verdict in verifier.verify(pairs)]
    assert len(set(risks)) == 3
    assert risks == pytest.approx([verifier.verify([pair])[0].risk for pair in pairs], abs=1e-5)
    assert verifier.verify([]) == []


def test_a_safe_rewrite_has_no_places(toy, tmp_path):
    trusting = load_learned_verifier(folder=write_adapter(toy, tmp_path, constant=-10.0))
    [verdict] = trusting.verify([("the cart left", "the car left")])
    assert verdict.risk < 0.1
    assert verdict.faults == ()


def test_a_base_that_is_not_there_is_a_plain_error(toy, tmp_path):
    with pytest.raises(SoftgradeError, match="gone has no config.json"):
        load_learned_verifier(folder=write_adapter(toy, tmp_path, base=str(tmp_path / "gone")))


texts = st.lists(st.sampled_from([*WORDS, "cars.", "Zoë’s", "水", "🙂", "[SEP]", "(", "\n"]) | st.text(max_size=4)).map(
    " ".join
)


@given(source=texts, rewrite=texts)
@example(source="the cat \udcff sat", rewrite="the \ud83d dog sat")
def test_places_are_whole_words_that_the_message_quotes(verifier, source, rewrite):
    [verdict] = verifier.verify([(source, rewrite)])
    assert 0 <= verdict.risk <= 1
    assert bool(verdict.faults) == (verdict.risk > 0.1)
    if not (words(source) and words(rewrite)):
        return
    for text, side in ((source, "source"), (rewrite, "output")):
        word_spans = [match.span() for match in re.finditer(WORD, text)]
        covered = []
        for fault in verdict.faults:
            if span := getattr(fault, side):
                assert span[0] in [start for start, _ in word_spans]
                assert span[1] in [end for _, end in word_spans]
                assert f"“{text[slice(*span)]}”" in fault.message
                covered += range(*span)
        assert len(covered) == len(set(covered))


def test_tokens_know_their_side_and_edit(toy):
    pair = Pretrained(toy).tokenizer.encode("late the big cart left", "the big car left late")
    assert pair.sides.tolist() == [NEITHER, *[SOURCE] * 5, NEITHER, *[REWRITE] * 5, NEITHER]
    assert pair.edits[pair.sides == SOURCE].tolist() == [MOVED, KEPT, KEPT, CHANGED, KEPT]
    assert pair.edits[pair.sides == REWRITE].tolist() == [KEPT, KEPT, CHANGED, KEPT, MOVED]


def test_a_separator_typed_in_a_text_does_not_part_it(toy):
    pair = Pretrained(toy).tokenizer.encode("the [SEP] cat", "the dog")
    assert np.sum(pair.sides == NEITHER) == 3


def doubted(text, doubts):
    """Each word or mark is a token, with a doubt of 0.01 unless `doubts` has another."""
    tokens = list(re.finditer(r"\w+|\S", text))
    return DoubtedText(text, np.array([t.span() for t in tokens]), np.array([doubts.get(t[0], 0.01) for t in tokens]))


def places(source, rewrite, in_source, in_rewrite):
    faults = doubtful_places(doubted(source, in_source), doubted(rewrite, in_rewrite))
    return [(f.source and source[slice(*f.source)], f.output and rewrite[slice(*f.output)]) for f in faults]


@pytest.mark.parametrize(
    ("rewrite", "in_source", "in_rewrite", "expected"),
    [
        ("The old cars left only in winter.", {}, {"cars": 0.05}, [("carriages", "cars")]),
        ("The old train cars left only in winter.", {}, {"cars": 0.9}, [("carriages", "train cars")]),
        ("The old cars left only in winter.", {}, {"old": 0.5, "cars": 0.9}, [("old carriages", "old cars")]),
        ("The old cars left only in winter.", {"carriages": 0.6}, {"cars": 0.9}, [("carriages", "cars")]),
        ("The old carriages left.", {"only": 0.9, "in": 0.6, "winter": 0.7}, {}, [("only in winter", None)]),
        ("The old red carriages left only in winter.", {}, {"red": 0.9}, [(None, "red")]),
        ("The old cars left in winter.", {"only": 0.9}, {"cars": 0.4}, [("only", None), ("carriages", "cars")]),
        ("The old cars left in winter.", {"only": 0.9}, {"cars": 0.2}, [("only", None)]),
        ("The old carriages left; only in winter.", {}, {";": 0.9}, [(None, "left")]),
    ],
)
def test_doubts_become_places(rewrite, in_source, in_rewrite, expected):
    assert places("The old carriages left only in winter.", rewrite, in_source, in_rewrite) == expected


def test_the_shipped_adapter_is_small_and_names_the_pinned_base():
    adapter = load_adapter(BUNDLED)
    assert HubModel(adapter.base, adapter.revision) == HubModel.named(VERIFIER_BASE)
    assert (BUNDLED / WEIGHTS_FILE).stat().st_size < 40e6


@pytest.mark.slow
def test_the_shipped_verifier_passes_sound_rewrites_and_finds_faults():
    if HubModel.named(VERIFIER_BASE).missing():
        pytest.skip(f"needs {VERIFIER_BASE}")
    source = "Beavers construct dams from branches, and the ponds that form may protect them from predators."
    sound = "Beavers build dams from branches. The ponds that form may keep them safe from predators."
    faults = {
        "stones": sound.replace("branches", "stones"),
        "farmers": sound.replace("predators", "farmers"),
        "break": sound.replace("build", "break"),
    }
    passed, *refused = load_learned_verifier().verify([(source, text) for text in (sound, *faults.values())])
    assert passed.intact
    for (word, rewrite), verdict in zip(faults.items(), refused, strict=True):
        assert not verdict.intact
        assert word in rewrite[slice(*verdict.faults[0].output)]
