"""A step that is compiled for each shape of batch, when that shape first comes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np

from softgrade.corpus.batches import Batch, Group, Room, Widths, make_batch
from softgrade.devices import AXIS, Devices


class CompiledStep:
    """Runs `step(*arguments, batch, axis_name=..., room=...)` on all the devices.

    Args:
        step: `train_step` or `validation_step`, with its settings bound.
        arguments: like those that go before the batch. Only their shapes and devices are kept.
        devices: each gets all the arguments, and a share of the batch's rows.
        batch_size: the most pairs in a batch.
        updates_first: whether the result replaces the first argument, whose memory it may then take over.

    Example:
        step = CompiledStep(partial(validation_step, model=model, precision="float32"), (params,), devices, 64)
        totals = step(params, group=group)
    """

    def __init__(
        self, step: Callable[..., Any], arguments: Any, devices: Devices, batch_size: int, updates_first: bool = False
    ) -> None:
        self._step, self._devices, self._batch_size, self._updates_first = step, devices, batch_size, updates_first
        self._arguments = jax.tree.map(lambda a: jax.ShapeDtypeStruct(a.shape, a.dtype, sharding=a.sharding), arguments)
        self._compiled: dict[tuple[Widths, Room | None], Any] = {}

    def is_compiled(self, group: Group) -> bool:
        """Whether a call with this batch would start at once."""
        return (group.widths, group.room) in self._compiled

    def compile(self, group: Group) -> None:
        """Gets ready for every batch of this one's shape."""
        step = partial(self._step, axis_name=AXIS, room=group.room)
        jitted = self._devices.jit(step, whole=len(self._arguments), sums=True, donate_first=self._updates_first)
        rows = self._devices.rows(self._batch_size)
        shapes = ((rows, group.widths.source), (rows, group.widths.target), (rows,))
        batch = Batch._make(jax.ShapeDtypeStruct(shape, np.int32, sharding=self._devices.by_rows) for shape in shapes)
        self._compiled[group.widths, group.room] = jitted.lower(*self._arguments, batch).compile()

    def __call__(self, *arguments: Any, group: Group) -> Any:
        if not self.is_compiled(group):
            self.compile(group)
        own = self._devices.own_rows(self._batch_size)  # This process pads only its own rows.
        batch = make_batch(group.examples[own], own.stop - own.start, group.widths)
        return self._compiled[group.widths, group.room](*arguments, self._devices.shard(batch))
