"""A T5's sizes, and the names of its parameters' parts. This needs no JAX, so that other engines can read them."""

from dataclasses import dataclass

BASE = "base"  # Parameters are {BASE: the pretrained weights, LORA: the adapter, if there is one}.
LORA = "lora"
LORA_SCALE = 2  # α / rank.


@dataclass(frozen=True, kw_only=True)
class Shape:
    """The sizes in a checkpoint's config.json."""

    vocabulary: int
    width: int
    heads: int
    head_width: int
    inner_width: int
    encoder_layers: int
    decoder_layers: int
    buckets: int  # Of relative distances, which all count alike from `farthest` on.
    farthest: int
    epsilon: float
