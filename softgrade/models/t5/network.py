"""T5's encoder and decoder: stacks of layers, with a bias for each relative distance."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray
from numpy.typing import NDArray

from softgrade.models.precision import matmul
from softgrade.models.protocol import Dropout, Params, Shared
from softgrade.models.t5.attention import HIDDEN, KeysAndValues, capacity, empty_cache, view_from
from softgrade.models.t5.layers import Hidden, Layer, normalize
from softgrade.models.t5.shape import BASE, LORA, Shape


class Memory(NamedTuple):
    padding: Float[Array, "batch 1 1 source"]
    layers: list[KeysAndValues]


class State(NamedTuple):
    slots: Int[Array, "batch beam position"]
    written: Shared  # The number of positions, and each layer's cache.


@partial(jax.jit, static_argnums=(0, 1))  # So that a dozen layers are traced once.
def _apply(layer: Layer, method: str, variables: Any, *arguments: Any) -> Any:
    return layer.apply(variables, *arguments, method=method)


@dataclass(frozen=True)
class Network:
    shape: Shape
    rank: int

    def new_adapter(self, key: PRNGKeyArray) -> Params:
        return self._new_layers(LORA, key)

    def base_shapes(self) -> Params:
        def like(*sizes: int) -> jax.ShapeDtypeStruct:
            return jax.ShapeDtypeStruct(sizes, jnp.float32)

        ends = {"norm": like(self.shape.width), "distances": like(self.shape.buckets, self.shape.heads)}
        stacks = jax.eval_shape(partial(self._new_layers, "params"), jax.random.key(0))
        words = like(self.shape.vocabulary, self.shape.width)
        return {"embedding": words, "output": {"kernel": words}} | {name: stacks[name] | ends for name in stacks}

    def _new_layers(self, collection: str, key: PRNGKeyArray) -> Params:
        x, bias = jnp.zeros((1, 1, self.shape.width)), jnp.zeros(())
        init = jax.jit(lambda key, source: self._layer.init(key, x, bias, source)[collection])
        stacks = zip(("encoder", "decoder"), (None, (x, bias)), jax.random.split(key), strict=True)
        return {
            stack: {name: init(jax.random.fold_in(key, n), source) for n, name in enumerate(self._names(stack))}
            for stack, source, key in stacks
        }

    def logits(
        self,
        params: Params,
        source: Int[Array, "batch source"],
        target: Int[Array, "batch target"],
        dropout: Dropout | None = None,
    ) -> Float[Array, "batch target vocabulary"]:
        """Under teacher forcing."""
        length = target.shape[1]
        bias = self._bias(params, "decoder", length) + np.triu(np.full((length, length), HIDDEN, np.float32), 1)
        previous = jnp.pad(target[:, :-1], ((0, 0), (1, 0)))
        encoded = self._encode(params, source, dropout)
        return self._output(params, self._run(params, "decoder", previous, bias, encoded, dropout))

    def encode(self, params: Params, source: Int[Array, "batch source"], beam: int, steps: int) -> tuple[Memory, State]:
        encoded, padding = self._encode(params, source)
        layers = [_apply(self._layer, "read", layer, encoded) for layer in self._variables(params, "decoder")]
        caches = [empty_cache(len(source), beam, steps, self.shape.heads, self.shape.head_width) for _ in layers]
        slots = jnp.full((len(source), 1, capacity(steps)), -1)
        return Memory(padding, layers), State(slots, Shared((jnp.zeros((), jnp.int32), caches)))

    def step(
        self, params: Params, memory: Memory, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocabulary"], State]:
        """The next token's logits."""
        time, caches = state.written.value
        slots = state.slots.at[..., time].set(jnp.arange(previous.shape[1]))
        buckets = jnp.asarray(distance_buckets(self.shape, slots.shape[-1], both_ways=False))[time]
        view = view_from(time, slots, params[BASE]["decoder"]["distances"][buckets].T)
        x, updated = params[BASE]["embedding"][previous], []
        for layer, cache, source in zip(self._variables(params, "decoder"), caches, memory.layers, strict=True):
            x, cache = _apply(self._layer, "step", layer, x, cache, view, source, memory.padding)
            updated.append(cache)
        x = normalize(x, params[BASE]["decoder"]["norm"], self.shape)
        return self._output(params, x), State(slots, Shared((time + 1, updated)))

    @property
    def _layer(self) -> Layer:
        return Layer(self.shape, self.rank, parent=None)

    def _names(self, stack: str) -> list[str]:
        return [f"layer_{n}" for n in range(getattr(self.shape, f"{stack}_layers"))]

    def _variables(self, params: Params, stack: str) -> list[Params]:
        collections = {"params": BASE, LORA: LORA} if self.rank else {"params": BASE}
        return [{kind: params[part][stack][name] for kind, part in collections.items()} for name in self._names(stack)]

    def _bias(self, params: Params, stack: str, length: int) -> Float[Array, "head query key"]:
        return params[BASE][stack]["distances"].T[:, distance_buckets(self.shape, length, both_ways=stack == "encoder")]

    def _encode(self, params: Params, source: Array, dropout: Dropout | None = None) -> tuple[Hidden, Array]:
        padding = jnp.where(source == 0, HIDDEN, 0)[:, None, None]
        bias = self._bias(params, "encoder", source.shape[1]) + padding
        return self._run(params, "encoder", source, bias, None, dropout), padding

    def _run(
        self,
        params: Params,
        stack: str,
        ids: Array,
        bias: Array,
        source: tuple[Hidden, Array] | None,
        dropout: Dropout | None,
    ) -> Hidden:
        """A scan over the layers: stacking their weights costs a copy, but only one layer is compiled."""

        def through(x: Hidden, at: tuple[Array, Params]) -> tuple[Hidden, None]:
            number, variables = at
            return _apply(self._layer, "__call__", variables, x, bias, source, dropout and dropout.fork(number)), None

        layers = self._variables(params, stack)
        numbers = 2 * jnp.arange(len(layers)) + (stack == "decoder")
        stacked = jax.tree.map(lambda *arrays: jnp.stack(arrays), *layers)
        x, _ = jax.lax.scan(through, params[BASE]["embedding"][ids], (numbers, stacked))
        return normalize(x, params[BASE][stack]["norm"], self.shape)

    def _output(self, params: Params, x: Hidden) -> Array:
        return matmul(x, params[BASE]["output"]["kernel"], axis=1)


def distance_buckets(shape: Shape, length: int, *, both_ways: bool) -> NDArray[np.int64]:
    """[query, key]. Half of a direction's buckets are exact, and the others widen logarithmically."""
    behind = np.subtract.outer(np.arange(length), np.arange(length))
    buckets = shape.buckets // 2 if both_ways else shape.buckets
    distance, exact = np.abs(behind) if both_ways else np.maximum(behind, 0), buckets // 2
    share = np.log(np.maximum(distance, exact) / exact) / math.log(shape.farthest / exact)
    far = np.minimum(exact + (share * (buckets - exact) + 1e-9).astype(int), buckets - 1)
    return np.where(distance < exact, distance, far) + buckets * (both_ways & (behind < 0))
