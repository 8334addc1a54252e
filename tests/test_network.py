import jax
import jax.numpy as jnp
import numpy as np
import pytest

from softgrade.config import ModelConfig, make_config
from softgrade.corpus.batches import Batch, pad
from softgrade.models.bilstm.model import BiLSTM
from softgrade.text.vocabulary import END, WordVocabulary

SIZES = {"embedding_size": 6, "hidden_size": 5, "attention_size": 4}
SHAPES = {"paper": {"layers": 2, "copy_gate": False, "grade_every_step": False}, "small": {}}
SOURCE, TARGET = [5, 14, 15, 16, 15, END], [16, 15, 17, END]


def randomised(shape):
    """Random everywhere, so that no path is hidden behind a bias or gate that starts at zero."""
    model = BiLSTM(ModelConfig(**SIZES, **SHAPES[shape]), WordVocabulary("abcdef"))
    rng = np.random.default_rng(0)
    shapes = jax.eval_shape(model.init, jax.random.key(0))
    return model, jax.tree.map(lambda leaf: rng.normal(0, 0.6, leaf.shape).astype(np.float32), shapes)


def teacher_forced(model, params, sources, targets, width):
    batch = Batch(pad(sources, len(sources), width), pad(targets, len(targets), width), np.full(len(sources), 4))
    return np.asarray(jax.jit(model.log_probs)(params, batch))


@pytest.mark.parametrize("shape", SHAPES)
def test_padding_and_neighbours_change_nothing(shape):
    model, params = randomised(shape)
    alone = teacher_forced(model, params, [SOURCE], [TARGET], 6)
    among = teacher_forced(model, params, [[], SOURCE, [7] + [18] * 10], [[], TARGET, [19] * 11], 11)
    np.testing.assert_allclose(among[1, :4], alone[0, :4], atol=1e-5)
    assert np.isfinite(among).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_steps_equal_teacher_forcing_and_sum_to_one(shape):
    model, params = randomised(shape)
    memory, state = jax.jit(model.encode, static_argnums=(2, 3))(params, pad([SOURCE], 1, 6), 1, 4)
    step, stepped = jax.jit(model.step), []
    for previous, token in zip([0, *TARGET], TARGET, strict=False):
        log_probs, state = step(params, memory, state, jnp.array([[previous]]))
        assert np.exp(log_probs).sum() == pytest.approx(1, abs=1e-5)
        stepped.append(log_probs[0, 0, token])
    np.testing.assert_allclose(stepped, teacher_forced(model, params, [SOURCE], [TARGET], 6)[0, :4], atol=1e-5)


def test_the_paper_network_equals_its_equations_in_numpy():
    model, p = randomised("paper")
    embedding = p["embedding"]["embedding"]

    def dense(name, x):
        return x @ p[name]["kernel"] + p[name].get("bias", 0)

    def cell(name, x, h, c):
        write, forget, new, show = np.split(
            x @ p[name]["inputs"]["kernel"] + p[name]["inputs"]["bias"] + h @ p[name]["recurrent"], 4
        )
        c = c / (1 + np.exp(-forget - 1)) + np.tanh(new) / (1 + np.exp(-write))
        return np.tanh(c) / (1 + np.exp(-show)), c

    def stack(name, inputs):
        for layer in range(2):
            h, c, outputs = np.zeros(5), np.zeros(5), []
            for x in inputs:
                h, c = cell(f"{name}_{layer}", x, h, c)
                outputs.append(h)
            inputs = outputs
        return np.array(inputs)

    encoded = np.hstack([stack("forward", embedding[SOURCE]), stack("backward", embedding[SOURCE[::-1]])[::-1]])
    start = np.tanh(dense("start", encoded.mean(0)))
    first, second, previous, expected = (start, start), (start, start), np.zeros(6), []
    for token in TARGET:
        first = cell("decoder_0", previous, *first)
        energy = np.exp(
            np.tanh(dense("attention_keys", encoded) + dense("attention_query", first[0])) @ p["attention_vector"]
        )
        context = energy / energy.sum() @ encoded
        first = cell("decoder_1", context, *first)
        second = cell("decoder_2", first[0], *second)
        logits = embedding @ np.tanh(dense("readout", np.hstack([previous, second[0], context]))) + p["output_bias"]
        expected.append(logits[token] - np.log(np.exp(logits).sum()))
        previous = embedding[token]
    np.testing.assert_allclose(teacher_forced(model, p, [SOURCE], [TARGET], 6)[0, :4], expected, atol=1e-4)


@pytest.mark.parametrize("words", [1000, 50_000])
def test_the_paper_preset_has_marians_parameter_count(words):
    model = BiLSTM(make_config("paper").model, WordVocabulary([str(n) for n in range(words)]))
    total = sum(leaf.size for leaf in jax.tree.leaves(jax.eval_shape(model.init, jax.random.key(0))))
    assert round((total - 513 * model.vocabulary_size) / 1e6, 1) == 66.9


def test_without_its_token_the_grade_does_not_reach_the_model():
    plain, graded = (BiLSTM(ModelConfig(grade_token=on), WordVocabulary("ab")) for on in (False, True))
    assert plain.source_ids([14], 2) == plain.source_ids([14], 8)
    assert graded.source_ids([14], 2) != graded.source_ids([14], 8)
