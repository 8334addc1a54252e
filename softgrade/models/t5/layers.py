"""One layer of T5 version 1.1 (Raffel et al. 2020), with LoRA (Hu et al. 2022) on each of its matrices."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from softgrade.models.precision import matmul
from softgrade.models.protocol import Dropout
from softgrade.models.t5.attention import Heads, KeysAndValues, View, attend, attend_to_cache
from softgrade.models.t5.shape import LORA, LORA_SCALE, Shape

Hidden = Float[Array, "batch position width"]


def normalize(x: Array, scale: Array, shape: Shape) -> Array:
    return x * jax.lax.rsqrt(jnp.square(x).mean(-1, keepdims=True) + shape.epsilon) * scale


def drop(x: Hidden, dropout: Dropout | None, site: int) -> Hidden:
    if dropout is None or not dropout.hidden:
        return x
    return x * dropout.mask(site, dropout.hidden, x[0].size).reshape(x.shape)


class Projection(nn.Module):
    """x Wᵀ + 2 x A B. B starts at zero, so a new adapter changes nothing."""

    outputs: int
    rank: int

    @nn.compact
    def __call__(self, x: Array) -> Array:
        inputs = x.shape[-1]
        kernel = self.param("kernel", nn.initializers.zeros, (self.outputs, inputs))
        if not self.rank:
            return matmul(x, kernel, axis=1)

        def spread() -> Array:
            return jax.random.uniform(self.make_rng(), (inputs, self.rank), minval=-1) / inputs**0.5

        down = self.variable(LORA, "down", spread).value
        up = self.variable(LORA, "up", jnp.zeros, (self.rank, self.outputs)).value
        return matmul(x, kernel, axis=1) + matmul(LORA_SCALE * matmul(x, down), up)


class Attention(nn.Module):
    shape: Shape
    rank: int

    def setup(self) -> None:
        self.norm = self.param("norm", nn.initializers.ones, (self.shape.width,))
        width = self.shape.heads * self.shape.head_width
        self.query, self.key, self.value = (Projection(width, self.rank) for _ in range(3))
        self.output = Projection(self.shape.width, self.rank)

    def read(self, x: Hidden) -> KeysAndValues:
        return KeysAndValues(self._split(self.key(x)), self._split(self.value(x)))

    def __call__(self, x: Hidden, bias: Array, other: KeysAndValues | None = None) -> Hidden:
        """Attends to `other`, or else to `x` itself."""
        x = normalize(x, self.norm, self.shape)
        return self._join(attend(self._split(self.query(x)), other or self.read(x), bias))

    def step(self, x: Hidden, cache: KeysAndValues, view: View) -> tuple[Hidden, KeysAndValues]:
        x = normalize(x, self.norm, self.shape)
        mixed, cache = attend_to_cache(self._split(self.query(x)), self.read(x), cache, view)
        return self._join(mixed), cache

    def _split(self, x: Array) -> Heads:
        return x.reshape(*x.shape[:2], self.shape.heads, -1).swapaxes(1, 2)

    def _join(self, heads: Heads) -> Hidden:
        return self.output(heads.swapaxes(1, 2).reshape(len(heads), heads.shape[2], -1))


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
        self, x: Hidden, bias: Array, source: tuple[Hidden, Array] | None = None, dropout: Dropout | None = None
    ) -> Hidden:
        """`source` is the encoder's output, and the bias that hides its padding."""
        x += drop(self.own(x, bias), dropout, 0)
        if source is not None:
            x += drop(self.cross(x, source[1], self.read(source[0])), dropout, 1)
        return x + drop(self.feed_forward(x), dropout, 2)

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
