"""The latest training state, kept with Orbax for resuming."""

import errno
import os
from pathlib import Path
from typing import Any

import orbax.checkpoint as ocp

from softgrade.errors import SoftgradeError
from softgrade.training.step import TrainState

_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Checkpoints:
    """A folder that holds one checkpoint. The old one goes only once the new one is whole."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        options = ocp.CheckpointManagerOptions(
            max_to_keep=1, enable_async_checkpointing=False, cleanup_tmp_directories=True
        )
        self._manager = ocp.CheckpointManager(folder.resolve(), options=options)  # Relative paths fail at save time.

    def save(self, state: TrainState, progress: dict[str, Any]) -> None:
        """A step that is already saved stays as it is."""
        items = ocp.args.Composite(state=ocp.args.StandardSave(state), progress=ocp.args.JsonSave(progress))
        try:
            self._manager.save(int(state.step), args=items)
        except (OSError, ValueError) as error:  # TensorStore reports the system's errors as ValueError.
            cause = next((text for text in map(os.strerror, _OUT_OF_ROOM) if text in str(error)), error)
            raise SoftgradeError(
                f"cannot save a checkpoint in {self._folder}: {cause}. Once that is mended, the same command resumes"
            ) from error

    def restore(self, like: TrainState) -> tuple[TrainState, dict[str, Any]] | None:
        """The state lands on the devices of `like`, whichever it was saved from."""
        step = self._manager.latest_step()
        if step is None:
            return None
        items = ocp.args.Composite(state=ocp.args.StandardRestore(like), progress=ocp.args.JsonRestore())
        try:
            restored = self._manager.restore(step, args=items)
        except Exception as error:  # Orbax raises a plain Exception for a file that it cannot read.
            raise SoftgradeError(
                f"the checkpoint in {self._folder} is damaged: go on from its model with --init and a new --out"
            ) from error
        return restored["state"], restored["progress"]

    def close(self) -> None:
        self._manager.close()
