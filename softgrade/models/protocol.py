"""All that training, search and leveling know of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import jax
from jaxtyping import Array, Float, Int, PRNGKeyArray

from softgrade.corpus.batches import Batch, Room

Params = dict[str, Any]
Memory = Any  # A pytree of [batch, ...] arrays: one entry for each source, shared by its beams.
State = Any  # A pytree of [batch, beam, ...] arrays, and of `Shared` parts.


class Shared(NamedTuple):
    """A part of the state that search leaves in place when it reorders the beams."""

    value: Any


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Dropout:
    """Rates, and a key for each row, so that a row's masks are the same on whichever device it lands."""

    keys: PRNGKeyArray
    hidden: float = field(metadata={"static": True})
    embedding: float = field(metadata={"static": True})

    def fork(self, number: Array) -> "Dropout":
        """Other masks at the same sites, for each of a stack's layers."""
        return replace(self, keys=jax.vmap(jax.random.fold_in, (0, None))(self.keys, number))

    def mask(self, site: int, rate: float, width: int) -> Float[Array, "batch width"]:
        """Zeros with probability `rate`, else 1 / (1 - rate). Each `site` in a network gets its own."""
        kept = jax.vmap(lambda key: jax.random.bernoulli(jax.random.fold_in(key, site), 1 - rate, (width,)))(self.keys)
        return kept / (1 - rate)


class Model(Protocol):
    """A network and its tokeniser, without weights. Hashable, so that `jit` can take it as static. Id 0 pads."""

    def __hash__(self) -> int: ...

    @property
    def vocabulary_size(self) -> int: ...

    @property
    def end_id(self) -> int: ...

    @property
    def unknown_id(self) -> int: ...

    @property
    def banned_ids(self) -> tuple[int, ...]:
        """Ids that search must never produce."""

    @property
    def max_length(self) -> int:
        """The most tokens of text that the model takes."""

    @property
    def can_condense(self) -> bool:
        """Whether `source_ids` has a control for `condense`."""

    @property
    def packs_tokens(self) -> bool:
        """Whether `log_probs` saves work when it is told the `room` that a batch's real tokens need."""

    def tokenize(self, text: str, source: str = "") -> list[int]:
        """The text's own ids, with no control or end token. A rewrite's ids may refer to its `source`."""

    def detokenize(self, ids: Sequence[int], source: str = "") -> str: ...

    def source_ids(self, tokens: Sequence[int], grade: int, condense: bool = False) -> list[int]:
        """The encoder's whole input: the tokens, with the grade and any other controls."""

    def output_limit(self, tokens: int) -> int:
        """The most steps that search may take for a source of so many tokens."""

    def init(self, key: PRNGKeyArray) -> Params: ...

    def partition(self, params: Params) -> tuple[Params, Params]:
        """The entries that train, and those that are frozen. Their union is `params`."""

    def start_of_training(self, key: PRNGKeyArray, trained: Params | None = None) -> Params:
        """Like `init`, but the entries that train are those of `trained`, if it is given.

        The frozen entries are laid out as `log_probs` reads them fastest, which search may not be able to use.
        """

    def log_probs(
        self, params: Params, batch: Batch, dropout: Dropout | None = None, room: Room | None = None
    ) -> Float[Array, "batch target"]:
        """log p(y_t) of each target token under teacher forcing. Finite at padding too."""

    def encode(self, params: Params, source: Int[Array, "batch source"], beam: int, steps: int) -> tuple[Memory, State]:
        """The memory, and the first state for a beam of one. Its `Shared` parts have room for the whole search."""

    def step(
        self, params: Params, memory: Memory, state: State, previous: Int[Array, "batch beam"]
    ) -> tuple[Float[Array, "batch beam vocabulary"], State]:
        """Log-probabilities of the next token. At the first step `previous` is 0."""
