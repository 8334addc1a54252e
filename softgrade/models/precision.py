"""Matrix products in float32 or bfloat16. The weight matrix's type decides, and sums are always float32.

On a GPU or TPU, JAX rounds float32 operands unless JAX_DEFAULT_MATMUL_PRECISION is "highest". That is left to the user.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

_MATRICES = ("kernel", "recurrent")
_FEW_ROWS = 128


def in_precision(params: Any, precision: str) -> Any:
    """Casts the matrices that are only multiplied. Embeddings, biases and norms stay float32."""
    return jax.tree.map_with_path(
        lambda path, array: array.astype(precision) if path[-1].key in _MATRICES else array, params
    )


def matmul(x: Float[Array, "... inputs"], matrix: Array, axis: int = 0) -> Float[Array, "... outputs"]:
    """x @ matrix or, with `axis` 1, x @ matrix.T."""
    return _matmul(x.reshape(-1, x.shape[-1]), matrix, axis).reshape(*x.shape[:-1], -1)


def _product(rows: Array, matrix: Array, axis: int) -> Array:
    if axis == 1 and len(rows) <= _FEW_ROWS:
        # XLA's CPU kernels repack their right operand at every call, so the smaller one goes there.
        return _apart(_dot(matrix, rows, 1)).T
    return _dot(rows, matrix, axis)


def _dot(rows: Array, matrix: Array, axis: int) -> Array:
    dimensions = (((1,), (axis,)), ((), ()))
    return jax.lax.dot_general(rows, matrix, dimensions, preferred_element_type=jnp.float32)


def _apart(array: Array) -> Array:
    """On a CPU, keeps XLA from folding a transpose into a product, which would then miss the quick kernels."""
    return jax.lax.platform_dependent(array, cpu=jax.lax.optimization_barrier, default=lambda same: same)


def transposed(matrix: Array) -> Array:
    return _apart(matrix.T)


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
    left, right = (cotangent, rows) if axis else (rows, cotangent)
    if left.size > 2 * right.size:
        # The left operand is large, so it is cheaper to transpose the other one and the result.
        of_matrix = _apart(_dot(transposed(right), left, 0)).T
    else:
        of_matrix = _dot(transposed(left), right, 0)
    return _product(cotangent, matrix, 1 - axis), of_matrix.astype(matrix.dtype)


_matmul.defvjp(_forward, _backward)
