"""Pairs from a prepared TensorFlow Datasets folder. It is read without TensorFlow, and without the network."""

from pathlib import Path

from softgrade.corpus.pair_files import pair_from
from softgrade.corpus.pairs import Pair
from softgrade.errors import SoftgradeError

_PREFIX = "tfds:"
SPLIT_NAMES = {"train": "train", "valid": "validation", "test": "test"}
POSITION = "position"  # TFDS shuffles rows, and training depends on their order.


def is_dataset(data: str | Path) -> bool:
    return str(data).startswith(_PREFIX)


def dataset_pairs(data: str, split: str) -> list[Pair]:
    """Its features are a pair file's columns. A source grade of 0 means none. Only `train` must exist."""
    try:
        from tensorflow_datasets.core import constants, read_only_builder, registered
    except ImportError:
        raise SoftgradeError(f"{data} needs TensorFlow Datasets: install softgrade's tfds extra") from None
    folder = constants.get_default_data_dir()  # TFDS would use what TFDS_DATA_DIR was at its import.
    try:
        builder = read_only_builder.builder_from_files(data.removeprefix(_PREFIX), data_dir=folder)
    except (registered.DatasetNotFoundError, ValueError):
        raise SoftgradeError(
            f"{data} is not prepared in {folder} (TFDS_DATA_DIR): python -m data_prep --tfds prepares softgrade's own"
        ) from None
    if SPLIT_NAMES[split] not in builder.info.splits:
        if split == "train":
            raise SoftgradeError(f"{data} has no train split")
        return []
    try:
        rows = list(builder.as_data_source(split=SPLIT_NAMES[split]))
    except NotImplementedError:
        raise SoftgradeError(f"{data} must be prepared with file_format='array_record'") from None
    pairs = []
    for number, row in enumerate(sorted(rows, key=lambda row: row.get(POSITION, 0)), 1):
        record = {name: value.decode() if isinstance(value, bytes) else value for name, value in row.items()}
        try:
            pairs.append(pair_from(record | {"source_grade": record.get("source_grade") or None}))
        except SoftgradeError as error:
            raise SoftgradeError(f"{data}, {split} row {number}: {error}") from None
    return pairs
