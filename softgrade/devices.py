"""Data parallelism: every device holds all the weights and a share of each batch's rows."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

AXIS = "batch"
_WHOLE, _BY_ROWS = PartitionSpec(), PartitionSpec(AXIS)


class Devices:
    """The devices that share a batch, such as `Devices(jax.devices())`. They may belong to several processes."""

    def __init__(self, devices: Sequence[Any]) -> None:
        self._devices = sorted(devices, key=lambda device: (device.process_index, device.id))
        self._mesh = Mesh(np.array(self._devices), (AXIS,))
        self.by_rows = NamedSharding(self._mesh, _BY_ROWS)

    def __len__(self) -> int:
        return len(self._devices)

    def __str__(self) -> str:
        processes = len({device.process_index for device in self._devices})
        return f"{len(self)} × {self._devices[0].device_kind}" + (f" in {processes} processes" if processes > 1 else "")

    @property
    def are_accelerators(self) -> bool:
        """Whether they are GPUs or TPUs."""
        return bool(self._devices[0].platform != "cpu")

    def rows(self, batch_size: int) -> int:
        """The batch's height once it is filled up to divide evenly."""
        return batch_size + -batch_size % len(self)

    def own_rows(self, batch_size: int) -> slice:
        """The rows that go to this process's devices."""
        own = [place for place, device in enumerate(self._devices) if device.process_index == jax.process_index()]
        each = self.rows(batch_size) // len(self)
        return slice(own[0] * each, (own[-1] + 1) * each)

    def replicate(self, tree: Any) -> Any:
        """The arrays, with a whole copy on each device."""
        return jax.device_put(tree, NamedSharding(self._mesh, _WHOLE))

    def shard(self, own_rows: Any) -> Any:
        """A whole batch, from each process's rows of it."""
        return jax.make_array_from_process_local_data(self.by_rows, own_rows)

    def jit(self, function: Callable[..., Any], *, whole: int, sums: bool, donate_first: bool = False) -> Any:
        """Jits a function of `whole` replicated arguments and a batch. It gives rows, unless it `sums` over AXIS."""
        # With check_vma, differentiation would sum the gradients over devices, and the step's psum again.
        sharded = jax.shard_map(
            function,
            mesh=self._mesh,
            in_specs=(*[_WHOLE] * whole, _BY_ROWS),
            out_specs=_WHOLE if sums else _BY_ROWS,
            check_vma=False,
        )
        return jax.jit(sharded, donate_argnums=(0,) if donate_first else ())
