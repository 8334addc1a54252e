"""An LSTM whose input projection can be taken out of the time loop."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float


class Carry(NamedTuple):
    h: Float[Array, "... hidden"]
    c: Float[Array, "... hidden"]


class Masks(NamedTuple):
    """Dropout on a cell's input and on its state, the same at every step."""

    inputs: Float[Array, "batch inputs"] | float = 1.0
    state: Float[Array, "batch hidden"] | float = 1.0


NO_DROPOUT = Masks()


def _advance(recurrent: Array, carry: Carry, projected: Array, masks: Masks) -> Carry:
    gates = projected + (carry.h * masks.state) @ recurrent
    write, forget, new, show = jnp.split(gates, 4, axis=-1)
    # The 1 starts the forget gate open, so that early gradients reach far back.
    c = nn.sigmoid(forget + 1) * carry.c + nn.sigmoid(write) * jnp.tanh(new)
    return Carry(nn.sigmoid(show) * jnp.tanh(c), c)


class LSTM(nn.Module):
    size: int

    def setup(self) -> None:
        self.inputs = nn.Dense(4 * self.size)
        self.recurrent = self.param("recurrent", nn.initializers.glorot_uniform(), (self.size, 4 * self.size))

    def project(self, inputs: Float[Array, "... inputs"], masks: Masks) -> Float[Array, "... gates"]:
        return self.inputs(inputs * masks.inputs)

    def advance(self, carry: Carry, projected: Float[Array, "... gates"], masks: Masks) -> Carry:
        return _advance(self.recurrent, carry, projected, masks)

    def __call__(
        self, inputs: Float[Array, "time batch inputs"], real: Bool[Array, "time batch"], masks: Masks, reverse: bool
    ) -> Float[Array, "time batch hidden"]:
        """Runs over whole sequences. State and output are zero at padding, so a reversed pass starts clean."""
        recurrent = self.recurrent

        def step(carry: Carry, at: tuple[Array, Array]) -> tuple[Carry, Array]:
            projected, keep = at
            h, c = _advance(recurrent, carry, projected, masks)
            return Carry(h * keep, c * keep), h * keep

        projected = self.project(inputs, masks)
        zeros = jnp.zeros_like(projected[0, :, : self.size])
        return jax.lax.scan(step, Carry(zeros, zeros), (projected, real[..., None]), reverse=reverse)[1]
