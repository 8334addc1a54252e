"""Batched beam search as one `lax.scan`, over any model's step function."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from softgrade.models.protocol import Shared
from softgrade.search.processors import Prefix, Processor, Scores
from softgrade.search.top_k import top_k

Step = Callable[[Any, Int[Array, "batch beam"]], tuple[Scores, Any]]


class Hypotheses(NamedTuple):
    """Best first. Tokens leave out the end token and are padded with 0. An empty place scores −inf."""

    tokens: Int[Array, "batch nbest steps"]
    scores: Float[Array, "batch nbest"]
    ended: Bool[Array, "batch nbest"]  # False if the length limit cut it off.


class _Search(NamedTuple):
    tokens: Int[Array, "batch beam steps"]
    log_probs: Float[Array, "batch beam"]
    state: Any
    finished: Hypotheses
    done: Bool[Array, " batch"]


def _take(tree: Any, index: Int[Array, "batch picked"]) -> Any:
    def take(part: Any) -> Any:
        return part if isinstance(part, Shared) else part[jnp.arange(len(index))[:, None], index]

    return jax.tree.map(take, tree, is_leaf=lambda part: isinstance(part, Shared))


def _joined(first: Hypotheses, second: Hypotheses) -> Hypotheses:
    return Hypotheses(*(jnp.concatenate(arrays, axis=1) for arrays in zip(first, second, strict=True)))


def beam_search(
    step: Step,
    state: Any,
    limits: Int[Array, " batch"],
    *,
    steps: int,
    end_id: int,
    beam: int,
    nbest: int = 1,
    length_normalization: float = 1.0,
    processors: Sequence[Processor] = (),
    patient: bool = True,
) -> Hypotheses:
    """The `nbest` outputs of each row, by log p / length ** `length_normalization`. The end token counts as one.

    Args:
        step: gives the next token's log-probabilities and the new state. Its first tokens are 0.
        state: a pytree of [batch, 1, ...] arrays, and of `Shared` parts.
        limits: the most tokens that each row may take, none above `steps`.
        steps: the length of the scan.
        processors: each adjusts a step's scores in turn.
        patient: go on while a live beam could still win. Otherwise, only while one is ahead as it stands.
    """
    rows = len(limits)

    def normalized(log_probs: Array, length: Array) -> Array:
        return log_probs / length.astype(log_probs.dtype) ** length_normalization

    def advance(time: Array, search: _Search) -> _Search:
        scores, state = step(search.state, jnp.where(time > 0, search.tokens[..., time - 1], 0))
        for processor in processors:
            scores = processor(scores, Prefix(search.tokens, time))
        totals = search.log_probs[..., None] + scores
        going_on = totals.at[..., end_id].set(-jnp.inf).reshape(rows, -1)
        log_probs, flat = top_k(going_on, beam)
        parents, words = jnp.divmod(flat, scores.shape[-1])
        tokens = _take(search.tokens, parents).at[..., time].set(words)

        # An ending counts only if it would have made the beam: any prefix can be ended at some small probability.
        endings = totals[..., end_id]
        endings = jnp.where((endings >= log_probs[:, -1:]) & ~search.done[:, None], endings, -jnp.inf)
        ended = Hypotheses(search.tokens, normalized(endings, time + 1), endings > -jnp.inf)
        pool = _joined(search.finished, ended)
        finished = _take(pool, jax.lax.top_k(pool.scores, nbest)[1])

        # Log-probabilities only fall, so a live beam can at best keep its own all the way to the limit.
        settled = finished.scores[:, -1] >= normalized(log_probs[:, 0], limits if patient else time + 1)
        return _Search(
            jnp.where(search.done[:, None, None], search.tokens, tokens),
            jnp.where(search.done[:, None], search.log_probs, log_probs),
            _take(state, parents),
            finished,
            search.done | settled | (time + 1 >= limits),
        )

    def advance_unless_done(search: _Search, time: Array) -> tuple[_Search, None]:
        # A loop of one turn or none updates the state in place. A `cond` would copy it.
        return jax.lax.fori_loop(time, time + ~search.done.all(), advance, search), None

    empty = jnp.full((rows, nbest), -jnp.inf)
    start = _Search(
        jnp.zeros((rows, beam, steps), jnp.int32),
        jnp.full((rows, beam), -jnp.inf).at[:, 0].set(0),
        _take(state, jnp.zeros((rows, beam), jnp.int32)),
        Hypotheses(jnp.zeros((rows, nbest, steps), jnp.int32), empty, empty > -jnp.inf),
        limits < 1,
    )
    end, _ = jax.lax.scan(advance_unless_done, start, jnp.arange(steps))

    # Beams that the limit cut off fill any places left.
    cut = Hypotheses(
        end.tokens,
        normalized(end.log_probs, jnp.maximum(limits, 1)[:, None]),
        jnp.zeros((rows, beam), bool),
    )
    pool = _joined(end.finished, cut)
    return _take(pool, jnp.lexsort((-pool.scores, ~pool.ended))[:, :nbest])
