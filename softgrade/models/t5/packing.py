"""A batch's real tokens laid end to end, so that no matrix product is spent on padding.

Only attention needs to know which tokens belong together, so only it sees them in their padded rows.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int


class Packing(NamedTuple):
    """Where each token goes, both ways. Padding and spare room point past the end, and so read as zeros."""

    packed_place: Int[Array, "batch position"]
    padded_place: Int[Array, "1 room"]


def packing_of(real: Bool[Array, "batch position"], room: int | None) -> Packing | None:
    """Plans how to pack the `real` tokens into one row of `room` places, which must be enough.

    With no `room` there is no plan, and `pack` and `unpack` then leave their arrays as they are.

    >>> packing = packing_of(jnp.array([[True, False], [True, True]]), room=4)
    >>> pack(jnp.array([[1, 0], [2, 3]]), packing).tolist()
    [[1, 2, 3, 0]]
    """
    if room is None:
        return None
    packed_place = jnp.where(real, jnp.cumsum(real).reshape(real.shape) - 1, room)
    padded_place = jnp.flatnonzero(real, size=room, fill_value=real.size)
    return Packing(packed_place, padded_place[None])


def pack(padded: Float[Array, "batch position ..."], packing: Packing | None) -> Float[Array, "1 room ..."]:
    """The real tokens' entries, in one row."""
    return padded if packing is None else _move(padded, packing.padded_place, packing.packed_place)


def unpack(packed: Float[Array, "1 room ..."], packing: Packing | None) -> Float[Array, "batch position ..."]:
    """The entries back in their rows, with zeros for padding."""
    return packed if packing is None else _move(packed, packing.packed_place, packing.padded_place)


def _take(array: Array, places: Array) -> Array:
    return jnp.take(array.reshape(-1, *array.shape[2:]), places, axis=0, mode="fill", fill_value=0)


# No token is taken twice, so the gradient is a gather the other way. JAX's own would be a slower scatter.
@jax.custom_vjp
def _move(array: Array, places: Array, places_back: Array) -> Array:
    return _take(array, places)


def _move_forward(array: Array, places: Array, places_back: Array) -> tuple[Array, Array]:
    return _take(array, places), places_back


def _move_backward(places_back: Array, cotangent: Array) -> tuple[Array, None, None]:
    return _take(cotangent, places_back), None, None


_move.defvjp(_move_forward, _move_backward)
