"""One layer of T5 version 1.1 (Raffel et al. 2020), with LoRA (Hu et al. 2022) on each of its matrices."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.ad_checkpoint import checkpoint_name
from jaxtyping import Array, Float

from softgrade.models.precision import matmul
from softgrade.models.protocol import Dropout
from softgrade.models.t5.attention import Heads, KeysAndValues, View, attend, attend_to_cache
from softgrade.models.t5.packing import Packing, pack, unpack
from softgrade.models.t5.shape import LORA, LORA_SCALE, Shape

PRODUCT = "product"  # Marks the only results that are kept for the backward pass.

Hidden = Float[Array, "batch position width"]


class Sequences(NamedTuple):
    """Which of a stack's tokens may see which, and how they are packed, if they are."""

    bias: Array
    packing: Packing | None = None


def normalize(x: Array, scale: Array, shape: Shape) -> Array:
    return x * jax.lax.rsqrt(jnp.square(x).mean(-1, keepdims=True) + shape.epsilon) * scale


def drop(x: Hidden, dropout: Dropout | None, site: int, packing: Packing | None) -> Hidden:
    """Masks are drawn for the padded rows, so packing does not change them."""
    if dropout is None or not dropout.hidden:
        return x
    rows, positions = x.shape[:2] if packing is None else packing.packed_place.shape
    mask = dropout.mask(site, dropout.hidden, positions * x.shape[-1])
    return x * pack(mask.reshape(rows, positions, -1), packing)


class Projection(nn.Module):
    """x Wᵀ + 2 x A B. B starts at zero, so a new adapter changes nothing."""

    outputs: int
    rank: int

    @nn.compact
    def __call__(self, x: Array) -> Array:
        inputs = x.shape[-1]
        kernel = self.param("kernel", nn.initializers.zeros, (self.outputs, inputs))
        if not self.rank:
            return checkpoint_name(matmul(x, kernel, axis=1), PRODUCT)

        def spread() -> Array:
            return jax.random.uniform(self.make_rng(), (inputs, self.rank), minval=-1) / inputs**0.5

        down = self.variable(LORA, "down", spread).value
        up = self.variable(LORA, "up", jnp.zeros, (self.rank, self.outputs)).value
        narrow = checkpoint_name(LORA_SCALE * matmul(x, down), PRODUCT)
        return checkpoint_name(matmul(x, kernel, axis=1) + matmul(narrow, up), PRODUCT)


class Attention(nn.Module):
    shape: Shape
    rank: int

    def setup(self) -> None:
        self.norm = self.param("norm", nn.initializers.ones, (self.shape.width,))
        width = self.shape.heads * self.shape.head_width
        self.query, self.key, self.value = (Projection(width, self.rank) for _ in range(3))
        self.output = Projection(self.shape.width, self.rank)

    def read(self, x: Hidden, packing: Packing | None = None) -> KeysAndValues:
        keys, values = unpack(self.key(x), packing), unpack(self.value(x), packing)
        return KeysAndValues(self._split(keys), self._split(values))

    def __call__(
        self, x: Hidden, bias: Array, other: KeysAndValues | None = None, packing: Packing | None = None
    ) -> Hidden:
        """Attends to `other`, or else to `x` itself. `packing` is that of `x`."""
        x = normalize(x, self.norm, self.shape)
        queries = self._split(unpack(self.query(x), packing))
        mixed = attend(queries, other or self.read(x, packing), bias)
        return self.output(pack(self._join(mixed), packing))

    def step(self, x: Hidden, cache: KeysAndValues, view: View) -> tuple[Hidden, KeysAndValues]:
        x = normalize(x, self.norm, self.shape)
        mixed, cache = attend_to_cache(self._split(self.query(x)), self.read(x), cache, view)
        return self.output(self._join(mixed)), cache

    def _split(self, x: Array) -> Heads:
        return x.reshape(*x.shape[:2], self.shape.heads, -1).swapaxes(1, 2)

    def _join(self, heads: Heads) -> Hidden:
        return heads.swapaxes(1, 2).reshape(len(heads), heads.shape[2], -1)


class FeedForward(nn.Module):
    shape: Shape
    rank: int

    @nn.compact
    def __call__(self, x: Hidden) -> Hidden:
        x = normalize(x, self.param("norm", nn.initializers.ones, (self.shape.width,)), self.shape)
        gate, inner = (Projection(self.shape.inner_width, self.rank, name=name)(x) for name in ("gate", "inner"))
        return Projection(self.shape.width, self.rank, name="output")(nn.gelu(gate) * inner)


class Layer(nn.Module):
    """An encoder's layer or, given the source, a decoder's."""

    shape: Shape
    rank: int

    def setup(self) -> None:
        self.own = Attention(self.shape, self.rank)
        self.cross = Attention(self.shape, self.rank)
        self.feed_forward = FeedForward(self.shape, self.rank)

    def __call__(
        self,
        x: Hidden,
        sequences: Sequences,
        source: tuple[Hidden, Sequences] | None = None,
        dropout: Dropout | None = None,
    ) -> Hidden:
        """`source` is the encoder's output, with the bias that hides its padding."""
        packing = sequences.packing
        x += drop(self.own(x, sequences.bias, None, packing), dropout, 0, packing)
        if source is not None:
            encoded, sources = source
            seen = self.cross.read(encoded, sources.packing)
            x += drop(self.cross(x, sources.bias, seen, packing), dropout, 1, packing)
        return x + drop(self.feed_forward(x), dropout, 2, packing)

    def read(self, encoded: Hidden) -> KeysAndValues:
        return self.cross.read(encoded)

    def step(
        self, x: Hidden, cache: KeysAndValues, view: View, source: KeysAndValues, padding: Array
    ) -> tuple[Hidden, KeysAndValues]:
        """One position for each beam. A row's beams stand where its positions do, so they share its source."""
        own, cache = self.own.step(x, cache, view)
        x += own
        x += self.cross(x, padding, source)
        return x + self.feed_forward(x), cache
