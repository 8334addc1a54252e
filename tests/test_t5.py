"""The network, against `transformers` and against itself."""

import json
import shutil

import jax
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import softgrade
from softgrade.corpus.batches import Batch, pad
from softgrade.models.t5.model import T5
from softgrade.models.t5.pretrained import Pretrained
from softgrade.text.readability import fkgl

SMALL = "google/flan-t5-small"


def t5(pretrained, rank=0):
    return T5(pretrained=pretrained, lora_rank=rank, max_length=128, grade_token=True)


@pytest.fixture(scope="module")
def toy(toy_t5):
    """With an adapter that is not zero."""
    model, rng = t5(Pretrained.named(str(toy_t5)), rank=2), np.random.default_rng(0)
    adapter = jax.tree.map(lambda a: rng.normal(0, 0.1, a.shape).astype(np.float32), model.trainable_shapes())
    return model, adapter | {"base": model.pretrained.weights()}


def test_logits_equal_transformers_on_a_padded_batch(hub_model):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    model = t5(hub_model(SMALL))
    # The longest passes 128 tokens, where relative distances stop counting.
    texts = ["The tide eroded the cliff.", "It rained, and so the river rose. " * 16, "Go."]
    source = pad([model.source_ids(model.tokenize(text), 4) for text in texts], 3, 170)
    target = pad([[*model.tokenize(text), model.end_id] for text in reversed(texts)], 3, 165)
    theirs = transformers.T5ForConditionalGeneration.from_pretrained(model.pretrained.file("config.json").parent)
    with torch.no_grad():
        ids, labels = torch.tensor(source).long(), torch.tensor(target).long()
        expected = theirs(input_ids=ids, attention_mask=ids != 0, labels=labels).logits.numpy()
    ours = np.asarray(jax.jit(model.network.logits)(model.init(jax.random.key(0)), source, target))
    assert (target != 0).sum(1).max() > 128
    assert np.abs(ours - expected)[target != 0].max() < 1e-3


@pytest.mark.parametrize(
    "text",
    [
        "Łódź is in Poland, and 水 means water.",
        "If x < 3 and y > {z}, then x² + ½ ≠ 5 ~ 6 🌊.",
        "Zoë said “it’s 20 °C” in São Paulo… <extra_id_0> </s> <pad> a▁b",
    ],
)
def test_characters_that_t5_lacks_come_through(hub_model, text):
    model = t5(hub_model(SMALL))
    assert model.unknown_id not in model.tokenize(text)
    assert model.detokenize(model.tokenize(text), text) == text
    reordered = " ".join(reversed(text.split()))
    assert model.detokenize(model.tokenize(reordered, text), text) == reordered


def test_every_beams_cached_score_equals_teacher_forcing(toy):
    """Beams overtake each other, and run past several chunks of the cache."""
    model, params = toy
    texts = ["The colossal dog ran.", "The 水 hid. The goat sat. The Ł ate."]
    sources = pad([model.source_ids(model.tokenize(text), 4) for text in texts], 2, 40)
    memory, state = jax.jit(model.encode, static_argnums=(2, 3))(params, sources, 3, 20)
    state = state._replace(slots=state.slots.repeat(3, 1))
    step, rng, rows = jax.jit(model.step), np.random.default_rng(0), np.arange(2)[:, None]
    tokens, totals = np.zeros((2, 3, 1), np.int32), np.zeros((2, 3))
    for _ in range(20):
        scores, state = step(params, memory, state, tokens[..., -1])
        parents, words = rng.integers(0, 3, (2, 3)), rng.integers(3, 90, (2, 3))
        totals = totals[rows, parents] + np.asarray(scores)[rows, parents, words]
        tokens = np.concatenate([tokens[rows, parents], words[..., None]], -1)
        state = state._replace(slots=state.slots[rows, parents])
    batch = Batch(sources.repeat(3, 0), tokens[..., 1:].reshape(6, -1), np.full(6, 4))
    np.testing.assert_allclose(totals.ravel(), jax.jit(model.log_probs)(params, batch).sum(1), rtol=1e-5)
    possible = np.isfinite(scores[:, 0, model.vocabulary.stand_ins.start : model.vocabulary.stand_ins.stop])
    assert possible.sum(1).tolist() == [0, 2]


def test_an_adapter_equals_its_sum_with_the_weights(toy):
    model, params = toy
    merged = jax.tree.map(np.array, params["base"])
    for path, down in jax.tree.leaves_with_path(params["lora"]):
        if path[-1].key == "down":
            adapter, base = params["lora"], merged
            for part in path[:-1]:
                adapter, base = adapter[part.key], base[part.key]
            base["kernel"] += 2 * (down @ adapter["up"]).T
    batch = Batch(pad([[5, 6, 7, 1]], 1, 5), pad([[8, 9, 1]], 1, 3), np.array([4]))
    plain = jax.jit(t5(model.pretrained).log_probs)
    adapted = jax.jit(model.log_probs)(params, batch)
    np.testing.assert_allclose(adapted, plain({"base": merged}, batch), atol=1e-5)
    assert not np.allclose(adapted, plain(params, batch), atol=1e-2)


def test_weights_in_several_files_read_as_one(toy_t5, tmp_path):
    folder = shutil.copytree(toy_t5, tmp_path / "sharded")
    arrays = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    places = {name: f"model-{number % 2}.safetensors" for number, name in enumerate(arrays)}
    for file in set(places.values()):
        save_file({name: array for name, array in arrays.items() if places[name] == file}, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    whole, sharded = (jax.device_get(Pretrained.named(str(path)).weights()) for path in (toy_t5, folder))
    np.testing.assert_equal(sharded, whole)


def test_another_architecture_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "t5", "feed_forward_proj": "relu"}')
    with pytest.raises(softgrade.SoftgradeError, match="is not a Flan-T5"):
        Pretrained.named(str(tmp_path)).shape()


def test_the_bundled_adapter_eases_a_sentence_and_keeps_its_odd_words(hub_model):
    hub_model("google/flan-t5-base")
    source = "Although Łukasz purchased numerous lanterns, he subsequently donated them to the 水 festival."
    (raw,) = softgrade.load("t5").rewrite([source], 3, raw=True, beam=1)
    assert raw.fkgl < fkgl(source) - 4
    assert "Łukasz" in raw.output
