"""One step of the decoder's recurrence: a cell, attention, and the cells above it."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from softgrade.models.bilstm import copying
from softgrade.models.bilstm.lstm import Carry, Masks, cell
from softgrade.models.bilstm.recurrence import Times
from softgrade.text.vocabulary import PAD


class State(NamedTuple):
    """Arrays lead with [batch] under teacher forcing, and with [batch, beam] in search."""

    carries: tuple[Carry, ...]
    trail: copying.Trail | None


class Constants(NamedTuple):
    """All that a step reads, besides the matrices that it multiplies by."""

    source: Int[Array, "... source"]
    keys: Float[Array, "... source attention"]
    attention_vector: Float[Array, " attention"]
    biases: dict[str, Array]  # By the name of their matrix.
    masks: list[Masks]


class Glance(NamedTuple):
    """What one step hands to the output layer."""

    top: Float[Array, "... hidden"]
    context: Float[Array, "... context"]
    attention: Float[Array, "... source"]
    cues: Float[Array, "... cues"] | None


@jax.custom_vjp
def _additive_scores(keys: Array, query: Array, vector: Array) -> Float[Array, "... source"]:
    return jnp.dot(jnp.tanh(keys + query[..., None, :]), vector)


def _pull_back(operands: tuple[Array, Array, Array], of_scores: Array) -> tuple[Array, Array, Array]:
    """Works the tanh out again. Stored for every step, it would be most of training's memory."""
    keys, query, vector = operands
    hidden = jnp.tanh(keys + query[:, None])
    of_keys = of_scores[..., None] * vector * (1 - hidden**2)
    return of_keys, of_keys.sum(1), jnp.dot(of_scores.ravel(), hidden.reshape(-1, len(vector)))


_additive_scores.defvjp(lambda *operands: (_additive_scores(*operands), operands), _pull_back)


def advance(times: Times, constants: Constants, state: State, inputs: tuple[Array, Array]) -> tuple[State, Glance]:
    """`inputs` are the previous token, and its embedding as the first cell projects it."""
    source, keys, vector, biases, masks = constants
    previous, projected = inputs
    carry = cell(projected + times(state.carries[0].h * masks[0].state, "recurrent_0"), state.carries[0].c)
    scores = _additive_scores(keys, times(carry.h, "query"), vector)
    trail, seen_cues = state.trail, None
    if trail is not None:
        trail, cues = copying.follow(trail, source == previous[..., None])
        scores += ((times(carry.h, "cues") + biases["cues"])[..., None] * cues).sum(-2)
    attention = nn.softmax(jnp.where(source != PAD, scores, -1e9))
    if trail is not None:
        trail, seen_cues = copying.look(trail, attention), (attention[..., None, :] * cues).sum(-1)
    context = times(attention, "values")

    carries, below = [], context
    for number, before in enumerate((carry, *state.carries[1:]), 1):
        gates = times(below * masks[number].inputs, f"inputs_{number}") + biases[f"inputs_{number}"]
        carries.append(cell(gates + times(before.h * masks[number].state, f"recurrent_{number}"), before.c))
        below = carries[-1].h
    return State(tuple(carries), trail), Glance(below, context, attention, seen_cues)
