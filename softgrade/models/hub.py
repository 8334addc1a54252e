"""Models' files, from a folder, a copy in SOFTGRADE_MODELS, the Hugging Face cache or the hub itself, in that order.

The hub's library does the retrying and locking. It is slow to import, so that waits until it is needed.
"""

import json
import math
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from softgrade.errors import SoftgradeError
from softgrade.progress import Cancelled, OnProgress, Progress, ignore_progress

COPIES = "SOFTGRADE_MODELS"  # The variable that names a folder made by `softgrade models download --to`.
WEIGHTS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(@.+)?")
_WORTH_ANNOUNCING = 10**7  # Bytes.


class Pin(NamedTuple):
    """The commit that softgrade uses, and the size in bytes of each file that it needs from there."""

    revision: str
    sizes: Mapping[str, int]


VERIFIER_BASE = "cross-encoder/nli-deberta-v3-base"
PINNED = {
    "google/flan-t5-small": Pin(
        "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
        {"config.json": 1_401, "spiece.model": 791_656, WEIGHTS: 307_867_048},
    ),
    "google/flan-t5-base": Pin(
        "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
        {"config.json": 1_404, "spiece.model": 791_656, WEIGHTS: 990_345_061},
    ),
    "google/flan-t5-large": Pin(
        "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
        {"config.json": 662, "spiece.model": 791_656, WEIGHTS: 3_132_668_804},
    ),
    VERIFIER_BASE: Pin(
        "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
        {"config.json": 1_052, "tokenizer.json": 8_656_624, WEIGHTS: 737_726_552},
    ),
}


@dataclass(frozen=True)
class HubModel:
    """One commit of a model on the hub, or a folder that is laid out like one.

    Attributes:
        name: OWNER/MODEL, or a folder's absolute path.
        revision: the hub's commit. A folder has none.

    >>> HubModel.named("google/flan-t5-small").revision[:7]
    '0fc9ddf'
    """

    name: str
    revision: str | None

    @classmethod
    def named(cls, name: str, known_file: str = "config.json") -> Self:
        """A folder, or OWNER/MODEL[@REVISION]. The result names one commit, so it cannot change under an adapter.

        Args:
            name: with no revision, it means the pinned commit, or else the main branch as it was first downloaded.
            known_file: a small file that the model has. Fetching it tells which commit a branch is at.
        """
        if Path(name).is_dir():
            return cls(str(Path(name).resolve()), None)
        if not _HUB_NAME.fullmatch(name):
            raise SoftgradeError(f"{name} is neither a folder nor a model's name, such as google/flan-t5-small")
        name, _, revision = name.partition("@")
        if name in PINNED and not revision:
            return cls(name, PINNED[name].revision)
        # The cache and a copy both keep each commit's files in a folder of that name.
        return cls(name, cls(name, revision or "main").file(known_file).parent.name)

    def file(self, name: str, on_progress: OnProgress = ignore_progress) -> Path:
        """The path of one of the model's files, which is downloaded if it is not on this machine yet."""
        if path := self._first_of([name], on_progress):
            return path
        raise SoftgradeError(f"{self.name} has no {name}")

    def weight_files(self, on_progress: OnProgress = ignore_progress) -> list[Path]:
        """The safetensors file or, if the model comes in shards, all of them."""
        found = self._first_of([WEIGHTS, SHARD_INDEX], on_progress)
        if found is None:
            raise SoftgradeError(f"{self.name} has no {WEIGHTS}")
        if found.name == WEIGHTS:
            return [found]
        shards = set(json.loads(found.read_bytes())["weight_map"].values())
        return [self.file(shard, on_progress) for shard in sorted(shards)]

    def on_disk(self, name: str) -> Path | None:
        """The path of a file that is already on this machine. This never touches the network."""
        if self.revision is None:
            path = Path(self.name, name)
            return path if path.is_file() else None
        if (copies := os.environ.get(COPIES)) and (copied := self._copied(Path(copies), name)):
            return copied
        from huggingface_hub import try_to_load_from_cache

        with self._explaining_failure():
            cached = try_to_load_from_cache(self.name, name, revision=self.revision)
        return Path(cached) if isinstance(cached, str) else None

    def pinned_sizes(self) -> Mapping[str, int]:
        """The size of each file that softgrade needs, if this is a pinned commit. Otherwise it is empty."""
        pin = PINNED.get(self.name)
        return pin.sizes if pin and pin.revision == self.revision else {}

    def missing(self) -> dict[str, int]:
        """Those of `pinned_sizes` that are still to download."""
        return {name: size for name, size in self.pinned_sizes().items() if not self.on_disk(name)}

    def place_in(self, copies: Path) -> Path:
        """Where the model's files stand in a folder of copies."""
        return copies / self.name.replace("/", "--") / str(self.revision)

    def remove(self) -> int:
        """Deletes this commit from the Hugging Face cache, and gives the bytes that this freed."""
        from huggingface_hub import CacheNotFound, scan_cache_dir

        _remove_abandoned_parts(self)
        try:
            cached = scan_cache_dir()
        except CacheNotFound:
            return 0
        own = [each for repo in cached.repos if repo.repo_id == self.name for each in repo.revisions]
        deletion = cached.delete_revisions(*(each.commit_hash for each in own if each.commit_hash == self.revision))
        deletion.execute()
        return deletion.expected_freed_size

    def _copied(self, copies: Path, name: str) -> Path | None:
        place = self.place_in(copies)
        if self.revision == "main":  # A copy has no branches, so the commit that was copied stands for it.
            return max(place.parent.glob(f"*/{name}"), key=lambda path: path.stat().st_mtime, default=None)
        return place / name if (place / name).is_file() else None

    def _first_of(self, names: Sequence[str], on_progress: OnProgress) -> Path | None:
        """The first of these files that the model has. If any is on disk, the hub is not asked for the others."""
        for name in names:
            if path := self.on_disk(name):
                return path
        if self.revision is None:
            return None
        from huggingface_hub.errors import RemoteEntryNotFoundError

        def report(done: int, total: int) -> None:
            announce = done == 0 and total > _WORTH_ANNOUNCING
            on_progress(Progress("downloading", done, total, _announcement([self], total) if announce else ""))

        for name in names:
            with self._explaining_failure():
                try:
                    return _fetch(self, name, report)
                except RemoteEntryNotFoundError:
                    continue
        return None

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        from huggingface_hub import errors

        try:
            yield
        except Cancelled:
            raise
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
            raise SoftgradeError(f"the Hugging Face hub has no public {self.name} at {self.revision}") from None
        except Exception as error:  # The hub passes on its HTTP library's errors, and has changed that library.
            if isinstance(error, OSError) and error.strerror:
                raise SoftgradeError(f"cannot download {self.name}: {error.strerror}") from None
            copies = os.environ.get(COPIES)
            lacking = f", and {copies} has no copy of it" if copies else ""
            raise SoftgradeError(
                f"cannot download {self.name}{lacking}: run this again with a connection to huggingface.co, or run "
                f"`softgrade models download --to DIR` on a machine that has one, bring DIR here and set {COPIES}=DIR"
            ) from error


def download(models: Sequence[HubModel], on_progress: OnProgress = ignore_progress, *, prepared_size: int = 0) -> None:
    """Downloads all that these pinned models still lack, with one message and one count of bytes.

    Args:
        models: any that is not pinned is passed over. Its files are downloaded as they are asked for.
        on_progress: gets the message first, and then the bytes so far.
        prepared_size: the bytes that the caller will then write, so that the message gives all the disk needed.

    For example, `download([HubModel.named(VERIFIER_BASE)], print)`.
    """
    lacking = {model: files for model in models if (files := model.missing())}
    total = sum(size for files in lacking.values() for size in files.values())
    if total > _WORTH_ANNOUNCING:
        _make_room(list(lacking), total + prepared_size)
        on_progress(Progress("downloading", 0, total, _announcement(list(lacking), total, prepared_size)))
    finished = 0

    def report(done: int, _: int) -> None:
        on_progress(Progress("downloading", finished + done, total))

    for model, files in lacking.items():
        for name, size in files.items():
            with model._explaining_failure():
                _fetch(model, name, report)
            finished += size


def format_size(size: int) -> str:
    """A number of bytes, for people.

    >>> format_size(3_132_668_804), format_size(307_867_048)
    ('3.1 GB', '308 MB')
    """
    return f"{size / 1e9:.1f} GB" if size >= 10**9 else f"{math.ceil(size / 1e6)} MB"


def _announcement(models: Sequence[HubModel], size: int, prepared_size: int = 0) -> str:
    names = " and ".join(model.name for model in models)
    disk = format_size(size + prepared_size)
    return f"Downloading {names} from huggingface.co, once: {format_size(size)}. This needs {disk} of disk."


def _make_room(models: Sequence[HubModel], size: int) -> None:
    """Refuses a download that the disk can't hold, before the long wait and not after it."""
    from huggingface_hub import constants

    for model in models:
        _remove_abandoned_parts(model)
    cache = Path(constants.HF_HUB_CACHE).absolute()
    free = shutil.disk_usage(next(folder for folder in (cache, *cache.parents) if folder.exists())).free
    if free < size:
        raise SoftgradeError(
            f"the models need {format_size(size)} of disk, but {cache} has {format_size(free)} free: "
            "make room, or set HF_HOME to a folder on another disk"
        )


def _remove_abandoned_parts(model: HubModel) -> None:
    """A download that was killed leaves its part, which the library never uses again. A live one holds a lock."""
    from filelock import FileLock, Timeout
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    cache, folder = Path(constants.HF_HUB_CACHE), repo_folder_name(repo_id=model.name, repo_type="model")
    for part in (cache / folder / "blobs").glob("*.*.incomplete"):
        lock = cache / ".locks" / folder / f"{part.name.partition('.')[0]}.lock"
        with suppress(Timeout), FileLock(lock, blocking=False):
            part.unlink(missing_ok=True)


def _fetch(model: HubModel, name: str, report: Callable[[int, int], None]) -> Path:
    """Downloads one file. `report` gets the bytes so far, and the file's size."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        """The library reports only to a progress bar, so this one passes the counts on and draws nothing."""

        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings | {"disable": True})
            self.size = self.total or 0
            self.received = 0
            report(0, self.size)

        def update(self, n: Any = 1) -> None:
            self.n += n
            self.update_transfer(0)

        def update_transfer(self, n: int) -> None:
            """Counts the bytes on the wire. On a slow line, those that are written lag far behind."""
            self.received += n
            report(max(int(self.n), min(self.received, self.size)), self.size)

        def set_transfer_postfix_str(self, text: str, refresh: bool = False) -> None:
            """The library calls this too."""

    return Path(hf_hub_download(model.name, name, revision=model.revision, tqdm_class=Reporter))
