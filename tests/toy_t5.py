"""A T5 with random weights, in a folder as the hub would give it."""

import io
import json

import jax
import numpy as np
import sentencepiece
from flax.traverse_util import flatten_dict
from safetensors.numpy import save_file

from softgrade.lexical.counts import WordCounts
from softgrade.models.folder import TrainedModel, save_model
from softgrade.models.t5.model import T5
from softgrade.models.t5.network import Network
from softgrade.models.t5.pretrained import Pretrained, checkpoint_names
from tests.toys import graded_pairs

CONFIG = {
    "model_type": "t5",
    "feed_forward_proj": "gated-gelu",
    "tie_word_embeddings": False,
    "decoder_start_token_id": 0,
    "vocab_size": 192,
    "d_model": 32,
    "num_heads": 2,
    "d_kv": 8,
    "d_ff": 48,
    "num_layers": 1,
    "num_decoder_layers": 2,
    "relative_attention_num_buckets": 8,
    "relative_attention_max_distance": 12,
    "layer_norm_epsilon": 1e-6,
}


def write_toy_t5(folder, **sizes):
    texts = [text for pair in graded_pairs()["train"] for text in pair[:2]]
    texts += [f"{task} for grade {grade}:" for task in ("Rewrite", "Shorten") for grade in range(10)]
    pieces, special = io.BytesIO(), {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=pieces, model_type="bpe", vocab_size=90, minloglevel=2, **special
    )
    (folder / "spiece.model").write_bytes(pieces.getvalue())
    (folder / "config.json").write_text(json.dumps(CONFIG | sizes))
    shape, rng = Pretrained.named(str(folder)).shape(), np.random.default_rng(0)
    shapes = flatten_dict(Network(shape, 0).base_shapes(), sep="/")

    def random(name):
        sizes = shapes[name].shape
        return (
            1 + rng.normal(0, 0.1, sizes)
            if len(sizes) == 1
            else rng.normal(0, 0.3 if "output/" in name else 0.15, sizes)
        )

    save_file(
        {stored: random(own).astype(np.float32) for stored, own in checkpoint_names(shape)},
        folder / "model.safetensors",
    )
    return folder


def write_toy_model(base, folder, rank=2, seed=0):
    """A model folder on that base: a random adapter or, with rank 0, a full set of weights."""
    model = T5(pretrained=base, lora_rank=rank, max_length=40, grade_token=True)
    rng = np.random.default_rng(seed)
    if rank:
        params = jax.tree.map(lambda like: rng.normal(0, 0.1, like.shape), model.trainable_shapes()) | {"base": {}}
    else:
        params = {"base": jax.tree.map(lambda array: array + rng.normal(0, 0.05, array.shape), base.weights())}
    trained = TrainedModel(
        model=model,
        params=params,
        word_counts=WordCounts({2: {"big": 1}}),
        grades=(2, 5, 8),
        origin=("random",),
        loss="ppmi",
        beam=3,
        length_normalization=1.0,
        condenses=True,
    )
    save_model(trained, folder)
    return folder
