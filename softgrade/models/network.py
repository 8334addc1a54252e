"""Marian's `s2s` in Flax, with two switches for small data: a copy gate, and the grade at every step."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from softgrade.config import ModelConfig
from softgrade.models import copying
from softgrade.models.lstm import LSTM, NO_DROPOUT, Carry, Masks
from softgrade.models.protocol import Dropout
from softgrade.text.vocabulary import PAD


class Memory(NamedTuple):
    source: Int[Array, "batch source"]
    values: Float[Array, "batch source context"]
    keys: Float[Array, "batch source attention"]
    grade: Float[Array, "batch embedding"]  # Zeros unless the grade is fed at every step.


class State(NamedTuple):
    """Arrays lead with [batch] under teacher forcing, and with [batch, beam] in search."""

    carries: tuple[Carry, ...]
    trail: copying.Trail | None


class Glance(NamedTuple):
    """What one decoder step hands to the output layer."""

    top: Float[Array, "... hidden"]
    context: Float[Array, "... context"]
    attention: Float[Array, "... source"]
    cues: Float[Array, "... cues"] | None


class Network(nn.Module):
    config: ModelConfig
    vocabulary_size: int

    def setup(self) -> None:
        config = self.config
        spread = nn.initializers.normal(2.5 / config.embedding_size**0.5)
        self.embedding = nn.Embed(self.vocabulary_size, config.embedding_size, embedding_init=spread)
        self.forward = [LSTM(config.hidden_size) for _ in range(config.layers)]
        self.backward = [LSTM(config.hidden_size) for _ in range(config.layers)]
        self.start = nn.Dense(config.hidden_size)
        # The first decoder layer is two cells, one before attention and one after, with one state.
        self.decoder = [LSTM(config.hidden_size) for _ in range(config.layers + 1)]
        self.attention_keys = nn.Dense(config.attention_size)
        self.attention_query = nn.Dense(config.attention_size, use_bias=False)
        self.attention_vector = self.param(
            "attention_vector", nn.initializers.normal(config.attention_size**-0.5), (config.attention_size,)
        )
        self.readout = nn.Dense(config.embedding_size)
        self.output_bias = self.param("output_bias", nn.initializers.zeros, (self.vocabulary_size,))
        if config.copy_gate:
            self.cue_weights = nn.Dense(copying.CUES, kernel_init=nn.initializers.zeros)
            self.gate = nn.Dense(1)

    def __call__(
        self, source: Int[Array, "batch source"], target: Int[Array, "batch target"], dropout: Dropout | None = None
    ) -> Float[Array, "batch target"]:
        """log p(y_t) under teacher forcing. Only the recurrence runs inside the time loop."""
        config = self.config
        memory, state = self.encode(source, dropout)
        previous = jnp.pad(target[:, :-1], ((0, 0), (1, 0)), constant_values=PAD).T
        embedded = self._embed(previous, dropout, site=1) + memory.grade
        widths = [config.embedding_size, 2 * config.hidden_size] + [config.hidden_size] * (config.layers - 1)
        masks = [self._masks(dropout, 1000 + 2 * index, width) for index, width in enumerate(widths)]

        def advance(network: "Network", state: State, at: tuple[Array, Array]) -> tuple[State, Glance]:
            return network._advance(memory, state, *at, masks)

        scan = nn.scan(advance, variable_broadcast="params", split_rngs={"params": False})
        _, glance = scan(self, state, (previous, self.decoder[0].project(embedded, masks[0])))
        logits, gate = self._output(embedded, glance)
        wanted = target.T[..., None]
        log_probs = jnp.take_along_axis(logits, wanted, axis=-1) - nn.logsumexp(logits, axis=-1, keepdims=True)
        if gate is not None:
            log_probs = copying.mix(gate, log_probs, (glance.attention * (source == wanted)).sum(-1, keepdims=True))
        return log_probs[..., 0].T

    def encode(self, source: Int[Array, "batch source"], dropout: Dropout | None = None) -> tuple[Memory, State]:
        config = self.config
        real = source.T != PAD
        grade = self.embedding(source[:, 0]) * (config.grade_token and config.grade_every_step)
        embedded = self._embed(source.T, dropout, site=0) + grade
        tops = []
        for reverse, stack in ((False, self.forward), (True, self.backward)):
            hidden = embedded
            for index, layer in enumerate(stack):
                hidden = layer(
                    hidden, real, self._masks(dropout, 2 + 4 * index + 2 * reverse, hidden.shape[-1]), reverse
                )
            tops.append(hidden)
        values = jnp.concatenate(tops, axis=-1).swapaxes(0, 1)
        start = jnp.tanh(self.start(values.sum(1) / jnp.maximum(real.sum(0), 1)[:, None]))
        trail = copying.start_trail(values[..., 0]) if config.copy_gate else None
        return Memory(source, values, self.attention_keys(values), grade), State(
            (Carry(start, start),) * config.layers, trail
        )

    def step(
        self, memory: Memory, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocabulary"], State]:
        shared = jax.tree.map(lambda array: array[:, None], memory)
        embedded = self._embed(previous) + shared.grade
        projected = self.decoder[0].project(embedded, NO_DROPOUT)
        state, glance = self._advance(shared, state, previous, projected, [NO_DROPOUT] * len(self.decoder))
        logits, gate = self._output(embedded, glance)
        log_probs = nn.log_softmax(logits)
        if gate is not None:
            by_token = jax.vmap(lambda zeros, source, attention: zeros.at[:, source].add(attention))
            log_probs = copying.mix(gate, log_probs, by_token(jnp.zeros_like(logits), memory.source, glance.attention))
        return log_probs, state

    def _advance(
        self, memory: Memory, state: State, previous: Array, projected: Array, masks: list[Masks]
    ) -> tuple[State, Glance]:
        carry = self.decoder[0].advance(state.carries[0], projected, masks[0])
        scores = (jnp.tanh(memory.keys + self.attention_query(carry.h)[..., None, :]) * self.attention_vector).sum(-1)
        trail, seen_cues = state.trail, None
        if trail is not None:
            trail, cues = copying.follow(trail, memory.source == previous[..., None])
            scores += (self.cue_weights(carry.h)[..., None] * cues).sum(-2)
        attention = nn.softmax(jnp.where(memory.source != PAD, scores, -1e9))
        if trail is not None:
            trail, seen_cues = copying.look(trail, attention), (attention[..., None, :] * cues).sum(-1)
        context = jnp.einsum("...s,...sc->...c", attention, memory.values)

        carries, inputs = [], context
        for cell, before, mask in zip(self.decoder[1:], (carry, *state.carries[1:]), masks[1:], strict=True):
            carries.append(cell.advance(before, cell.project(inputs, mask), mask))
            inputs = carries[-1].h
        return State(tuple(carries), trail), Glance(inputs, context, attention, seen_cues)

    def _output(self, embedded: Array, glance: Glance) -> tuple[Array, Array | None]:
        """The vocabulary's logits, and the copy gate's."""
        features = jnp.concatenate([embedded, glance.top, glance.context], axis=-1)
        readout = jnp.tanh(self.readout(features))
        logits = self.embedding.attend(readout) + self.output_bias
        if glance.cues is None:
            return logits, None
        return logits, self.gate(jnp.concatenate([readout, glance.top, glance.cues], axis=-1))

    def _embed(self, ids: Array, dropout: Dropout | None = None, site: int = 0) -> Array:
        """Zeros at padding, which makes the decoder's first input zeros."""
        scale = ids != PAD
        if dropout is not None:
            scale *= dropout.mask(site, dropout.embedding, len(ids)).T
        return self.embedding(ids) * scale[..., None]

    def _masks(self, dropout: Dropout | None, site: int, width: int) -> Masks:
        if dropout is None:
            return NO_DROPOUT
        return Masks(
            dropout.mask(site, dropout.hidden, width), dropout.mask(site + 1, dropout.hidden, self.config.hidden_size)
        )
