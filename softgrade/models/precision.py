"""Matrix products in float32 or bfloat16. The weight matrix's type decides, and sums are always float32."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

_MATRICES = ("kernel", "recurrent")


def in_precision(params: Any, precision: str) -> Any:
    """Casts the matrices that are only multiplied. Embeddings, biases and norms stay float32."""
    return jax.tree.map_with_path(
        lambda path, array: array.astype(precision) if path[-1].key in _MATRICES else array, params
    )


def matmul(x: Float[Array, "... inputs"], matrix: Array, axis: int = 0) -> Float[Array, "... outputs"]:
    """x @ matrix or, with `axis` 1, x @ matrix.T."""
    return _matmul(x.reshape(-1, x.shape[-1]), matrix, axis).reshape(*x.shape[:-1], -1)


def _product(rows: Array, matrix: Array, axis: int) -> Array:
    # Left to themselves, GPUs and TPUs round float32 operands.
    precision = "default" if matrix.dtype == jnp.bfloat16 else "highest"
    dimensions = (((1,), (axis,)), ((), ()))
    return jax.lax.dot_general(rows, matrix, dimensions, precision=precision, preferred_element_type=jnp.float32)


def _transposed(matrix: Array) -> Array:
    """XLA's quick CPU kernels take no transposed left operand, so there the transpose is kept apart."""
    return jax.lax.platform_dependent(matrix.T, cpu=jax.lax.optimization_barrier, default=lambda same: same)


# JAX's own derivative would multiply by the float32 cotangent as it is, and would transpose a left operand.
@partial(jax.custom_vjp, nondiff_argnums=(2,))
def _matmul(rows: Array, matrix: Array, axis: int) -> Array:
    return _forward(rows, matrix, axis)[0]


def _forward(rows: Array, matrix: Array, axis: int) -> tuple[Array, tuple[Array, Array]]:
    rows = rows.astype(matrix.dtype)
    return _product(rows, matrix, axis), (rows, matrix)


def _backward(axis: int, saved: tuple[Array, Array], cotangent: Array) -> tuple[Array, Array]:
    rows, matrix = saved
    cotangent = cotangent.astype(matrix.dtype)
    of_matrix = _product(_transposed(rows), cotangent, 0).astype(matrix.dtype)
    return _product(cotangent, matrix, 1 - axis), of_matrix.T if axis else of_matrix


_matmul.defvjp(_forward, _backward)
