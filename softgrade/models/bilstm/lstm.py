"""The LSTM's weights and equations, apart, so that input projections can be taken out of the time loop."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from softgrade.models.bilstm import recurrence
from softgrade.models.precision import matmul

Sequences = Float[Array, "time batch width"]


class Carry(NamedTuple):
    h: Float[Array, "... hidden"]
    c: Float[Array, "... hidden"]


class Masks(NamedTuple):
    """Dropout on a cell's input and on its state, the same at every step."""

    inputs: Float[Array, "batch inputs"] | float = 1.0
    state: Float[Array, "batch hidden"] | float = 1.0


NO_DROPOUT = Masks()


class Dense(nn.Module):
    """Unlike Flax's, its weights can be read without calling it, and may be bfloat16."""

    inputs: int
    outputs: int
    use_bias: bool = True
    kernel_init: nn.initializers.Initializer = nn.initializers.lecun_normal()

    def setup(self) -> None:
        self.kernel = self.param("kernel", self.kernel_init, (self.inputs, self.outputs))
        self.bias = self.param("bias", nn.initializers.zeros, (self.outputs,)) if self.use_bias else 0.0

    def __call__(self, x: Array) -> Array:
        return matmul(x, self.kernel) + self.bias


class LSTM(nn.Module):
    input_size: int
    size: int

    def setup(self) -> None:
        self.inputs = Dense(self.input_size, 4 * self.size)
        self.recurrent = self.param("recurrent", nn.initializers.glorot_uniform(), (self.size, 4 * self.size))


@jax.checkpoint  # Its derivative is cheaper to work out again than to store for every step.
def cell(gates: Float[Array, "... gates"], c: Float[Array, "... hidden"]) -> Carry:
    write, forget, new, show = jnp.split(gates, 4, axis=-1)
    # The 1 starts the forget gate open, so that early gradients reach far back.
    c = nn.sigmoid(forget + 1) * c + nn.sigmoid(write) * jnp.tanh(new)
    return Carry(nn.sigmoid(show) * jnp.tanh(c), c)


def side_by_side(
    layers: dict[str, LSTM],
    inputs: dict[str, Sequences],
    real: dict[str, Bool[Array, "time batch 1"]],
    masks: dict[str, Masks],
) -> dict[str, Sequences]:
    """Runs independent LSTMs in one loop. State and output are zero at padding, so a reversed input starts clean."""
    projected = {name: (layer.inputs(inputs[name] * masks[name].inputs), real[name]) for name, layer in layers.items()}
    zeros = {name: jnp.zeros((inputs[name].shape[1], layer.size)) for name, layer in layers.items()}
    matrices = {name: layer.recurrent for name, layer in layers.items()}
    return recurrence.scan(_step, matrices, masks, {name: Carry(zero, zero) for name, zero in zeros.items()}, projected)


def _step(
    times: recurrence.Times, masks: dict[str, Masks], carries: dict[str, Carry], inputs: dict[str, tuple[Array, Array]]
) -> tuple[dict[str, Carry], dict[str, Array]]:
    after = {}
    for name, (projected, real) in inputs.items():
        h, c = cell(projected + times(carries[name].h * masks[name].state, name), carries[name].c)
        after[name] = Carry(h * real, c * real)
    return after, {name: carry.h for name, carry in after.items()}
