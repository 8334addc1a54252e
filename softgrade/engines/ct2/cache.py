"""Converted models on disk, each in a folder that is named for the content it was made from."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from softgrade.engines.ct2.conversion import write_model
from softgrade.errors import SoftgradeError
from softgrade.models.hub import WEIGHTS as BASE_WEIGHTS
from softgrade.models.hub import download, format_size
from softgrade.models.stored import WEIGHTS, StoredModel, reading
from softgrade.models.t5.merged import Arrays, merged_arrays
from softgrade.models.t5.pretrained import checkpoint_names
from softgrade.progress import OnProgress, Progress
from softgrade.text.files import write_text

PRECISIONS = ("int8", "float32")
NETWORK = "network"  # CTranslate2's files. The base's config and tokeniser stand beside them.
_VERSION = 1  # Raise it whenever the same model would be converted to other bytes.
_MANIFEST = "manifest.json"
_QUICK_TO_HASH = 10**6  # Bytes.
_WORTH_ANNOUNCING = 10**7  # Bytes.


def cache_folder() -> Path:
    """Where converted models are kept: under SOFTGRADE_CACHE, or in the user's cache folder."""
    return Path(os.environ.get("SOFTGRADE_CACHE") or platformdirs.user_cache_path("softgrade")) / "converted"


def place_of(stored: StoredModel, precision: str) -> Path:
    """The folder that this model is converted into. A moved or copied model has the same one, a retrained one not."""
    assert stored.base
    if stored.base.revision:
        base: Any = [stored.base.name, stored.base.revision]
    else:
        files = [stored.base.file("config.json"), stored.base.file("spiece.model")]
        if stored.config["lora_rank"]:
            files += stored.base.weight_files()
        base = [_fingerprint(path) for path in files]
    with reading(stored.folder):
        content = [_VERSION, precision, base, _fingerprint(stored.folder / WEIGHTS)]
    return cache_folder() / hashlib.sha256(json.dumps(content).encode()).hexdigest()[:20]


def is_whole(place: Path) -> bool:
    """Whether a converted model is there, with every file as it was written."""
    try:
        return bool(json.loads((place / _MANIFEST).read_bytes())["files"] == _fingerprints(place))
    except (OSError, ValueError, KeyError, TypeError):
        return False


def converted_size(stored: StoredModel, precision: str) -> int:
    """Roughly the bytes that the converted model takes. It is 0 if that can't be told without the network."""
    assert stored.base
    in_float32 = stored.base.pinned_sizes().get(BASE_WEIGHTS, 0)
    return in_float32 // 4 if precision == "int8" else in_float32


def converted(stored: StoredModel, precision: str, on_progress: OnProgress) -> Path:
    """The folder of a T5's converted model, which is made if it is absent or damaged.

    Args:
        stored: the model.
        precision: "int8" or "float32".
        on_progress: told of downloading and converting.
    """
    place = place_of(stored, precision)
    if is_whole(place):
        return place
    try:
        with _locked(place, on_progress):
            if not is_whole(place):  # Another process may have made it while this one waited.
                _convert(stored, precision, place, on_progress)
    except OSError as error:
        raise SoftgradeError(
            f"cannot prepare the model in {place.parent} ({error.strerror}): set SOFTGRADE_CACHE to another folder"
        ) from None
    for older in conversions_of(stored):
        if older != place and _manifest(older).get("precision") == precision:
            shutil.rmtree(older, ignore_errors=True)  # Or a run in training would leave one for each checkpoint tried.
    return place


def conversions_of(stored: StoredModel) -> list[Path]:
    """The converted models that were made from this folder, whatever it held then."""
    return [place for place, source in sources().items() if source == str(stored.folder.resolve())]


def sources() -> dict[Path, str]:
    """Each converted model's folder, and the model folder that it was made from."""
    places = (path.parent for path in cache_folder().glob(f"*/{_MANIFEST}"))
    return {place: source for place in places if (source := _manifest(place).get("source"))}


def _manifest(place: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((place / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


@contextmanager
def _locked(place: Path, on_progress: OnProgress) -> Iterator[None]:
    from filelock import FileLock, Timeout

    place.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(place.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            on_progress(Progress("waiting for another softgrade to prepare the model"))
    try:
        yield
    finally:
        lock.release()


def _convert(stored: StoredModel, precision: str, place: Path, on_progress: OnProgress) -> None:
    """The manifest is written last, so a folder that a killed process left is never taken for a model."""
    base, size = stored.base, converted_size(stored, precision)
    assert base
    if stored.config["lora_rank"]:
        download([base], on_progress, prepared_size=size)
    shape = base.shape()
    total = len(list(checkpoint_names(shape)))
    message = f"Preparing the model for this processor, once: {format_size(size)} in {place.parent}."
    on_progress(Progress("preparing the model", 0, total, message if size > _WORTH_ANNOUNCING else ""))

    def reported(arrays: Arrays) -> Arrays:
        for done, named in enumerate(arrays, 1):
            yield named
            on_progress(Progress("preparing the model", done, total))

    shutil.rmtree(place, ignore_errors=True)
    place.mkdir()
    try:
        for name in ("config.json", "spiece.model"):
            shutil.copyfile(base.file(name), place / name)
        write_model(reported(merged_arrays(stored, on_progress)), shape, precision, place / NETWORK)
        with (place / NETWORK / "model.bin").open("rb+") as file:
            os.fsync(file.fileno())  # After a power cut, the manifest must not vouch for bytes that were never stored.
        manifest = {"source": str(stored.folder.resolve()), "precision": precision, "files": _fingerprints(place)}
        write_text(place / _MANIFEST, json.dumps(manifest, indent=1))
    except BaseException:
        shutil.rmtree(place, ignore_errors=True)
        raise


def _fingerprints(place: Path) -> dict[str, str]:
    files = [place / "config.json", place / "spiece.model", *(place / NETWORK).glob("[!.]*")]
    return {path.relative_to(place).as_posix(): _fingerprint(path) for path in files}


def _fingerprint(path: Path) -> str:
    """The SHA-256 of a file. A large one is read again only if its size or its time of change is new."""
    status = path.stat()
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    note = cache_folder() / "fingerprints" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:20]
    with suppress(OSError, ValueError):
        noted_stamp, digest = note.read_text().split("\n")
        if noted_stamp == stamp:
            return digest
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if status.st_size > _QUICK_TO_HASH:
        with suppress(OSError, SoftgradeError):  # The note only saves time.
            note.parent.mkdir(parents=True, exist_ok=True)
            write_text(note, f"{stamp}\n{digest}")
    return digest
