"""What `--data` names, as train, valid and test pairs."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from softgrade.corpus.datasets import dataset_pairs, is_dataset
from softgrade.corpus.pair_files import SUFFIXES, read_pairs
from softgrade.corpus.pairs import Pair
from softgrade.corpus.starter import starter_pairs
from softgrade.errors import SoftgradeError, warn

SPLITS = ("train", "valid", "test")
_FILE_NAMES = {"train": ("train",), "valid": ("valid", "validation", "val", "dev"), "test": ("test",)}
_HELD_OUT_SHARE = 0.05


class Splits(NamedTuple):
    train: list[Pair]
    valid: list[Pair]
    test: list[Pair]
    origin: str


def load_splits(data: str | Path | None, encoding: str = "utf-8") -> Splits:
    """A folder's files, one file split in three, tfds:NAME or, for None, the starter corpus."""
    if data is None:
        return Splits(starter_pairs("train"), starter_pairs("valid"), starter_pairs("test"), "the starter corpus")
    if is_dataset(data):
        train, valid, test = _with_validation(*(dataset_pairs(str(data), split) for split in SPLITS), name=str(data))
    elif (path := _existing(data)).is_dir():
        held_out = (read_pairs(file, encoding) if (file := _split_file(path, split)) else [] for split in SPLITS[1:])
        train, valid, test = _with_validation(read_pairs(_training_file(path), encoding), *held_out, name=str(path))
    else:
        train, valid, test = split_pairs(read_pairs(path, encoding))
    trained_on = {pair.source for pair in train}
    for name, pairs in (("valid", valid), ("test", test)):
        if shared := sum(pair.source in trained_on for pair in pairs):
            warn(f"{shared:,} of {len(pairs):,} {name} pairs have a source that is also in train")
    return Splits(train, valid, test, str(data) if is_dataset(data) else Path(data).resolve().name)


def pairs_to_count(data: str | Path | None, encoding: str = "utf-8") -> list[Pair]:
    """The training pairs of a folder or of the starter corpus, or all of one file."""
    if data is None:
        return starter_pairs("train")
    if is_dataset(data):
        return dataset_pairs(str(data), "train")
    path = _existing(data)
    return read_pairs(_training_file(path) if path.is_dir() else path, encoding)


def split_pairs(pairs: Sequence[Pair]) -> tuple[list[Pair], list[Pair], list[Pair]]:
    """90 : 5 : 5 by document, else by source. It depends on neither the rows' order nor the seed."""
    one_document = len({pair.document for pair in pairs}) == 1
    keys = [pair.source if one_document else pair.document or pair.source for pair in pairs]
    groups = sorted(set(keys), key=lambda key: hashlib.sha256(key.encode()).digest())
    size = max(1, round(_HELD_OUT_SHARE * len(groups)))
    # Training keeps at least one group, and validation has the next claim.
    held_out = {key: 1 + index // size for index, key in enumerate(groups[:-1][: 2 * size])}
    parts: tuple[list[Pair], list[Pair], list[Pair]] = ([], [], [])
    for key, pair in zip(keys, pairs, strict=True):
        parts[held_out.get(key, 0)].append(pair)
    return parts


def _existing(data: str | Path) -> Path:
    if not str(data) or not Path(data).exists():
        raise SoftgradeError(f"there is no file or folder {str(data)!r}")
    return Path(data)


def _split_file(folder: Path, split: str) -> Path | None:
    found = sorted(
        path for path in folder.iterdir() if path.stem.lower() in _FILE_NAMES[split] and path.suffix.lower() in SUFFIXES
    )
    if len(found) > 1:
        raise SoftgradeError(f"{folder} has several {split} files: {', '.join(path.name for path in found)}")
    return found[0] if found else None


def _training_file(folder: Path) -> Path:
    if path := _split_file(folder, "train"):
        return path
    raise SoftgradeError(f"{folder} has no train file, such as train.tsv or train.jsonl")


def _with_validation(*splits: list[Pair], name: str) -> tuple[list[Pair], list[Pair], list[Pair]]:
    train, valid, test = splits
    if not valid:
        train, valid, spare = split_pairs(train)
        train += spare
        warn(f"{name} has no valid file, so {len(valid):,} of the training pairs are held out")
    return train, valid, test
