"""Checked decoding, in three rounds of search: at the grade, at a neighbour, and over what is still too hard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from softgrade.documents.segments import Segment
from softgrade.leveling.choice import choose
from softgrade.leveling.difficulty import Difficulty
from softgrade.leveling.options import Judge, Option
from softgrade.leveling.raw import Ranked
from softgrade.leveling.records import Notice
from softgrade.leveling.searching import UNKNOWN_WORD, Query, Searcher
from softgrade.leveling.sources import Source, as_typed, sources_of
from softgrade.search.generation import Candidate
from softgrade.text.readability import fkgl, summed
from softgrade.text.sentences import sentences

_WORTH_ANOTHER_ROUND = 0.5  # Grades by which a passage is too hard.
_STILL_HARD = 2  # Grades by which a sentence is.
MISSED = 1  # Grades by which a passage may be too hard without a warning.
_FEW_SENTENCES = 60  # For so few, compiling a second shape of batch would cost more than it saves.


class _Job(NamedTuple):
    passage: Sequence[int]
    grade: int


class _Ask(NamedTuple):
    """A search for a source, or for the `part` of one of its options that is still too hard."""

    source: Source
    grade: int
    option: Option | None = None
    part: str = ""


class Leveler:
    def __init__(
        self,
        segments: Sequence[Segment],
        searcher: Searcher,
        judge: Judge,
        difficulty: Difficulty,
        known_grades: Sequence[int],
    ) -> None:
        self._segments, self._searcher, self._judge, self._known_grades = segments, searcher, judge, known_grades
        self._sources = list(sources_of(segments, keep_quotes=judge.constraints.keep_quotes))
        self._unchanged = [
            judge.unchanged(source or Source(as_typed(segment.text)))
            for segment, source in zip(segments, self._sources, strict=True)
        ]
        self._obstacles = {source: self._obstacle(source.masked(source.text)) for source in self._sources if source}
        # What was found for a sentence at any grade serves them all.
        self._options: dict[Source, dict[str, Option]] = defaultdict(dict)
        self._copied: set[Source] = set()
        self._hard_words = cache(lambda text, grade: len(difficulty.hard_words(text, grade)))

    def level(self, passages: Sequence[Sequence[int]], grades: Sequence[int], *, every_sentence: bool) -> Ranked:
        """With `every_sentence`, even those that stay as they are have alternatives to show."""
        jobs = [_Job(passage, grade) for passage in passages for grade in grades]
        self._search(
            _Ask(source, job.grade)
            for job in jobs
            for source in (self._searchable(job.passage) if every_sentence else self._to_rewrite(job)).values()
        )
        self._search(ask for job in jobs for ask in self._at_neighbours(job))
        self._search(ask for job in jobs for ask in self._second_passes(job))
        ranked = {(n, grade): [self._as_written(n)] for n in range(len(self._segments)) for grade in grades}
        for job in jobs:
            ranked |= self._ranked(job)
        return ranked

    def _obstacle(self, text: str) -> Notice | None:
        unknown = Notice(UNKNOWN_WORD.code, f"kept as written: {UNKNOWN_WORD.message}")
        return self._searcher.too_long(text) or (unknown if self._searcher.has_unknown_word(text) else None)

    def _searchable(self, places: Iterable[int]) -> dict[int, Source]:
        return {n: source for n in places if (source := self._sources[n]) and not self._obstacles[source]}

    def _too_hard(self, job: _Job) -> list[int]:
        """The sentences that are above the grade, in a passage that is."""
        if _above([self._unchanged[n] for n in job.passage], job.grade) <= 0:
            return []
        return [n for n in job.passage if _above([self._unchanged[n]], job.grade) > 0]

    def _to_rewrite(self, job: _Job) -> dict[int, Source]:
        if self._judge.condensed:
            return self._searchable(job.passage)
        return self._searchable(
            sorted({*self._too_hard(job), *(n for n in job.passage if self._unchanged[n].cautions)})
        )

    def _chosen(self, job: _Job) -> dict[int, Option]:
        options = {n: [self._unchanged[n]] for n in job.passage}
        for n, source in self._to_rewrite(job).items():
            passing = [option for option in self._options[source].values() if not option.faults]
            shorter = [option for option in passing if option.counts.words < self._unchanged[n].counts.words]
            options[n] = shorter if self._judge.condensed and shorter else options[n] + passing
        chosen = choose(list(options.values()), job.grade, lambda text: self._hard_words(text, job.grade))
        return dict(zip(job.passage, chosen, strict=True))

    def _unfinished(self, job: _Job) -> Iterator[tuple[Source, Option]]:
        chosen = self._chosen(job)
        misses = _above(chosen.values(), job.grade) > _WORTH_ANOTHER_ROUND
        for n, source in self._to_rewrite(job).items():
            has_avoided_term = any(notice.code == "avoid" for notice in chosen[n].cautions)
            if has_avoided_term or (misses and _above([chosen[n]], job.grade) > _STILL_HARD):
                yield source, chosen[n]

    def _at_neighbours(self, job: _Job) -> Iterator[_Ask]:
        """A bolder rewrite where the model's best at the grade was sound, and a milder one where it was refused."""
        for source, _ in self._unfinished(job):
            best = self._searcher.found[self._query(_Ask(source, job.grade))][:1]
            option = self._options[source].get(source.unmasked(best[0].text)) if best else None
            direction = 1 if option and option.faults else -1
            beyond = sorted((g for g in self._known_grades if (g - job.grade) * direction > 0), reverse=direction < 0)
            yield from (_Ask(source, grade) for grade in beyond[:1])

    def _second_passes(self, job: _Job) -> Iterator[_Ask]:
        for source, option in self._unfinished(job):
            hardest = max(sentences(option.text), key=lambda sentence: fkgl(sentence) or 0)
            if option.text != source.text and not self._obstacle(source.masked(hardest)):
                yield _Ask(source, job.grade, option, hardest)

    def _query(self, ask: _Ask) -> Query:
        return Query(ask.source.masked(ask.part or ask.source.text), ask.grade, ask.source.fixed)

    def _search(self, asks: Iterable[_Ask]) -> None:
        queries = {ask: self._query(ask) for ask in asks}
        self._searcher.search(queries.values(), one_shape=len(self._obstacles) <= _FEW_SENTENCES)
        new: dict[tuple[Source, str], Candidate] = {}
        for (source, _, earlier, part), query in queries.items():
            for found in self._searcher.found[query]:
                found = found._replace(text=source.unmasked(found.text))
                if earlier:
                    text, confidence = earlier.text.replace(part, found.text, 1), found.confidence * earlier.confidence
                    found = found._replace(text=text, confidence=confidence, score=found.score + (earlier.score or 0))
                known = new.get((source, found.text)) or self._options[source].get(found.text)
                if found.text == source.text:
                    self._copied.add(source)
                elif known is None or found.confidence > known.confidence:
                    new[source, found.text] = found
        judged = self._judge([(source, found) for (source, _), found in new.items()])
        for (source, text), option in zip(new, judged, strict=True):
            self._options[source][text] = option

    def _as_written(self, n: int, reasons: Iterable[Notice] = ()) -> Option:
        return Option(self._segments[n].text, cautions=(*reasons, *self._unchanged[n].cautions))

    def _ranked(self, job: _Job) -> Ranked:
        """The chosen option, then those that pass the checks, then those that don't."""
        chosen, too_hard = self._chosen(job), self._too_hard(job)
        above = _above(chosen.values(), job.grade)
        ranked: Ranked = {}
        for n, first in chosen.items():
            source = self._sources[n]
            found = self._options[source].values() if source else []
            others = sorted((o for o in found if o is not first), key=lambda o: (bool(o.faults), -(o.score or 0)))
            if first is self._unchanged[n]:
                reasons = self._why_kept(source, others, above) if source and n in too_hard else []
                first = self._as_written(n, reasons)
            if n == job.passage[0] and above > MISSED:
                unit = "this sentence" if len(job.passage) == 1 else f"the passage of {len(job.passage)} sentences"
                missed = Notice("grade_missed", f"{unit} is still at FKGL {job.grade + above:.1f}")
                first = replace(first, cautions=(*first.cautions, missed))
            ranked[n, job.grade] = [first, *others]
        return ranked

    def _why_kept(self, source: Source, others: Sequence[Option], above: float) -> list[Notice]:
        if obstacle := self._obstacles[source]:
            return [obstacle]
        if not others or not others[0].faults or (source in self._copied and above <= MISSED):
            return []
        return [Notice(fault.code, f"kept as written: {fault.message}") for fault in others[0].faults[:1]]


def _above(options: Iterable[Option], grade: int) -> float:
    level = summed(option.counts for option in options).fkgl
    return 0 if level is None else level - grade
