"""Data parallelism: every local device holds all the weights and a share of each batch."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

_AXIS = "batch"


class Devices:
    def __init__(self) -> None:
        self._devices = jax.local_devices()
        self._mesh = Mesh(np.array(self._devices), (_AXIS,))

    def __str__(self) -> str:
        return f"{len(self._devices)} × {self._devices[0].device_kind}"

    def rows(self, batch_size: int) -> int:
        """The batch's height once it is filled up to divide evenly."""
        return batch_size + -batch_size % len(self._devices)

    def replicate(self, tree: Any) -> Any:
        return jax.device_put(tree, NamedSharding(self._mesh, PartitionSpec()))

    def compile(self, step: Callable[..., Any], *, replicated: int, donate_first: bool = False) -> Callable[..., Any]:
        """Jits a step that takes `replicated` arguments, then a batch, and sums over `axis_name` itself."""
        # With check_vma, differentiation would sum the gradients over devices, and the step's psum again.
        sharded = jax.shard_map(
            partial(step, axis_name=_AXIS),
            mesh=self._mesh,
            in_specs=(*[PartitionSpec()] * replicated, PartitionSpec(_AXIS)),
            out_specs=PartitionSpec(),
            check_vma=False,
        )
        return jax.jit(sharded, donate_argnums=(0,) if donate_first else ())
