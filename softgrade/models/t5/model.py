"""Flan-T5 behind the model protocol. The grade, and the wish for a shorter text, are words in front of the source."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from softgrade.corpus.batches import Batch
from softgrade.models.protocol import Dropout, Params
from softgrade.models.t5 import network
from softgrade.models.t5.layers import LORA
from softgrade.models.t5.network import BASE, Network, State
from softgrade.models.t5.pretrained import Pretrained
from softgrade.text.t5_vocabulary import END, PAD, UNKNOWN, T5Vocabulary


class Memory(NamedTuple):
    encoded: network.Memory
    stand_ins: Bool[Array, "batch stand_in"]  # Those that the source has. No other stands for anything.


@dataclass(frozen=True, kw_only=True)
class T5:
    pretrained: Pretrained
    lora_rank: int  # 0 trains all the weights.
    max_length: int
    grade_token: bool

    end_id = END
    unknown_id = UNKNOWN
    can_condense = True

    @cached_property
    def network(self) -> Network:
        return Network(self.pretrained.shape(), self.lora_rank)

    @cached_property
    def vocabulary(self) -> T5Vocabulary:
        return T5Vocabulary(self.pretrained.file("spiece.model").read_bytes())

    @property
    def settings(self) -> dict[str, Any]:
        """Those of a `Config` that the model fixes."""
        shape = {"lora_rank": self.lora_rank, "max_length": self.max_length, "grade_token": self.grade_token}
        return {"base": self.pretrained.name, **shape}

    @property
    def vocabulary_size(self) -> int:
        return self.network.shape.vocabulary

    @property
    def banned_ids(self) -> tuple[int, ...]:
        return (PAD, UNKNOWN, *range(self.vocabulary.stand_ins.stop, self.vocabulary_size))

    def tokenize(self, text: str, source: str = "") -> list[int]:
        return self.vocabulary.encode(text, source)

    def detokenize(self, ids: Sequence[int], source: str = "") -> str:
        return self.vocabulary.decode(ids, source)

    def source_ids(self, tokens: Sequence[int], grade: int, condense: bool = False) -> list[int]:
        task = "Shorten" if condense else "Rewrite"
        return [*self.tokenize(f"{task} for grade {grade}:" if self.grade_token else f"{task}:"), *tokens, END]

    def output_limit(self, tokens: int) -> int:
        return 3 * tokens // 2 + 16

    def init(self, key: PRNGKeyArray) -> Params:
        return {BASE: self.pretrained.weights()} | ({LORA: self.network.new_adapter(key)} if self.lora_rank else {})

    def trainable_shapes(self) -> Params:
        if self.lora_rank:
            return {LORA: jax.eval_shape(self.network.new_adapter, jax.random.key(0))}
        return {BASE: self.network.base_shapes()}

    def partition(self, params: Params) -> tuple[Params, Params]:
        return ({LORA: params[LORA]}, {BASE: params[BASE]}) if self.lora_rank else (params, {})

    def log_probs(self, params: Params, batch: Batch, dropout: Dropout | None = None) -> Float[Array, "batch target"]:
        logits = self.network.logits(params, batch.source, batch.target, dropout)
        return jnp.take_along_axis(logits, batch.target[..., None], axis=-1)[..., 0] - jax.nn.logsumexp(logits, axis=-1)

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
