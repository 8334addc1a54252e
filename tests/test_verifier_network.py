"""The verifier's network against `transformers`, and its way of running against training's."""

import jax
import numpy as np
import pytest

from experiments.verifier.batches import pack_batches
from experiments.verifier.examples import Example
from experiments.verifier.objective import Objective, new_adapter_weights
from softgrade.models.deberta import network
from softgrade.models.deberta.pretrained import Pretrained
from softgrade.models.deberta.scorer import Scorer
from softgrade.models.hub import VERIFIER_BASE, HubModel
from tests.toy_deberta import random_adapter_weights, random_text, write_toy_deberta


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return write_toy_deberta(tmp_path_factory.mktemp("deberta"))


def unadapted(base):
    weights = new_adapter_weights(base, first_layer=1, rank=2, seed=0)
    return Scorer(base, weights | {"pair_head": base.classifier()})


def reference_logits(model, rows):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    reference = transformers.AutoModelForSequenceClassification.from_pretrained(model.name, revision=model.revision)
    with torch.no_grad():
        return np.stack([reference.eval()(torch.tensor(ids)[None]).logits[0].numpy() for ids in rows])


def test_logits_equal_those_of_transformers_at_every_width(toy):
    base = Pretrained(toy)
    lengths = [4, 63, 64, 65, 97, 128, 129, 257, 512]
    pairs = [base.tokenizer.encode(random_text(n // 2 - 1, n), random_text(n - n // 2 - 2, n + 1)) for n in lengths]
    assert [len(pair) for pair in pairs] == lengths
    ours = np.stack([logits.classes for logits in unadapted(base).score(pairs)])
    expected = reference_logits(toy, [pair.ids for pair in pairs])
    assert expected.std(axis=0).min() > 0.02  # Or any network would pass.
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.slow
def test_the_real_base_gives_the_tokens_and_logits_of_transformers():
    model = HubModel.named(VERIFIER_BASE)
    if model.missing():
        pytest.skip(f"needs {VERIFIER_BASE}")
    texts = [
        ("The carriages had left by 6:30, and Zoë couldn’t follow.", "The cars had left.  Zoë could not follow."),
        ("Rivers carry silt to the sea, where it settles in deltas. " * 8, "Rivers take mud to the sea. " * 8),
    ]
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(model.name, revision=model.revision)
    expected_ids = [tokenizer(*pair)["input_ids"] for pair in texts]
    base = Pretrained(model)
    pairs = [base.tokenizer.encode(*pair) for pair in texts]
    assert [pair.ids.tolist() for pair in pairs] == expected_ids
    ours = np.stack([logits.classes for logits in unadapted(base).score(pairs)])
    np.testing.assert_allclose(ours, reference_logits(model, expected_ids), atol=1e-3)


def test_every_distance_has_the_bucket_that_transformers_gives_it():
    torch = pytest.importorskip("torch")
    modeling = pytest.importorskip("transformers.models.deberta_v2.modeling_deberta_v2")
    distances = np.arange(-511, 512)
    expected = modeling.make_log_bucket_position(torch.tensor(distances), 256, 512).numpy() + 256
    np.testing.assert_array_equal(network.position_rows(network.Config(), distances), expected)


def test_a_merged_adapter_gives_the_logits_that_training_saw(toy):
    base = Pretrained(toy)
    weights = random_adapter_weights(base)
    examples = [Example(random_text(5 + 4 * n, n), random_text(30 - n, n), level=n % 3) for n in range(10)]
    pairs = [base.tokenizer.encode(example.source, example.rewrite) for example in examples]
    [batch] = pack_batches([list(zip(examples, pairs, strict=True))])
    classes, tokens = jax.device_get(Objective(base).logits(weights, batch))
    for index, logits in enumerate(Scorer(base, weights).score(pairs)):
        np.testing.assert_allclose(logits.classes, classes[index], atol=1e-4)
        np.testing.assert_allclose(logits.tokens, tokens[batch.pair_of_token == index], atol=1e-4)


def test_a_pairs_logits_do_not_depend_on_the_other_pairs(toy):
    base = Pretrained(toy)
    scorer = Scorer(base, random_adapter_weights(base))
    pairs = [base.tokenizer.encode(random_text(1 + n, n), random_text(50, n)) for n in range(60)]
    together = list(scorer.score(pairs))
    assert len(together) == len(pairs)
    for index in (0, 7, 41, 59):
        [alone] = scorer.score([pairs[index]])
        np.testing.assert_allclose(together[index].classes, alone.classes, atol=1e-4)
        np.testing.assert_allclose(together[index].tokens, alone.tokens, atol=1e-4)
