"""What a model's loss knew of each of its tokens. This needs no JAX."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from softgrade.lexical.counts import COLUMNS
from softgrade.text.files import replacing


class TokenTable(NamedTuple):
    """Two arrays of the shape [vocabulary, 13]. Row i is token i, and column l is grade l.

    Attributes:
        counts: how often the token occurs in training text of that grade.
        weights: f, the weight that the loss gave it there.
    """

    counts: NDArray[np.int64]
    weights: NDArray[np.float32]

    def save(self, path: Path) -> None:
        """Most of a large vocabulary never occurs and weighs 1, so only the other rows are stored."""
        is_stored = (self.counts != 0).any(1) | (self.weights != 1).any(1)
        arrays: dict[str, NDArray[Any]] = {
            "is_stored": is_stored,
            "counts": self.counts[is_stored],
            "weights": self.weights[is_stored],
        }
        with replacing(path) as draft:
            draft.write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads what `save` wrote."""
        arrays = safetensors.numpy.load_file(path)
        is_stored = arrays["is_stored"]
        shape = (len(is_stored), COLUMNS)
        table = cls(np.zeros(shape, np.int64), np.ones(shape, np.float32))
        table.counts[is_stored] = arrays["counts"]
        table.weights[is_stored] = arrays["weights"]
        return table
