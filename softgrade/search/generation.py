"""Token sequences and grades in, ranked texts out: batches for the jitted search."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Int

from softgrade.config import LARGEST_BEAM
from softgrade.corpus.batches import pad
from softgrade.errors import SoftgradeError
from softgrade.models.protocol import Model, Params
from softgrade.search.beam import Hypotheses, beam_search
from softgrade.search.processors import Ban, Processor

_LENGTH_FACTOR = 3  # Marian's limit on an output, against its source.
_WIDTH_STEP = 32  # Padding a source is cheap, and compiling another shape is not.
_BEAMS_IN_BATCH = 160


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    beam: int
    nbest: int = 1
    length_normalization: float = 1.0
    processors: tuple[Processor, ...] = ()

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= LARGEST_BEAM:
            raise SoftgradeError(f"--beam must be from 1 to {LARGEST_BEAM}, not {self.beam}")


class Request(NamedTuple):
    tokens: Sequence[int]
    grade: int


class Candidate(NamedTuple):
    text: str
    score: float
    ended: bool
    confidence: float = 1.0  # The probability of its least likely token.


@partial(jax.jit, static_argnames=("model", "settings"))
def _search(
    model: Model,
    settings: SearchSettings,
    params: Params,
    source: Int[Array, "batch source"],
    limits: Int[Array, " batch"],
) -> Hypotheses:
    memory, state = model.encode(params, source)
    return beam_search(
        partial(model.step, params, memory),
        state,
        limits,
        steps=_LENGTH_FACTOR * source.shape[1],
        end_id=model.end_id,
        beam=settings.beam,
        nbest=settings.nbest,
        length_normalization=settings.length_normalization,
        processors=(Ban(model.banned_ids), *settings.processors),
    )


def generate(
    model: Model, params: Params, requests: Sequence[Request], settings: SearchSettings
) -> Iterator[tuple[int, list[Candidate]]]:
    """Each request's position and its candidates, best first, as they become ready."""
    sources = [model.source_ids(*request) for request in requests]
    by_width = defaultdict(list)
    for index in sorted(range(len(sources)), key=lambda index: len(sources[index])):
        by_width[-(-len(sources[index]) // _WIDTH_STEP) * _WIDTH_STEP].append(index)
    # Twelve rows hold all of a sentence's grades.
    rows = min(max(_BEAMS_IN_BATCH // settings.beam, 12), 2 ** (len(requests) - 1).bit_length())
    for width, indices in by_width.items():
        for start in range(0, len(indices), rows):
            batch = indices[start : start + rows]
            limits = np.zeros(rows, np.int32)
            limits[: len(batch)] = [_LENGTH_FACTOR * len(requests[index].tokens) + 1 for index in batch]
            source = pad([sources[index] for index in batch], rows, width)
            found = jax.device_get(_search(model, settings, params, source, limits))
            for index, *row in zip(batch, *found, strict=False):
                yield index, _candidates(model, Hypotheses(*row))


def _candidates(model: Model, row: Hypotheses) -> list[Candidate]:
    return [
        Candidate(model.detokenize(tokens[tokens != 0].tolist()).strip(), float(score), bool(ended), math.exp(lowest))
        for tokens, score, ended, lowest in zip(*row, strict=True)
        if np.isfinite(score)
    ]
