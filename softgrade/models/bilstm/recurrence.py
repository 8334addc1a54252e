"""A scan whose matrices get their gradients from one large product, after the loop.

Plain differentiation forms a whole matrix's gradient at every step and adds it to a total, which moves far more
memory than the step's own arithmetic does.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array

from softgrade.models.precision import matmul, transposed

Matrices = dict[str, Array]  # Each is [inputs, outputs] or, if every row has its own, [batch, inputs, outputs].
Times = Callable[[Array, str], Array]  # Multiplies by the named matrix.
Step = Callable[[Times, Any, Any, Any], tuple[Any, Any]]


def multiply(matrices: Matrices, x: Array, name: str) -> Array:
    matrix = matrices[name]
    return matmul(x, matrix) if matrix.ndim == 2 else jnp.einsum("b...i,bio->b...o", x, matrix)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def scan(step: Step, matrices: Matrices, constants: Any, carry: Any, inputs: Any) -> Any:
    """The stacked outputs of `step(times, constants, carry, input)`, which must use each matrix exactly once."""
    return jax.lax.scan(partial(step, partial(multiply, matrices), constants), carry, inputs)[1]


@jax.custom_vjp
def _times_either_way(x: Array, matrix: Array, flipped: Array) -> Array:
    """x @ matrix. A few rows are multiplied fastest by a matrix's last axis, so each pass has its own layout."""
    return matmul(x, flipped, axis=1)


_times_either_way.defvjp(
    lambda x, matrix, flipped: (matmul(x, flipped, axis=1), matrix),
    lambda matrix, cotangent: (matmul(cotangent, matrix, axis=1), None, None),
)


def _forward(step: Step, matrices: Matrices, *operands: Any) -> tuple[Any, Any]:
    flipped = {name: transposed(matrix) for name, matrix in matrices.items() if matrix.ndim == 2}

    def tapped(taps: Matrices, constants: Any, carry: Any, inputs: Any) -> tuple[Any, Matrices]:
        def recording_step(carry: Any, at: tuple[Any, Matrices]) -> tuple[Any, Any]:
            multiplied: Matrices = {}

            def times(x: Array, name: str) -> Array:
                multiplied[name] = x
                if name in flipped:
                    return _times_either_way(x, matrices[name], flipped[name]) + at[1][name]
                return multiply(matrices, x, name) + at[1][name]

            carry, output = step(times, constants, carry, at[0])
            return carry, (output, multiplied)

        return jax.lax.scan(recording_step, carry, (inputs, taps))[1]

    # Zeros are added to every product, so their gradient is the product's.
    steps_and_rows = jax.tree.leaves(operands[-1])[0].shape[:2]
    taps = {name: jnp.zeros((*steps_and_rows, matrix.shape[-1])) for name, matrix in matrices.items()}
    outputs, pull_back, multiplied = jax.vjp(tapped, taps, *operands, has_aux=True)
    return outputs, (pull_back, matrices, multiplied)


def _backward(step: Step, saved: Any, cotangent: Any) -> tuple[Any, ...]:
    def all_products(matrices: Matrices) -> Matrices:
        return {
            name: matmul(x, matrix) if matrix.ndim == 2 else jnp.einsum("tbi,bio->tbo", x, matrix)
            for name, matrix in matrices.items()
            for x in [multiplied[name]]
        }

    pull_back, matrices, multiplied = saved
    of_products, *of_operands = pull_back(cotangent)
    return *jax.vjp(all_products, matrices)[1](of_products), *of_operands


scan.defvjp(_forward, _backward)
