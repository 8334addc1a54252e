"""Flan-T5 behind the model protocol."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from softgrade.corpus.batches import Batch, Room
from softgrade.models.protocol import Dropout, Params
from softgrade.models.t5 import network
from softgrade.models.t5.network import Network, State
from softgrade.models.t5.shape import BASE, LORA
from softgrade.models.t5.text import T5Text


class Memory(NamedTuple):
    encoded: network.Memory
    stand_ins: Bool[Array, "batch stand_in"]  # Those that the source has. No other stands for anything.


@dataclass(frozen=True, kw_only=True)
class T5(T5Text):
    lora_rank: int  # 0 trains all the weights.

    packs_tokens = True

    @cached_property
    def network(self) -> Network:
        return Network(self.pretrained.shape(), self.lora_rank)

    @property
    def settings(self) -> dict[str, Any]:
        """Those of a `Config` that the model fixes."""
        shape = {"lora_rank": self.lora_rank, "max_length": self.max_length, "grade_token": self.grade_token}
        return {"base": self.pretrained.name, **shape}

    def init(self, key: PRNGKeyArray) -> Params:
        return {BASE: self.pretrained.weights()} | ({LORA: self.network.new_adapter(key)} if self.lora_rank else {})

    def trainable_shapes(self) -> Params:
        if self.lora_rank:
            return {LORA: jax.eval_shape(self.network.new_adapter, jax.random.key(0))}
        return {BASE: self.network.base_shapes()}

    def partition(self, params: Params) -> tuple[Params, Params]:
        if not self.lora_rank:
            return params, {}
        return {LORA: params[LORA]}, {name: part for name, part in params.items() if name != LORA}

    def start_of_training(self, key: PRNGKeyArray, trained: Params | None = None) -> Params:
        if not self.lora_rank:
            return trained or self.init(key)
        adapter = trained[LORA] if trained else self.network.new_adapter(key)
        return {BASE: self.network.stack_layers(self.pretrained.arrays()), LORA: adapter}

    def log_probs(
        self, params: Params, batch: Batch, dropout: Dropout | None = None, room: Room | None = None
    ) -> Float[Array, "batch target"]:
        return self.network.log_probs(params, batch.source, batch.target, dropout, room)

    def encode(self, params: Params, source: Int[Array, "batch source"], beam: int, steps: int) -> tuple[Memory, State]:
        encoded, state = self.network.encode(params, source, beam, steps)
        return Memory(encoded, (source[..., None] == jnp.array(self.vocabulary.stand_ins)).any(1)), state

    def step(
        self, params: Params, memory: Memory, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocabulary"], State]:
        logits, state = self.network.step(params, memory.encoded, state, previous)
        ids = self.vocabulary.stand_ins
        edges = ((0, 0), (ids.start, self.vocabulary_size - ids.stop))
        allowed = jnp.pad(memory.stand_ins, edges, constant_values=True)[:, None]
        return jnp.where(allowed, jax.nn.log_softmax(logits), -jnp.inf), state
