"""T5's encoder and decoder: stacks of layers, with a bias for each relative distance."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax.traverse_util import unflatten_dict
from jaxtyping import Array, Float, Int, PRNGKeyArray
from numpy.typing import NDArray

from softgrade.corpus.batches import Room
from softgrade.models.precision import matmul
from softgrade.models.protocol import Dropout, Params, Shared
from softgrade.models.t5.attention import HIDDEN, KeysAndValues, capacity, empty_cache, view_from
from softgrade.models.t5.layers import PRODUCT, Hidden, Layer, Sequences, normalize
from softgrade.models.t5.packing import Packing, pack, packing_of, unpack
from softgrade.models.t5.shape import BASE, LORA, Shape

_STACKED = "layers"  # In place of layer_0, layer_1 and so on, once `stack_layers` has joined them.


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
        x, sequences = jnp.zeros((1, 1, self.shape.width)), Sequences(jnp.zeros(()))
        init = jax.jit(lambda key, source: self._layer.init(key, x, sequences, source)[collection])
        stacks = zip(("encoder", "decoder"), (None, (x, sequences)), jax.random.split(key), strict=True)
        return {
            stack: {name: init(jax.random.fold_in(key, n), source) for n, name in enumerate(self._names(stack))}
            for stack, source, key in stacks
        }

    def stack_layers(self, arrays: Iterable[tuple[str, NDArray[np.float32]]]) -> Params:
        """The pretrained weights with each stack's layers joined, as teacher forcing reads them.

        Without this, every training step would copy all the weights. `arrays` gives them one at a time, by their
        paths, so that they are never in memory twice.
        """
        joined = {}
        for path, array in arrays:
            in_layer = re.fullmatch(r"(\w+)/layer_(\d+)/(.+)", path)
            if not in_layer:
                joined[path] = array
                continue
            stack, number, name = in_layer.groups()
            stacked_path = f"{stack}/{_STACKED}/{name}"
            if stacked_path not in joined:
                joined[stacked_path] = np.empty((len(self._names(stack)), *array.shape), np.float32)
            joined[stacked_path][int(number)] = array
        on_device = {path: jax.device_put(joined.pop(path)).block_until_ready() for path in list(joined)}
        return unflatten_dict(on_device, "/")

    def logits(
        self,
        params: Params,
        source: Int[Array, "batch source"],
        target: Int[Array, "batch target"],
        dropout: Dropout | None = None,
    ) -> Float[Array, "batch target vocabulary"]:
        """Under teacher forcing."""
        return self._forced(params, source, target, dropout, None, None)

    def log_probs(
        self,
        params: Params,
        source: Int[Array, "batch source"],
        target: Int[Array, "batch target"],
        dropout: Dropout | None = None,
        room: Room | None = None,
    ) -> Float[Array, "batch target"]:
        """log p of each target token under teacher forcing. Given `room`, the tokens are packed into it."""
        source_packing = packing_of(source != 0, room.source if room else None)
        target_packing = packing_of(target != 0, room.target if room else None)
        logits = self._forced(params, source, target, dropout, source_packing, target_packing)
        chosen = jnp.take_along_axis(logits, pack(target, target_packing)[..., None], axis=-1)[..., 0]
        return unpack(chosen - jax.nn.logsumexp(logits, axis=-1), target_packing)

    def encode(self, params: Params, source: Int[Array, "batch source"], beam: int, steps: int) -> tuple[Memory, State]:
        encoded, sources = self._encode(params, source)
        layers = [_apply(self._layer, "read", layer, encoded) for layer in self._variables(params, "decoder")]
        caches = [empty_cache(len(source), beam, steps, self.shape.heads, self.shape.head_width) for _ in layers]
        slots = jnp.full((len(source), 1, capacity(steps)), -1)
        return Memory(sources.bias, layers), State(slots, Shared((jnp.zeros((), jnp.int32), caches)))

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

    @property
    def _collections(self) -> dict[str, str]:
        """Flax's name for each part of the parameters."""
        return {"params": BASE, LORA: LORA} if self.rank else {"params": BASE}

    def _variables(self, params: Params, stack: str) -> list[Params]:
        parts = self._collections.items()
        return [{kind: params[part][stack][name] for kind, part in parts} for name in self._names(stack)]

    def _bias(self, params: Params, stack: str, length: int) -> Float[Array, "head query key"]:
        return params[BASE][stack]["distances"].T[:, distance_buckets(self.shape, length, both_ways=stack == "encoder")]

    def _stacked(self, weights: Params, stack: str) -> Params:
        """One layer's tree of weights, each with a first axis over the layers."""
        if _STACKED in weights[stack]:
            stacked: Params = weights[stack][_STACKED]
        else:
            layers = [weights[stack][name] for name in self._names(stack)]
            stacked = jax.tree.map(lambda *arrays: jnp.stack(arrays), *layers)
        return stacked

    def _forced(
        self,
        params: Params,
        source: Array,
        target: Array,
        dropout: Dropout | None,
        source_packing: Packing | None,
        target_packing: Packing | None,
    ) -> Array:
        """The logits, packed as the target is."""
        length = target.shape[1]
        future = np.triu(np.full((length, length), HIDDEN, np.float32), 1)
        targets = Sequences(self._bias(params, "decoder", length) + future, target_packing)
        previous = jnp.pad(target[:, :-1], ((0, 0), (1, 0)))
        encoded = self._encode(params, source, dropout, source_packing)
        return self._output(params, self._run(params, "decoder", previous, targets, encoded, dropout))

    def _encode(
        self, params: Params, source: Array, dropout: Dropout | None = None, packing: Packing | None = None
    ) -> tuple[Hidden, Sequences]:
        padding = jnp.where(source == 0, HIDDEN, 0)[:, None, None]
        sources = Sequences(self._bias(params, "encoder", source.shape[1]) + padding, packing)
        return self._run(params, "encoder", source, sources, None, dropout), Sequences(padding, packing)

    def _run(
        self,
        params: Params,
        stack: str,
        ids: Array,
        sequences: Sequences,
        source: tuple[Hidden, Sequences] | None,
        dropout: Dropout | None,
    ) -> Hidden:
        """A scan over the layers, so that only one is compiled."""

        # The backward pass works out again all but the matrix products: that is cheap, and saves most of the memory.
        @partial(jax.checkpoint, policy=jax.checkpoint_policies.save_only_these_names(PRODUCT), prevent_cse=False)
        def through(x: Hidden, at: tuple[Array, Params]) -> tuple[Hidden, None]:
            number, variables = at
            output: Any = self._layer.apply(variables, x, sequences, source, dropout and dropout.fork(number))
            return output, None

        layers = {kind: self._stacked(params[part], stack) for kind, part in self._collections.items()}
        numbers = 2 * jnp.arange(len(self._names(stack))) + (stack == "decoder")
        embedded = params[BASE]["embedding"][pack(ids, sequences.packing)]
        x, _ = jax.lax.scan(through, embedded, (numbers, layers))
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
