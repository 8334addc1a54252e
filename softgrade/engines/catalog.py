"""What each model needs on this machine: listing it, downloading it, copying it for a closed network, removing it."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from softgrade.engines.ct2 import cache
from softgrade.engines.loading import automatic_engine
from softgrade.errors import SoftgradeError
from softgrade.models import hub
from softgrade.models.hub import VERIFIER_BASE, HubModel
from softgrade.models.stored import BUNDLED, ON_THE_HUB, StoredModel, hub_model_named, open_model
from softgrade.progress import OnProgress, Progress, ignore_progress
from softgrade.text.files import replacing

VERIFIER = "verifier"  # Its name among the models.


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What one model still needs before it can be used with no network. Sizes are in bytes.

    Attributes:
        name: the model's, or "verifier".
        base: the name of the pretrained model that it is built on, if there is one.
        to_download: what is still to download. It is 0 for a base that softgrade does not pin, whose size is unknown.
        to_prepare: roughly what converting it will write.
        on_disk: what its download and its converted copies take now.
    """

    name: str
    base: str | None
    to_download: int
    to_prepare: int
    on_disk: int


def needs_of(name: str | Path) -> Needs:
    """What a model, or "verifier", still needs. Only a model named hf:OWNER/NAME may need the network to tell.

    >>> needs_of("bilstm")
    Needs(name='bilstm', base=None, to_download=0, to_prepare=0, on_disk=0)
    """
    stored = None if name == VERIFIER else open_model(name)
    base = stored.base if stored else HubModel.named(VERIFIER_BASE)
    if base is None:
        return Needs(name=str(name), base=None, to_download=0, to_prepare=0, on_disk=0)
    to_download, to_prepare = sum(base.missing().values()), 0
    on_disk = sum(base.pinned_sizes().values()) - to_download
    if stored:
        on_disk += sum(map(_size_of, _conversions(stored)))
        if not stored.config["lora_rank"]:
            to_download = 0  # It has weights of its own.
        if automatic_engine(stored) == "ctranslate2":
            if cache.is_whole(cache.place_of(stored, "int8")):
                to_download = 0
            else:
                to_prepare = cache.converted_size(stored, "int8")
    return Needs(name=str(name), base=base.name, to_download=to_download, to_prepare=to_prepare, on_disk=on_disk)


def list_models() -> list[Needs]:
    """The needs of each bundled model, and of the verifier."""
    return [needs_of(name) for name in (*BUNDLED, VERIFIER)]


def other_conversions() -> dict[str, int]:
    """For each other model folder that has been converted, the bytes that this takes."""
    bundled = {place for name in BUNDLED for place in _conversions(open_model(name))}
    sizes: dict[str, int] = {}
    for place, source in cache.sources().items():
        if place not in bundled:
            sizes[source] = sizes.get(source, 0) + _size_of(place)
    return sizes


def download_model(name: str | Path, on_progress: OnProgress = ignore_progress) -> None:
    """Downloads and prepares a model and the verifier, so that checked rewriting then needs no network.

    Args:
        name: as for `open_model`, or "verifier" for that alone.
        on_progress: gets one message with the sizes, and then the counts.
    """
    needs, verifier = needs_of(name), HubModel.named(VERIFIER_BASE)
    stored = None if name == VERIFIER else open_model(name, on_progress)
    bases = [stored.base] if stored and stored.base and needs.to_download else []
    hub.download([*bases, verifier], on_progress, prepared_size=needs.to_prepare)
    if stored and stored.base:
        if automatic_engine(stored) == "ctranslate2":
            cache.converted(stored, "int8", on_progress)
        else:
            _base_files(stored, on_progress)


def copy_model(name: str | Path, folder: Path, on_progress: OnProgress = ignore_progress) -> None:
    """Copies all that a model and the verifier take from the hub to a folder, for SOFTGRADE_MODELS on another machine.

    Args:
        name: as for `download_model`.
        folder: it may already hold other models' copies.
        on_progress: told of downloading, and then of copying.
    """
    if folder.exists() and not folder.is_dir():
        raise SoftgradeError(f"{folder} is a file: --to needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    files = _hub_files(name, on_progress)
    total, done = sum(path.stat().st_size for paths in files.values() for path in paths), 0
    for model, paths in files.items():
        place = model.place_in(folder)
        place.mkdir(parents=True, exist_ok=True)
        for path in paths:
            on_progress(Progress("copying", done, total))
            if path.resolve() != (place / path.name).resolve():
                with replacing(place / path.name) as draft:
                    shutil.copyfile(path, draft)
            done += path.stat().st_size


def remove_model(name: str | Path) -> int:
    """Deletes what was downloaded and converted for a model, or for "verifier", and gives the bytes that this freed.

    A model folder of the user's own stays, and so does its base. A copy in SOFTGRADE_MODELS stays too.
    """
    if name == VERIFIER:
        return HubModel.named(VERIFIER_BASE).remove()
    if name in BUNDLED or str(name).startswith(ON_THE_HUB):
        stored = open_model(name)
        places = _conversions(stored)
        downloaded = stored.base if name in BUNDLED else hub_model_named(str(name))
    else:
        # The folder itself may be gone by now.
        folder, downloaded = Path(name).resolve(), None
        places = {place for place, source in cache.sources().items() if folder in (Path(source), Path(source).parent)}
        if not places:
            places = _conversions(open_model(name))
    freed = sum(map(_size_of, places))
    for place in places:
        shutil.rmtree(place)
    return freed + (downloaded.remove() if downloaded else 0)


def _hub_files(name: str | Path, on_progress: OnProgress) -> dict[HubModel, list[Path]]:
    """All that a model and the verifier take from the hub, downloaded."""
    stored, verifier = None if name == VERIFIER else open_model(name, on_progress), HubModel.named(VERIFIER_BASE)
    bases = [stored.base] if stored and stored.base and stored.config["lora_rank"] else []
    hub.download([*bases, verifier], on_progress)
    files = {verifier: [verifier.file(file) for file in verifier.pinned_sizes()]}
    if stored and stored.base and stored.base.revision:
        files[stored.base] = _base_files(stored, on_progress)
    if stored and str(name).startswith(ON_THE_HUB):
        files[hub_model_named(str(name))] = [path for path in stored.folder.iterdir() if path.is_file()]
    return files


def _base_files(stored: StoredModel, on_progress: OnProgress) -> list[Path]:
    base = stored.base
    assert base
    files = [base.file("config.json"), base.file("spiece.model")]
    if stored.config["lora_rank"]:
        files += base.weight_files(on_progress)
        files += filter(None, [base.on_disk(hub.SHARD_INDEX)])
    return files


def _conversions(stored: StoredModel) -> set[Path]:
    """Those of its present content, wherever they were made from, and those of what its folder held before."""
    if stored.base is None:
        return set()
    present = {cache.place_of(stored, precision) for precision in cache.PRECISIONS}
    return {place for place in present if place.is_dir()} | set(cache.conversions_of(stored))


def _size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
