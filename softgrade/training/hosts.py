"""Several processes in one run, through `jax.distributed`. The first owns the run folder's files."""

from collections.abc import Callable

import jax
import numpy as np
from jax.experimental import multihost_utils

from softgrade.errors import SoftgradeError


def join(coordinator: str | None, processes: int | None, process_id: int | None) -> None:
    """With None for each, JAX asks the cluster: Slurm, Open MPI, Kubernetes or a TPU pod."""
    try:
        # Unless it is told, the coordinator listens on every interface.
        jax.distributed.initialize(coordinator, processes, process_id, coordinator_bind_address=coordinator)
    except ValueError as error:
        raise SoftgradeError(
            f"cannot join the other processes ({error}): give --coordinator, --processes and --process-id"
        ) from None


def is_first() -> bool:
    return jax.process_index() == 0


def anyone(claim: bool) -> bool:
    """Whether it is true in any process. All must ask at the same point, and each waits for the rest."""
    return claim if jax.process_count() == 1 else bool(multihost_utils.process_allgather(np.array(claim)).any())


def on_first(action: Callable[[], object]) -> None:
    """The first process acts while the others wait. If it fails, all do."""
    failed = True
    try:
        if is_first():
            action()
        failed = False
    finally:
        failed = anyone(failed)
    if failed:
        raise SoftgradeError("the first process failed: see its message")
