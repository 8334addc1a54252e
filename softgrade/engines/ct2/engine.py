"""Requests become batches for CTranslate2's greedy search and beam search."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from softgrade.engines import tokens
from softgrade.engines.ct2 import cache
from softgrade.engines.ct2.steering import Wishes, log_probabilities
from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.engines.tokens import Ids
from softgrade.errors import SoftgradeError
from softgrade.models.stored import StoredModel, open_model
from softgrade.models.t5.pretrained import Pretrained
from softgrade.models.t5.text import T5Text
from softgrade.notices import Notice
from softgrade.progress import OnProgress, ignore_progress

_TOKENS_IN_A_BATCH = 4096  # The sum of its beams' limits. This bounds the memory that a search takes.
_MOST_SEARCHES = 8  # For one request. After that, its last output goes to the checks as it is.


@dataclass
class _Row:
    """One job, and how far its search has come."""

    wishes: Wishes
    prefix: Ids  # What the next search begins with.
    settled: int  # How many of those tokens must stay: the request's own, and up to the last term that was put in.
    needs_logits: bool
    found: list[Candidate] = field(default_factory=list)


class CTranslate2Engine(Engine):
    """A T5 on the CPU. On first use, its adapter is merged into the base, and the result is converted and cached.

    Args:
        stored: the model, from `open_model`.
        precision: "int8" or "float32".
        on_progress: told of downloading and converting.

    For example, `CTranslate2Engine(open_model("t5")).generate([Request(text="The feline slept.", grade=3)])`.
    """

    def __init__(self, stored: StoredModel, precision: str = "int8", on_progress: OnProgress = ignore_progress) -> None:
        if stored.base is None:
            raise SoftgradeError(f"--engine ctranslate2 runs only T5, not a {stored.architecture}: use --engine jax")
        if precision not in cache.PRECISIONS:
            raise SoftgradeError(f"--precision must be int8 or float32 with CTranslate2, not {precision!r}")
        self.stored = stored
        self.grades, self.beam, self.condenses = stored.grades, stored.beam, stored.condenses
        self._length_normalization = stored.length_normalization
        place = cache.converted(stored, precision, on_progress)
        try:
            self._translator = _open(place, precision)
        except (RuntimeError, ValueError, IndexError):  # Damage that left the file's size and time as they were.
            shutil.rmtree(place, ignore_errors=True)
            self._translator = _open(cache.converted(stored, precision, on_progress), precision)
        self._text = T5Text(
            pretrained=Pretrained(str(place), None),
            max_length=stored.config["max_length"],
            grade_token=stored.config["grade_token"],
        )
        self._banned_ids = self._text.banned_ids  # This reads the tokeniser now, in case the folder is removed later.

    def obstacle(self, text: str) -> Notice | None:
        return tokens.obstacle(self._text, text)

    def generate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        rows = {}
        for position, job in tokens.make_jobs(self._text, requests, condenses=self.condenses).items():
            may_need_mending = bool(job.request.keep or job.banned)
            rows[position] = _Row(Wishes.of(self._text, job), job.prefix, len(job.prefix), may_need_mending)
        unmet = [row for row in rows.values() if row.wishes.job.beam == 1]
        unmet += self._search_beams([row for row in rows.values() if row.wishes.job.beam > 1])
        for searches_left in reversed(range(_MOST_SEARCHES)):
            batches = _batches(unmet, beam=1)
            unmet = [row for batch in batches for row in self._search_greedily(batch, may_repeat=searches_left > 0)]
        return tokens.in_order({position: row.found for position, row in rows.items()}, requests)

    def _search_beams(self, rows: Sequence[_Row]) -> list[_Row]:
        """Gives the rows that have no candidate which meets their wishes. A steered greedy search then adds one."""
        alike: dict[tuple[int, frozenset[Ids]], list[_Row]] = defaultdict(list)
        for row in rows:
            alike[row.wishes.job.beam, row.wishes.banned].append(row)
        unmet = []
        for (beam, _), group in alike.items():
            for batch in _batches(group, beam):
                options = {"beam_size": beam, "num_hypotheses": beam, "length_penalty": self._length_normalization}
                for row, result in zip(batch, self._translate(batch, **options), strict=True):
                    if not self._take_beam(row, result):
                        unmet.append(row)
        return unmet

    def _take_beam(self, row: _Row, result: Any) -> bool:
        """Those that meet the wishes and that ended go first. Gives whether any meets the wishes."""
        job, ranked = row.wishes.job, []
        for hypothesis, score in zip(result.hypotheses, result.scores, strict=True):
            ids = _as_ids(hypothesis)[: job.limit]
            if row.wishes.first_barred(ids) is None and score > -1e6:  # Empty places in the beam score far lower.
                candidate = self._candidate(row, ids, score)
                ranked.append((not row.wishes.lost_terms(ids), candidate.ended, score, candidate))
        ranked.sort(key=lambda entry: entry[:3], reverse=True)
        row.found = [entry[3] for entry in ranked[: job.request.count]]
        return bool(ranked) and ranked[0][0]

    def _search_greedily(self, batch: Sequence[_Row], *, may_repeat: bool) -> list[_Row]:
        """Gives the rows to search again, with their new prefixes."""
        # Rows are cut to their limits afterwards. A callback could stop them, but may abort Python as it exits.
        options = {"beam_size": 1, "length_penalty": 0, "return_logits_vocab": any(row.needs_logits for row in batch)}
        again = []
        for row, result in zip(batch, self._translate(batch, **options), strict=True):
            ids = _as_ids(result.hypotheses[0])[: row.wishes.job.limit]
            prefix = self._next_prefix(row, result, ids) if may_repeat else None
            if prefix is None:
                self._take_greedy(row, result, ids, result.scores[0])
            elif prefix[-1:] == (self._text.end_id,):  # With the barred token gone, the output ends there.
                row.prefix = prefix
                self._take_greedy(row, result, prefix, 0.0)
            else:
                row.prefix, row.needs_logits = prefix, True
                again.append(row)
        return again

    def _next_prefix(self, row: _Row, result: Any, ids: Ids) -> Ids | None:
        """None if the output meets the wishes, or can't be brought nearer to them."""
        if row.wishes.are_met(ids):
            return None
        if not result.logits:
            return row.prefix  # The same search again, this time for its logits.
        logits = np.stack([np.asarray(step) for step in result.logits[0]])
        if prefix := row.wishes.around_a_ban(ids, logits):
            return prefix
        if prefix := row.wishes.with_a_lost_term(ids, logits, row.settled, partial(self._score, row.wishes.job.source)):
            row.settled = len(prefix)
        return prefix

    def _score(self, source: Ids, outputs: Sequence[Ids]) -> list[list[float]]:
        results = self._translator.score_batch([_as_tokens(source)] * len(outputs), list(map(_as_tokens, outputs)))
        return [result.log_probs[:-1] for result in results]  # It adds an end token.

    def _take_greedy(self, row: _Row, result: Any, ids: Ids, log_prob: float) -> None:
        """After a beam search, the output is added only if it does better."""
        # CTranslate2 counts a whole prefix as free, but only the part that was asked for is.
        for position in range(len(row.wishes.job.prefix), len(row.prefix)):
            log_prob += float(log_probabilities(np.asarray(result.logits[0][position]))[ids[position]])
        if not row.found or row.wishes.are_met(ids):
            candidate = self._candidate(row, ids, log_prob / len(ids) ** self._length_normalization)
            row.found = [candidate, *row.found][: row.wishes.job.request.count]

    def _translate(self, batch: Sequence[_Row], **options: Any) -> Any:
        # CTranslate2 takes one list of bans for the whole batch, so it gets those that every row has.
        banned = frozenset.intersection(*(row.wishes.banned for row in batch))
        return self._translator.translate_batch(
            [_as_tokens(row.wishes.job.source) for row in batch],
            target_prefix=[_as_tokens(row.prefix) for row in batch],
            suppress_sequences=[_as_tokens(ids) for ids in (*banned, *((index,) for index in self._banned_ids))],
            max_input_length=0,
            min_decoding_length=0,
            max_decoding_length=max(row.wishes.job.limit for row in batch),
            return_end_token=True,
            return_scores=True,
            **options,
        )

    def _candidate(self, row: _Row, ids: Ids, score: float) -> Candidate:
        ended = ids[-1] == self._text.end_id
        return Candidate(tokens.spell(self._text, row.wishes.job, ids[:-1] if ended else ids), score, ended)


def load(model: str | Path, precision: str | None, on_progress: OnProgress) -> CTranslate2Engine:
    """This engine's entry in `loading.ENGINES`."""
    return CTranslate2Engine(open_model(model, on_progress), precision or "int8", on_progress)


def _open(place: Path, precision: str) -> Any:
    return ctranslate2.Translator(str(place / cache.NETWORK), compute_type=precision)


def _batches(rows: Iterable[_Row], beam: int) -> Iterator[list[_Row]]:
    """Rows of like length go together."""
    batch: list[_Row] = []
    size = 0
    for row in sorted(rows, key=lambda row: -row.wishes.job.limit):
        if batch and size + beam * row.wishes.job.limit > _TOKENS_IN_A_BATCH:
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += beam * row.wishes.job.limit
    if batch:
        yield batch


def _as_tokens(ids: Iterable[int]) -> list[str]:
    return [str(index) for index in ids]


def _as_ids(written: Iterable[str]) -> Ids:
    return tuple(int(token) for token in written)
