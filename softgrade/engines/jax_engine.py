"""The engine for the BiLSTM and for accelerators: requests become batches of a few shapes for the jitted search."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from softgrade.corpus.batches import pad
from softgrade.devices import Devices
from softgrade.engines import tokens
from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.engines.tokens import Job
from softgrade.lexical.table import Table
from softgrade.models.folder import TrainedModel, load_model
from softgrade.models.protocol import Model, Params
from softgrade.models.stored import StoredModel, open_model
from softgrade.notices import Notice
from softgrade.progress import OnProgress
from softgrade.search.beam import Hypotheses, beam_search
from softgrade.search.processors import Ban, BanPhrases, BeginWith, Bias, Favour, Processor
from softgrade.text.words import words

# Padding is cheap, and compiling another shape is not.
_HEIGHTS = (8, 32, 128, 512, 2048)
_WIDTH_STEP = 32
_MOST_FAVOURED = 16  # Tokens in a row.
_BEAMS_ON_A_CPU, _ROWS_ON_A_CPU = 160, 32
_BYTES_FOR_A_BEAM = 2**25  # Enough for flan-t5-base's longest output.


class _Search(NamedTuple):
    """What is compiled into a search. Only jobs that agree on it can share a batch."""

    beam: int
    nbest: int
    patient: bool


class _Batch(NamedTuple):
    """Every array has a row for each job. Steering that no job needs is None, and is not compiled."""

    source: Any
    limits: Any
    prefixes: Any
    bias: Bias | None
    favour: Favour | None
    ban: BanPhrases | None


class JaxEngine(Engine):
    """Beam search in JAX, on every device of this process.

    Args:
        trained: the model, from `load_model` or straight from training.
        bias: a table by token and grade, such as PMI. Each request's column is added to its logits.
        stored: the folder that `trained` came from, if any.

    >>> engine = JaxEngine(load_model("bilstm"))
    >>> [[best]] = engine.generate([Request(text="The dog ran.", grade=3, prefix="A dog")])
    >>> best.text.startswith("A dog")
    True
    """

    def __init__(self, trained: TrainedModel, *, bias: Table | None = None, stored: StoredModel | None = None) -> None:
        self.stored = stored
        self.grades, self.beam, self.condenses = trained.grades, trained.beam, trained.condenses
        self._model, self._length_normalization, self._bias = trained.model, trained.length_normalization, bias
        self._devices = Devices(jax.local_devices())
        self._params = self._devices.replicate(trained.params)

    def obstacle(self, text: str) -> Notice | None:
        return tokens.obstacle(self._model, text)

    def generate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        jobs = tokens.make_jobs(self._model, requests, condenses=self.condenses)
        by_search: dict[_Search, list[int]] = defaultdict(list)
        # The longest go first, so that later batches fit in the memory that is freed.
        for position in sorted(jobs, key=lambda position: -len(jobs[position].source)):
            job = jobs[position]
            by_search[_Search(job.beam, job.request.count, job.request.patient)].append(position)
        found: dict[int, list[Candidate]] = {}
        for settings, positions in by_search.items():
            alike = [jobs[position] for position in positions]
            found.update(zip(positions, self._search(alike, settings), strict=True))
        return tokens.in_order(found, requests)

    def _search(self, jobs: Sequence[Job], settings: _Search) -> Iterator[list[Candidate]]:
        search = _jitted_search(self._model, settings, self._length_normalization)
        enough = next((height for height in _HEIGHTS if height >= len(jobs)), _HEIGHTS[-1])
        rows = self._devices.rows(min(enough, _most_rows(settings.beam) * len(self._devices)))
        # Short calls come many times over, so nearly all of them get one width. A long call gains by narrow batches.
        width_step = _WIDTH_STEP * (2 if len(jobs) <= 2 * rows else 1)
        has_prefix = any(job.prefix for job in jobs)
        continuing = self._continuing_tokens if has_prefix else np.zeros(self._model.vocabulary_size, bool)
        for start in range(0, len(jobs), rows):
            batch = jobs[start : start + rows]
            longest = len(batch[0].source)
            arrays = self._as_arrays(batch, rows, longest + -longest % width_step)
            found = jax.device_get(search(self._params, continuing, arrays))
            for row, job in enumerate(batch):
                yield [
                    Candidate(tokens.spell(self._model, job, ids[ids != 0].tolist()), float(score), bool(ended))
                    for ids, score, ended in zip(found.tokens[row], found.scores[row], found.ended[row], strict=True)
                    if np.isfinite(score)
                ]

    def _as_arrays(self, jobs: Sequence[Job], rows: int, width: int) -> _Batch:
        empty_rows = rows - len(jobs)
        favoured = [self._favoured_ids(job.request)[:_MOST_FAVOURED] for job in jobs]
        banned = [sorted(job.banned) for job in jobs] + [[]] * empty_rows
        grades = np.resize([job.request.grade for job in jobs], rows)
        return _Batch(
            source=pad([job.source for job in jobs], rows, width),
            limits=np.array([job.limit for job in jobs] + [0] * empty_rows, np.int32),
            prefixes=pad([job.prefix for job in jobs], rows, self._model.output_limit(width)),
            bias=None if self._bias is None else Bias(self._bias.T[grades]),
            favour=Favour(jax.numpy.asarray(pad(favoured, rows, _MOST_FAVOURED))) if any(favoured) else None,
            ban=BanPhrases.of(banned) if any(banned) else None,
        )

    def _favoured_ids(self, request: Request) -> list[int]:
        """The first token of each word to keep. Once a model has begun a word of the source, it finishes it."""
        kept = set(words(" ".join(request.keep).lower()))
        favoured = []
        for word in dict.fromkeys(words(request.text)):
            if word.lower() in kept:
                ids = self._model.tokenize(word, request.text)
                visible = [index for index in ids if self._model.detokenize([index], request.text).strip()]
                favoured += visible[:1]
        return favoured

    @cached_property
    def _continuing_tokens(self) -> NDArray[np.bool_]:
        """For each token, whether it would join on to a word before it."""
        model = self._model
        special = {*model.banned_ids, model.end_id}
        ordinary = [index for index in range(model.vocabulary_size) if index not in special]
        letters = next(index for index in ordinary if model.detokenize([index]).isalpha())
        continuing = np.zeros(model.vocabulary_size, bool)
        continuing[ordinary] = [tokens.continues_a_word(model, letters, index) for index in ordinary]
        return continuing


def load(model: str | Path, precision: str | None, on_progress: OnProgress) -> JaxEngine:
    """This engine's entry in `loading.ENGINES`."""
    return JaxEngine(load_model(model, precision or "float32", on_progress), stored=open_model(model))


@lru_cache(maxsize=32)
def _jitted_search(model: Model, settings: _Search, length_normalization: float) -> Any:
    """Each device searches its own rows, and stops when they are done."""

    def search(params: Params, continuing: Any, batch: _Batch) -> Hypotheses:
        steering: list[Processor] = [given.__call__ for given in (batch.bias, batch.favour, batch.ban) if given]
        steps = model.output_limit(batch.source.shape[1])
        memory, state = model.encode(params, batch.source, settings.beam, steps)
        return beam_search(
            partial(model.step, params, memory),
            state,
            batch.limits,
            steps=steps,
            end_id=model.end_id,
            beam=settings.beam,
            nbest=settings.nbest,
            patient=settings.patient,
            length_normalization=length_normalization,
            processors=(Ban(model.banned_ids), *steering, BeginWith(batch.prefixes, continuing).__call__),
        )

    return Devices(jax.local_devices()).jit(search, whole=2, sums=False)


def _most_rows(beam: int) -> int:
    """On one device. An accelerator states its memory, and is idle unless the batch is large."""
    memory = jax.local_devices()[0].memory_stats()
    if memory:
        rows = memory["bytes_limit"] // _BYTES_FOR_A_BEAM // beam
    else:
        rows = min(_BEAMS_ON_A_CPU // beam, _ROWS_ON_A_CPU)
    return 2 ** (max(rows, 1).bit_length() - 1)
