"""A run's folder: its settings, `metrics.jsonl`, checkpoints and best model. One run owns it at a time."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import filelock
from tensorboardX import SummaryWriter

from softgrade.config import DEFAULTS, Config, flag
from softgrade.corpus.pairs import digest
from softgrade.corpus.splits import Splits
from softgrade.errors import SoftgradeError
from softgrade.models.stored import IN_RUN_FOLDER
from softgrade.text.files import read_lines, read_text, remove_drafts, write_text
from softgrade.training import hosts
from softgrade.training.checkpoints import Checkpoints

FORMAT_VERSION = 1
_CONFIG, _METRICS, _LOCK = "config.json", "metrics.jsonl", ".lock"
_TENSORBOARD = "tensorboard"
_PLOTTED = ("train_loss", "valid_perplexity", "learning_rate")
# These don't change any step. The data is compared by its content, wherever it now lies.
_FREE_TO_CHANGE = {"out", "data", "encoding", "max_steps", "patience"}


class RunFolder:
    """A folder that `claim` has opened. Only the first process may write its log."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.model = path / IN_RUN_FOLDER
        self.checkpoints = Checkpoints(path / "checkpoints")
        self._plots: SummaryWriter | None = None

    def open_log(self, validations: int) -> None:
        """Keeps the rows of so many validations. Later ones came after the checkpoint, and will be run again."""
        path = self.path / _METRICS
        kept = read_lines(path)[:validations] if path.exists() else []
        write_text(path, "".join(line + "\n" for line in kept))
        for events in (self.path / _TENSORBOARD).glob("events.out.tfevents.*"):
            events.unlink()
        for line in kept:
            self._plot(json.loads(line))

    def log(self, row: dict[str, Any]) -> None:
        """Adds one validation to `metrics.jsonl`, and to TensorBoard's copy of it."""
        write_text(self.path / _METRICS, read_text(self.path / _METRICS) + json.dumps(row) + "\n")
        self._plot(row)

    def close(self) -> None:
        self.checkpoints.close()
        if self._plots:
            self._plots.close()

    def _plot(self, row: dict[str, Any]) -> None:
        # An absolute path, since the library takes "gs:" or "s3:" in front of a relative one for a bucket.
        self._plots = self._plots or SummaryWriter(str(self.path.resolve() / _TENSORBOARD), flush_secs=1)
        for name in _PLOTTED:
            self._plots.add_scalar(name, row[name], row["step"])


@contextmanager
def claim(config: Config, splits: Splits, weighting: str) -> Iterator[RunFolder]:
    """Opens a new folder, or one that the same run left."""
    path = config.run_folder
    settings = DEFAULTS | dataclasses.asdict(config)
    settings |= {
        "format_version": FORMAT_VERSION,
        "data_sha256": digest(splits.train, splits.valid),
        "weighting": weighting,
    }
    with ExitStack() as held:
        hosts.on_first(lambda: held.enter_context(_owning(path, settings)))
        yield held.enter_context(closing(RunFolder(path)))


@contextmanager
def _owning(path: Path, settings: dict[str, Any]) -> Iterator[None]:
    if path.exists() and not (path / _CONFIG).exists() and (path.is_file() or any(path.glob("[!.]*"))):
        raise SoftgradeError(f"{path} exists and is not a run folder: choose another --out")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise SoftgradeError(f"another run is using {path}: wait for it, or choose another --out") from None
    with lock:
        if (path / _CONFIG).exists():
            _check_same_run(path, settings)
        for folder in (path, path / IN_RUN_FOLDER):
            remove_drafts(folder)
        write_text(path / _CONFIG, json.dumps(settings, indent=1) + "\n")
        yield


def _check_same_run(path: Path, settings: dict[str, Any]) -> None:
    try:
        stored = json.loads(read_text(path / _CONFIG))
        version = int(stored["format_version"])
    except (ValueError, KeyError, TypeError):
        raise SoftgradeError(f"{path / _CONFIG} is not a softgrade run's config: choose another --out") from None
    if version > FORMAT_VERSION:
        raise SoftgradeError(f"{path} needs a newer softgrade (its format version is {version})")
    if not (path / IN_RUN_FOLDER).exists():
        return  # That run ended before it saved anything.
    stored = DEFAULTS | stored  # A setting that is newer than the folder had its default.
    for name, value in settings.items():
        if name not in _FREE_TO_CHANGE and stored.get(name, value) != value:
            special = {"data_sha256": "other data", "weighting": f"the weighting {stored.get('weighting')}"}
            difference = special.get(name, f"{flag(name)} {stored[name]}, not {value}")
            raise SoftgradeError(f"{path} holds a run with {difference}: choose another --out, or remove it")
