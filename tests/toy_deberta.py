"""A tiny random DeBERTa-v3 classifier, in the files that `transformers` writes. Making it needs no PyTorch."""

import json

import jax
import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from experiments.verifier.objective import new_adapter_weights
from softgrade.models.hub import HubModel

WORDS = ["the", "a", "cart", "car", "left", "came", "early", "late", "big", "small", "dog", "cat", "ran", "sat"]
SPECIAL = ["[PAD]", "[CLS]", "[SEP]", "[UNK]"]
PIECES = [*SPECIAL, *(f"▁{word}" for word in WORDS), "▁", "s", ".", ","]
HIDDEN, EXPANDED, LAYERS, BUCKETS = 16, 24, 3, 32
CONFIG = {
    "model_type": "deberta-v2",
    "vocab_size": len(PIECES),
    "hidden_size": HIDDEN,
    "pooler_hidden_size": HIDDEN,
    "intermediate_size": EXPANDED,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": 2,
    "position_buckets": BUCKETS,
    "max_position_embeddings": 512,
    "layer_norm_eps": 1e-7,
    "id2label": {"0": "contradiction", "1": "entailment", "2": "neutral"},
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


def write_toy_deberta(folder):
    (folder / "config.json").write_text(json.dumps(CONFIG))
    save_file(_random_weights(), folder / "model.safetensors", metadata={"format": "pt"})
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in PIECES], unk_id=PIECES.index("[UNK]")))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", pair="[CLS] $A [SEP] $B:1 [SEP]:1", special_tokens=[("[CLS]", 1), ("[SEP]", 2)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return HubModel.named(str(folder))


def random_text(tokens, seed):
    return " ".join(np.random.default_rng(seed).choice(WORDS, tokens))


def random_adapter_weights(base):
    """Unlike a new adapter's, every one of these arrays has an effect."""
    random = np.random.default_rng(1)
    weights = new_adapter_weights(base, first_layer=1, rank=2, seed=0)
    return jax.tree.map(lambda array: random.normal(0, 0.3, array.shape).astype(np.float32), weights)


def _random_weights():
    matrices = {"pooler.dense": (HIDDEN, HIDDEN), "classifier": (3, HIDDEN)}
    norms = ["deberta.embeddings.LayerNorm", "deberta.encoder.LayerNorm"]
    for index in range(LAYERS):
        layer = f"deberta.encoder.layer.{index}"
        for name in ("self.query_proj", "self.key_proj", "self.value_proj", "output.dense"):
            matrices[f"{layer}.attention.{name}"] = (HIDDEN, HIDDEN)
        matrices[f"{layer}.intermediate.dense"] = (EXPANDED, HIDDEN)
        matrices[f"{layer}.output.dense"] = (HIDDEN, EXPANDED)
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]

    random = np.random.default_rng(0)
    weights = {
        "deberta.embeddings.word_embeddings.weight": random.normal(0, 1, (len(PIECES), HIDDEN)),
        "deberta.encoder.rel_embeddings.weight": random.normal(0, 1, (2 * BUCKETS, HIDDEN)),
    }
    for name, shape in matrices.items():
        weights[f"{name}.weight"] = random.normal(0, 0.3, shape)
        weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        weights[f"{name}.weight"] = random.normal(1, 0.1, HIDDEN)
        weights[f"{name}.bias"] = random.normal(0, 0.1, HIDDEN)
    return {name: array.astype(np.float32) for name, array in weights.items()}
