"""Runs the adapted network on any number of pairs, with next to no padding and few compilations.

All the pairs' tokens lie end to end. The matrix products take that stream in chunks of a fixed size, wherever the pairs
begin, and attention takes one pair at a time. The loop over layers is in Python, so each step is compiled once for all
twelve, and no shape depends on how many pairs there are.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import jax
import numpy as np
from jaxtyping import Array, Float

from softgrade.models.deberta import network
from softgrade.models.deberta.network import Positions, Weights
from softgrade.models.deberta.pretrained import Pretrained
from softgrade.models.deberta.tokens import EncodedPair
from softgrade.models.precision import matmul

_LARGE_CHUNK = 384  # tokens; products are near their top speed at this size
_SMALL_CHUNK = 64  # for the tokens that are left over
_ATTENTION_WIDTHS = (64, 96, 128, 256)  # A longer pair gets the model's greatest width.
_TOKENS_AT_ONCE = 3000  # This bounds the memory in use.

_project = jax.jit(network.project)
_attend = jax.jit(network.attend, static_argnums=0)
_feed_forward = jax.jit(network.feed_forward, static_argnums=0)
_normalize = jax.jit(network.normalize, static_argnums=0)
_positions = jax.jit(network.positions, static_argnums=(0, 3))
_head = jax.jit(network.head)

Stream = Float[np.ndarray, "tokens features"]


@dataclass(frozen=True)
class Logits:
    """What the network says of one pair.

    Attributes:
        classes: the pair head's logits, in the order of the base's labels.
        tokens: for each token, the logit that it is part of a fault.
    """

    classes: Float[np.ndarray, " classes"]
    tokens: Float[np.ndarray, " tokens"]


class Scorer:
    """A base with an adapter's weights merged in: `Scorer(base, adapter.weights).score(encoded_pairs)`."""

    def __init__(self, base: Pretrained, adapter: Weights) -> None:
        self._base = base
        self._config = base.config
        self._marks = np.asarray(adapter["marks"])
        self._first_adapted = base.config.layers - len(adapter["layers"])
        self._embedding_norm = jax.device_put(base.embedding_norm())
        self._pair_head = jax.device_put(adapter["pair_head"])
        self._token_head = jax.device_put(adapter["token_head"])
        self._distances = _normalize(base.config, *base.relative_embeddings())
        self._layers: list[Weights] = []
        self._positions: dict[int, list[Positions]] = {}
        for index in range(base.config.layers):
            layer = jax.device_put(base.layer(index))
            self._layers.append(jax.block_until_ready(_merged(layer, adapter["layers"].get(str(index), {}))))

    def score(self, pairs: Sequence[EncodedPair]) -> Iterator[Logits]:
        """The logits of each pair, in order. No pair may be longer than the base's `max_tokens`."""
        portion: list[EncodedPair] = []
        for pair in pairs:
            portion.append(pair)
            if sum(map(len, portion)) >= _TOKENS_AT_ONCE:
                yield from self._score_together(portion)
                portion = []
        if portion:
            yield from self._score_together(portion)

    def _score_together(self, pairs: Sequence[EncodedPair]) -> list[Logits]:
        ends = np.cumsum([len(pair) for pair in pairs])
        starts = np.concatenate([[0], ends[:-1]])
        feed_forward = partial(_feed_forward, self._config)

        embedded = self._base.embed(np.concatenate([pair.ids for pair in pairs]))
        states = _in_chunks(partial(_normalize, self._config), self._embedding_norm, embedded)
        for index, layer in enumerate(self._layers):
            if index == self._first_adapted:
                states += self._marks[np.concatenate([pair.marks for pair in pairs])]
            projected = np.split(_in_chunks(_project, layer, states), starts[1:])
            attended = self._attend_each(index, projected)
            if index < len(self._layers) - 1:
                states = _in_chunks(feed_forward, layer, states, attended)

        # Only the pair head reads the last layer, and only each pair's first token.
        last_states = _in_chunks(feed_forward, layer, states[starts], attended[starts])
        class_logits = _in_chunks(_head, self._pair_head, last_states)
        token_logits = np.split(_in_chunks(_head, self._token_head, states)[:, 0], starts[1:])
        return [Logits(classes, tokens) for classes, tokens in zip(class_logits, token_logits, strict=True)]

    def _attend_each(self, layer_index: int, projected_pairs: Sequence[Stream]) -> Stream:
        rows = []
        for projected in projected_pairs:
            wide_enough = [width for width in _ATTENTION_WIDTHS if width >= len(projected)]
            width = min([*wide_enough, self._config.max_tokens])
            is_padding = np.arange(width) >= len(projected)
            tables = self._positions_for(width)[layer_index]
            rows.append(_attend(self._config, tables, _padded(projected, width), is_padding))
        return np.concatenate([np.asarray(row)[: len(pair)] for row, pair in zip(rows, projected_pairs, strict=True)])

    def _positions_for(self, width: int) -> list[Positions]:
        """Each layer's terms for position. A width's tables are the middle of those of any greater width."""
        if width not in self._positions:
            usual_width = 128
            if width < usual_width:
                middle = np.s_[:, usual_width - width : usual_width + width]
                tables = jax.tree.map(lambda table: np.asarray(table)[middle], self._positions_for(usual_width))
            else:
                # The merged layers won't do: the adapter leaves these terms as they were.
                projections = (self._base.projection(index) for index in range(self._config.layers))
                tables = [
                    jax.block_until_ready(_positions(self._config, p, self._distances, width)) for p in projections
                ]
            self._positions[width] = jax.device_put(tables)
        return self._positions[width]


def _merged(layer: Weights, lora: Weights) -> Weights:
    return layer | {name: _merged_product(layer[name], change) for name, change in lora.items()}


@jax.jit
def _merged_product(weights: Weights, change: Weights) -> Weights:
    return weights | {"kernel": weights["kernel"] + matmul(change["down"], change["up"])}


def _in_chunks(step: Callable[..., Array], weights: Weights, *streams: Stream) -> Stream:
    """`step(weights, *streams)`, for a step that treats each token on its own, through chunks of just two sizes."""
    tokens = len(streams[0])
    results = []
    done = 0
    while done < tokens:
        # Three small chunks take about as long as one large one.
        size = _LARGE_CHUNK if tokens - done > 3 * _SMALL_CHUNK else _SMALL_CHUNK
        results.append(step(weights, *(_padded(stream[done : done + size], size) for stream in streams)))
        done += size
    return np.concatenate(results)[:tokens]


def _padded(stream: Stream, size: int) -> Stream:
    if len(stream) == size:
        return stream
    padded = np.zeros((size, stream.shape[1]), stream.dtype)
    padded[: len(stream)] = stream
    return padded
