"""Token sequences and grades in, ranked texts out: batches for the jitted search."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from softgrade.corpus.batches import pad
from softgrade.devices import Devices
from softgrade.errors import SoftgradeError
from softgrade.lexical.table import Table
from softgrade.limits import LARGEST_BEAM
from softgrade.models.protocol import Model, Params
from softgrade.search.beam import Hypotheses, beam_search
from softgrade.search.processors import Ban, BanPhrases, Bias, Favour, Processor

# Padding is cheap, and compiling another shape is not. Nearly any one sentence, at any grades, has the same shape.
_WIDTH_STEP, _FEWEST_ROWS = 32, 8
_BEAMS_ON_A_CPU = 160
_MOST_FAVOURED = 16  # Tokens in a row.
_BYTES_FOR_A_BEAM = 2**25  # Enough for flan-t5-base's longest output.


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    beam: int
    nbest: int = 1
    length_normalization: float = 1.0
    processors: tuple[Processor, ...] = ()
    patient: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= LARGEST_BEAM:
            raise SoftgradeError(f"--beam must be from 1 to {LARGEST_BEAM}, not {self.beam}")


class Request(NamedTuple):
    text: str
    tokens: Sequence[int]
    grade: int
    condense: bool = False
    favoured: Sequence[int] = ()


class Candidate(NamedTuple):
    text: str
    score: float
    ended: bool
    confidence: float = 1.0  # The probability of its least likely token.


def _search(
    model: Model,
    settings: SearchSettings,
    params: Params,
    ban: BanPhrases | None,
    batch: tuple[Array, Array, Favour | None, Bias | None],
) -> Hypotheses:
    source, limits, favour, bias = batch
    steering: list[Processor] = [given.__call__ for given in (bias, favour, ban) if given]
    steps = model.output_limit(source.shape[1])
    memory, state = model.encode(params, source, settings.beam, steps)
    return beam_search(
        partial(model.step, params, memory),
        state,
        limits,
        steps=steps,
        end_id=model.end_id,
        beam=settings.beam,
        nbest=settings.nbest,
        length_normalization=settings.length_normalization,
        processors=(Ban(model.banned_ids), *steering, *settings.processors),
        patient=settings.patient,
    )


@lru_cache(maxsize=32)
def _jitted_search(model: Model, settings: SearchSettings) -> Any:
    """Each device searches its own rows, and stops when they are done."""
    return Devices(jax.local_devices()).jit(partial(_search, model, settings), whole=2, sums=False)


def _most_rows(beam: int) -> int:
    """On one device. An accelerator states its memory, and is idle unless the batch is large."""
    memory = jax.local_devices()[0].memory_stats()
    beams = memory["bytes_limit"] // _BYTES_FOR_A_BEAM if memory else _BEAMS_ON_A_CPU
    return 2 ** (max(beams // beam, 1).bit_length() - 1)


def generate(
    model: Model,
    params: Params,
    requests: Sequence[Request],
    settings: SearchSettings,
    banned: Sequence[Sequence[int]] = (),
    *,
    one_shape: bool = False,
    bias: Table | None = None,
) -> Iterator[tuple[int, list[Candidate]]]:
    """Each request's position and its candidates, best first, as they become ready.

    With `one_shape`, batches are small and alike, so that several short calls compile only once.
    Each request's column of `bias` is added to its logits.
    """
    devices = Devices(jax.local_devices())
    params, ban = devices.replicate((params, BanPhrases.of([banned]) if banned else None))
    favours = any(request.favoured for request in requests)
    sources = [model.source_ids(request.tokens, request.grade, request.condense) for request in requests]
    order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))  # Later batches fit in freed memory.
    enough = _FEWEST_ROWS if one_shape else max(2 ** (len(requests) - 1).bit_length(), _FEWEST_ROWS)
    rows = devices.rows(min(enough, _most_rows(settings.beam) * len(devices)))
    width_step = _WIDTH_STEP * (2 if one_shape or len(requests) <= rows else 1)
    for start in range(0, len(order), rows):
        batch = order[start : start + rows]
        limits = np.zeros(rows, np.int32)
        limits[: len(batch)] = [model.output_limit(len(requests[index].tokens)) for index in batch]
        longest = len(sources[batch[0]])
        source = pad([sources[index] for index in batch], rows, longest + -longest % width_step)
        favoured = pad([requests[index].favoured[:_MOST_FAVOURED] for index in batch], rows, _MOST_FAVOURED)
        favour = Favour(jnp.asarray(favoured)) if favours else None
        grades = np.resize([requests[index].grade for index in batch], rows)
        biased = None if bias is None else Bias(bias.T[grades])
        found = jax.device_get(_jitted_search(model, settings)(params, ban, (source, limits, favour, biased)))
        for index, *row in zip(batch, *found, strict=False):
            yield index, _candidates(model, Hypotheses(*row), requests[index].text)


def _candidates(model: Model, row: Hypotheses, source: str) -> list[Candidate]:
    return [
        Candidate(model.detokenize(ids[ids != 0].tolist(), source).strip(), float(score), bool(ended), math.exp(lowest))
        for ids, score, ended, lowest in zip(*row, strict=True)
        if np.isfinite(score)
    ]
