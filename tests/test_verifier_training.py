"""Training the verifier: its data, its batches, its loop and its calibration."""

import json
import random

import jax
import numpy as np
import pytest

from experiments.verifier import recipe, train
from experiments.verifier.batches import NO_PAIR, WIDTH
from experiments.verifier.calibrate import fit_calibration
from experiments.verifier.examples import DATA, FAULT, FINE, Example, faulty_tokens
from experiments.verifier.figures import auc
from experiments.verifier.measure import is_labelled_place
from experiments.verifier.objective import Objective, new_adapter_weights
from softgrade.models.deberta.adapter import load_adapter
from softgrade.models.deberta.pretrained import Pretrained
from softgrade.verification.learned import LearnedVerifier, calibrated_risk
from softgrade.verification.protocol import Fault
from tests.toy_deberta import random_text, write_toy_deberta


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return Pretrained(write_toy_deberta(tmp_path_factory.mktemp("deberta")))


def toy_groups(seeds):
    """In this language a cart may become a car, but not a dog."""
    groups = []
    for seed in seeds:
        before, after = (random_text(4, n).replace("dog", "cat") for n in (seed, seed + 10_000))
        source, sound, faulty = (f"{before} {word} {after}" for word in ("cart", "car", "dog"))
        groups.append([Example(source, sound, FINE), Example(source, faulty, FAULT, wrong=("dog",))])
    return groups


def trained(base, batches, folder, most_steps=None):
    stage = recipe.Stage(groups=list, rates=(3e-2, 0), warmup=2, most_steps=most_steps)
    state = train.new_state(new_adapter_weights(base, first_layer=1, rank=4, seed=0))
    return train.train_stage(Objective(base), state, stage, batches, folder)


def test_training_teaches_the_verifier_a_fault_and_its_place(base, tmp_path):
    trained(base, train.stage_batches(toy_groups(range(600)), base.tokenizer), tmp_path)
    unseen = [example for group in toy_groups(range(1000, 1020)) for example in group]
    verdicts = LearnedVerifier(base, load_adapter(tmp_path)).verify([(e.source, e.rewrite) for e in unseen])
    assert auc([verdict.risk for verdict in verdicts], [example.level == FAULT for example in unseen]) > 0.95
    found = [e.rewrite[slice(*v.faults[0].output)] for e, v in zip(unseen, verdicts, strict=True) if e.level == FAULT]
    assert found.count("dog") >= 18


def test_a_resumed_stage_ends_as_an_unbroken_one_does(base, tmp_path):
    batches = train.stage_batches(toy_groups(range(60)), base.tokenizer)
    unbroken = trained(base, batches, tmp_path / "unbroken")
    assert trained(base, batches, tmp_path / "resumed", most_steps=2).step == 2 < unbroken.step
    # Were the first two batches read again, these would spoil the result.
    resumed = trained(base, [batches[-1], batches[-1], *batches[2:]], tmp_path / "resumed")
    jax.tree.map(np.testing.assert_array_equal, resumed.weights, unbroken.weights)


def test_batches_hold_each_pair_that_fits_a_row_once_and_whole(base):
    lengths = random.Random(0)
    groups = [
        [Example(random_text(n, n), random_text(lengths.randint(1, 110), k), FINE) for k in range(n % 13 + 1)]
        for n in range(1, 60)
    ]
    encoded = [base.tokenizer.encode(e.source, e.rewrite).ids.tolist() for group in groups for e in group]
    packed = []
    for batch in train.stage_batches(groups, base.tokenizer):
        for index in np.flatnonzero(batch.levels != NO_PAIR):
            packed.append(batch.ids[batch.pair_of_token == index].tolist())
            assert np.argmax(batch.pair_of_token == index) == batch.first_tokens[index]
    assert sorted(packed) == sorted(ids for ids in encoded if len(ids) <= WIDTH)


def test_a_phrase_that_stands_twice_is_faulty_where_it_is_new(base):
    example = Example("the cat sat a dog ran late", "the cat sat a cat ran", FAULT, wrong=("cat",), lost=("late",))
    pair = base.tokenizer.encode(example.source, example.rewrite)
    assert pair.spans[faulty_tokens(example, pair), 1].tolist() == [26, 17]


@pytest.mark.parametrize(("span", "overlaps"), [((0, 4), False), ((0, 5), True), ((10, 15), True), ((11, 15), False)])
def test_a_place_is_found_only_if_it_overlaps_the_label(span, overlaps):
    example = Example("", "the big dog ran", FAULT, wrong=("big dog",))
    assert is_labelled_place(example, Fault("meaning", "", output=span)) == overlaps


def test_calibration_recovers_the_odds_that_made_the_labels():
    draws = np.random.default_rng(0)
    truth = {"constant": -1.0, "pair": 2.0, "tokens": 0.5}
    signals = [{"constant": 1.0, "pair": pair, "tokens": tokens} for pair, tokens in draws.normal(size=(5000, 2))]
    faulty = [draws.random() < calibrated_risk(row, truth) for row in signals]
    assert fit_calibration(signals, faulty) == pytest.approx(truth, abs=0.15)


def test_no_validation_source_is_in_a_training_file():
    def sources(paths):
        rows = [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]
        return {row.get("source_hash") or row["source"] for row in rows}

    validation = set(DATA.glob("*valid*.jsonl"))
    assert validation
    assert not sources(validation) & sources(set(DATA.glob("*.jsonl")) - validation)
