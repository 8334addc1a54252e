"""A step compiled for each shape of batch, several at once and ahead of need."""

from collections.abc import Iterable
from concurrent.futures import Executor, Future
from typing import Any

import jax
import numpy as np

from softgrade.corpus.batches import Batch, Group, Widths, make_batch
from softgrade.devices import Devices


class CompiledStep:
    def __init__(self, jitted: Any, arguments: Any, devices: Devices, batch_size: int, compilers: Executor) -> None:
        """`arguments` are like those that go before the batch."""
        self._jitted, self._devices, self._batch_size, self._compilers = jitted, devices, batch_size, compilers
        self._arguments = jax.tree.map(lambda a: jax.ShapeDtypeStruct(a.shape, a.dtype, sharding=a.sharding), arguments)
        self._compiled: dict[Widths, Future[Any]] = {}

    def expect(self, groups: Iterable[Group]) -> None:
        for group in groups:
            if group.widths not in self._compiled:
                self._compiled[group.widths] = self._compilers.submit(self._compile, group.widths)

    def __call__(self, *arguments: Any, group: Group) -> Any:
        """This process pads only its own rows."""
        self.expect([group])
        own = self._devices.own_rows(self._batch_size)
        batch = make_batch(group.examples[own], own.stop - own.start, group.widths)
        return self._compiled[group.widths].result()(*arguments, self._devices.shard(batch))

    def _compile(self, widths: Widths) -> Any:
        rows = self._devices.rows(self._batch_size)
        shapes = ((rows, widths.source), (rows, widths.target), (rows,))
        batch = Batch._make(jax.ShapeDtypeStruct(shape, np.int32, sharding=self._devices.by_rows) for shape in shapes)
        return self._jitted.lower(*self._arguments, batch).compile()
