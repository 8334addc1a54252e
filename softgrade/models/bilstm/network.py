"""Marian's `s2s` in Flax, with two switches for small data: a copy gate, and the grade at every step."""

from functools import partial
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from softgrade.config import ModelConfig
from softgrade.models.bilstm import copying, recurrence
from softgrade.models.bilstm.decoder import Constants, Glance, State, advance
from softgrade.models.bilstm.lstm import LSTM, NO_DROPOUT, Carry, Dense, Masks, side_by_side
from softgrade.models.precision import matmul
from softgrade.models.protocol import Dropout
from softgrade.text.vocabulary import PAD


class Memory(NamedTuple):
    source: Int[Array, "batch source"]
    values: Float[Array, "batch source context"]
    keys: Float[Array, "batch source attention"]
    grade: Float[Array, "batch embedding"]  # Zeros unless the grade is fed at every step.


class Network(nn.Module):
    config: ModelConfig
    vocabulary_size: int

    def setup(self) -> None:
        config = self.config
        embedding, hidden, attention = config.embedding_size, config.hidden_size, config.attention_size
        spread = nn.initializers.normal(2.5 / embedding**0.5)
        self.embedding = nn.Embed(self.vocabulary_size, embedding, embedding_init=spread)
        upper = [hidden] * (config.layers - 1)
        self.forward = [LSTM(inputs, hidden) for inputs in (embedding, *upper)]
        self.backward = [LSTM(inputs, hidden) for inputs in (embedding, *upper)]
        self.start = Dense(2 * hidden, hidden)
        # The first decoder layer is two cells, one before attention and one after, with one state.
        self.decoder = [LSTM(inputs, hidden) for inputs in (embedding, 2 * hidden, *upper)]
        self.attention_keys = Dense(2 * hidden, attention)
        self.attention_query = Dense(hidden, attention, use_bias=False)
        self.attention_vector = self.param("attention_vector", nn.initializers.normal(attention**-0.5), (attention,))
        self.readout = Dense(embedding + 3 * hidden, embedding)
        self.output_bias = self.param("output_bias", nn.initializers.zeros, (self.vocabulary_size,))
        if config.copy_gate:
            self.cue_weights = Dense(hidden, copying.CUES, kernel_init=nn.initializers.zeros)
            self.gate = Dense(embedding + hidden + copying.CUES, 1)

    def __call__(
        self, source: Int[Array, "batch source"], target: Int[Array, "batch target"], dropout: Dropout | None = None
    ) -> Float[Array, "batch target"]:
        """log p(y_t) under teacher forcing. Only the recurrence runs inside the time loop."""
        memory, state = self.encode(source, dropout)
        previous = jnp.pad(target[:, :-1], ((0, 0), (1, 0)), constant_values=PAD).T
        embedded = self._embed(previous, dropout, site=1) + memory.grade
        masks = [self._masks(dropout, 1000 + 2 * index, cell) for index, cell in enumerate(self.decoder)]
        matrices, biases = self._in_the_loop(memory)
        constants = Constants(source, memory.keys, self.attention_vector, biases, masks)
        inputs = (previous, self.decoder[0].inputs(embedded * masks[0].inputs))
        glance = recurrence.scan(advance, matrices, constants, state, inputs)
        self.sow("intermediates", "attention", glance.attention)
        logits, gate = self._output(embedded, glance)
        wanted = target.T[..., None]
        log_probs = jnp.take_along_axis(logits, wanted, axis=-1) - nn.logsumexp(logits, axis=-1, keepdims=True)
        if gate is not None:
            log_probs = copying.mix(gate, log_probs, (glance.attention * (source == wanted)).sum(-1, keepdims=True))
        return log_probs[..., 0].T

    def encode(self, source: Int[Array, "batch source"], dropout: Dropout | None = None) -> tuple[Memory, State]:
        config = self.config
        real = (source.T != PAD)[..., None]
        grade = self.embedding(source[:, 0]) * (config.grade_token and config.grade_every_step)
        embedded = self._embed(source.T, dropout, site=0) + grade
        hidden = {"forward": embedded, "backward": embedded[::-1]}
        for index, pair in enumerate(zip(self.forward, self.backward, strict=True)):
            layers = dict(zip(("forward", "backward"), pair, strict=True))
            masks = {name: self._masks(dropout, 2 + 4 * index + 2 * n, layers[name]) for n, name in enumerate(layers)}
            hidden = side_by_side(layers, hidden, {"forward": real, "backward": real[::-1]}, masks)
        values = jnp.concatenate([hidden["forward"], hidden["backward"][::-1]], axis=-1).swapaxes(0, 1)
        start = jnp.tanh(self.start(values.sum(1) / jnp.maximum(real.sum(0), 1)))
        trail = copying.start_trail(values[..., 0]) if config.copy_gate else None
        state = State((Carry(start, start),) * config.layers, trail)
        return Memory(source, values, self.attention_keys(values), grade), state

    def step(
        self, memory: Memory, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocabulary"], State]:
        embedded = self._embed(previous) + memory.grade[:, None]
        matrices, biases = self._in_the_loop(memory)
        masks = [NO_DROPOUT] * len(self.decoder)
        constants = Constants(memory.source[:, None], memory.keys[:, None], self.attention_vector, biases, masks)
        inputs = (previous, self.decoder[0].inputs(embedded))
        state, glance = advance(partial(recurrence.multiply, matrices), constants, state, inputs)
        logits, gate = self._output(embedded, glance)
        log_probs = nn.log_softmax(logits)
        if gate is not None:
            log_probs = copying.mix_into(gate, log_probs, memory.source, glance.attention)
        return log_probs, state

    def _in_the_loop(self, memory: Memory) -> tuple[recurrence.Matrices, dict[str, Array]]:
        """The matrices and biases that `advance` uses."""
        affine = {f"inputs_{number}": cell.inputs for number, cell in enumerate(self.decoder) if number}
        if self.config.copy_gate:
            affine["cues"] = self.cue_weights
        matrices = {f"recurrent_{number}": cell.recurrent for number, cell in enumerate(self.decoder)}
        matrices |= {name: layer.kernel for name, layer in (affine | {"query": self.attention_query}).items()}
        return matrices | {"values": memory.values}, {name: jnp.asarray(layer.bias) for name, layer in affine.items()}

    def _output(self, embedded: Array, glance: Glance) -> tuple[Array, Array | None]:
        """The vocabulary's logits, and the copy gate's."""
        readout = jnp.tanh(self.readout(jnp.concatenate([embedded, glance.top, glance.context], axis=-1)))
        tied = self.embedding.embedding.astype(self.readout.kernel.dtype)
        logits = matmul(readout, tied, axis=1) + self.output_bias
        if glance.cues is None:
            return logits, None
        return logits, self.gate(jnp.concatenate([readout, glance.top, glance.cues], axis=-1))

    def _embed(self, ids: Array, dropout: Dropout | None = None, site: int = 0) -> Array:
        """Zeros at padding, which makes the decoder's first input zeros."""
        scale = ids != PAD
        if dropout is not None:
            scale *= dropout.mask(site, dropout.embedding, len(ids)).T
        return self.embedding(ids) * scale[..., None]

    def _masks(self, dropout: Dropout | None, site: int, cell: LSTM) -> Masks:
        if dropout is None:
            return NO_DROPOUT
        return Masks(
            dropout.mask(site, dropout.hidden, cell.input_size), dropout.mask(site + 1, dropout.hidden, cell.size)
        )
