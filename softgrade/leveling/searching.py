"""Texts and grades in, the model's candidates out. Nothing is searched twice."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from softgrade.leveling.constraints import Constraints
from softgrade.leveling.records import Notice
from softgrade.lexical.table import Table
from softgrade.models.folder import TrainedModel
from softgrade.search.generation import Candidate, Request, SearchSettings, generate

OnProgress = Callable[[int, int], None]  # Searches done, and their number so far.

UNKNOWN_WORD = Notice("unknown_word", "the source has a word that this model cannot read or write")


class Query(NamedTuple):
    text: str
    grade: int
    fixed: tuple[str, ...] = ()


class Searcher:
    def __init__(
        self,
        trained: TrainedModel,
        settings: SearchSettings,
        constraints: Constraints,
        texts: Sequence[str],
        *,
        condense: bool = False,
        bias: Table | None = None,
        on_progress: OnProgress | None = None,
    ) -> None:
        """`texts` are the document's."""
        self._trained, self._settings, self._constraints = trained, settings, constraints
        self._condense, self._bias, self._on_progress = condense, bias, on_progress
        self._banned = constraints.banned_phrases(trained.model, texts)
        self.found: dict[Query, list[Candidate]] = {}

    def too_long(self, text: str) -> Notice | None:
        tokens, most = len(self._trained.model.tokenize(text)), self._trained.model.max_length
        message = f"kept as written: it has {tokens:,} tokens, and the model takes {most}"
        return Notice("too_long", message) if tokens > most else None

    def has_unknown_word(self, text: str) -> bool:
        return self._trained.model.unknown_id in self._trained.model.tokenize(text)

    def search(self, queries: Iterable[Query], *, one_shape: bool = False) -> None:
        """The candidates go to `found`."""
        model, new = self._trained.model, [query for query in dict.fromkeys(queries) if query not in self.found]
        requests = [
            Request(
                text, model.tokenize(text), grade, self._condense, self._constraints.favoured_ids(model, text, fixed)
            )
            for text, grade, fixed in new
        ]
        total = len(self.found) + len(new)
        ready = generate(
            model, self._trained.params, requests, self._settings, self._banned, one_shape=one_shape, bias=self._bias
        )
        for place, candidates in ready:
            self.found[new[place]] = [each._replace(text=" ".join(each.text.split())) for each in candidates]
            if self._on_progress:
                self._on_progress(len(self.found), total)
