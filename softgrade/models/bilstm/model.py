"""The BiLSTM behind the model protocol."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from softgrade.config import ModelConfig
from softgrade.corpus.batches import Batch, Room
from softgrade.models.bilstm.decoder import State
from softgrade.models.bilstm.network import Memory, Network
from softgrade.models.protocol import Dropout, Params
from softgrade.text.vocabulary import END, FIRST_TEXT_ID, UNKNOWN, Vocabulary, grade_id


@dataclass(frozen=True)
class BiLSTM:
    config: ModelConfig
    vocabulary: Vocabulary

    end_id = END
    unknown_id = UNKNOWN
    can_condense = False
    packs_tokens = False
    banned_ids = tuple(index for index in range(FIRST_TEXT_ID) if index != END)

    @property
    def settings(self) -> dict[str, Any]:
        """Those of a `Config` that the model fixes."""
        return asdict(self.config)

    @property
    def vocabulary_size(self) -> int:
        return len(self.vocabulary)

    @property
    def max_length(self) -> int:
        return self.config.max_length

    def tokenize(self, text: str, source: str = "") -> list[int]:
        return self.vocabulary.encode(text)

    def detokenize(self, ids: Sequence[int], source: str = "") -> str:
        return self.vocabulary.decode(ids)

    def source_ids(self, tokens: Sequence[int], grade: int, condense: bool = False) -> list[int]:
        return [grade_id(grade), *tokens, END] if self.config.grade_token else [*tokens, END]

    def output_limit(self, tokens: int) -> int:
        return 3 * tokens + 1  # Marian's limit, and the end token.

    def init(self, key: PRNGKeyArray) -> Params:
        ids = jnp.full((1, 2), END)
        return dict(jax.jit(Network(self.config, self.vocabulary_size).init)(key, ids, ids)["params"])

    def trainable_shapes(self) -> Params:
        return jax.eval_shape(self.init, jax.random.key(0))

    def partition(self, params: Params) -> tuple[Params, Params]:
        return params, {}

    def start_of_training(self, key: PRNGKeyArray, trained: Params | None = None) -> Params:
        return trained or self.init(key)

    def log_probs(
        self, params: Params, batch: Batch, dropout: Dropout | None = None, room: Room | None = None
    ) -> Float[Array, "batch target"]:
        return self._apply(params, "__call__", batch.source, batch.target, dropout)

    def attention(self, params: Params, batch: Batch) -> Float[Array, "batch target source"]:
        """Under teacher forcing."""
        network = Network(self.config, self.vocabulary_size)
        _, seen = network.apply({"params": params}, batch.source, batch.target, mutable="intermediates")
        return seen["intermediates"]["attention"][0].swapaxes(0, 1)

    def encode(self, params: Params, source: Int[Array, "batch source"], beam: int, steps: int) -> tuple[Memory, State]:
        memory, state = self._apply(params, "encode", source)
        return memory, jax.tree.map(lambda array: array[:, None], state)

    def step(
        self, params: Params, memory: Memory, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocabulary"], State]:
        return self._apply(params, "step", memory, state, previous)

    def _apply(self, params: Params, method: str, *arguments: Any) -> Any:
        return Network(self.config, self.vocabulary_size).apply({"params": params}, *arguments, method=method)
