"""Checked leveling: ask the engine, have the verifier judge, choose, and go on with what is still too hard."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.leveling.choice import choose
from softgrade.leveling.draft import Draft
from softgrade.leveling.options import Option, level_of
from softgrade.leveling.passages import Passage
from softgrade.leveling.refusal import judge
from softgrade.leveling.requests import request_for
from softgrade.leveling.rounds import ROUNDS, Need, Search, Sentence, Tactic
from softgrade.leveling.settings import Settings
from softgrade.leveling.sources import has_words_to_rewrite
from softgrade.notices import Notice
from softgrade.progress import OnProgress, Progress, ignore_progress
from softgrade.text.typed import as_typed
from softgrade.verification.protocol import Verifier

_WORTH_ANOTHER_ROUND = 0.3  # Grades by which a passage is too hard.
_WORTH_MORE_TRIES = 1.0  # Grades by which a sentence in it is.
_SENTENCES_AT_ONCE = 40  # Enough to fill the models' batches.
_BEAM_ON_REQUEST = 3
_CONTEXT = 3  # Sentences on each side.

Choices = dict[int, list[Option]]  # For each grade, an option for each of a passage's sentences.


class Leveler:
    """Fills a draft with rewrites, and helps to revise it.

    Args:
        engine: writes the candidates.
        verifier: judges them.

    Example:
        draft = Draft(read_document("handout.docx"), [3, 5, 7])
        Leveler(engine, verifier).level(draft)
    """

    def __init__(self, engine: Engine, verifier: Verifier) -> None:
        self.engine = engine
        self.verifier = verifier

    def level(self, draft: Draft, on_progress: OnProgress = ignore_progress) -> None:
        """Levels the draft's unfinished passages, in order.

        `on_progress` is called whenever the draft has changed: a passage has its first choices after one round, and
        better ones after each. If it raises `Cancelled`, the draft keeps what it has, and a later call goes on.
        """
        total = sum(len(passage) for passage in draft.passages)
        waiting = [passage for passage in draft.passages if not draft.is_finished(passage[0])]
        done = total - sum(len(passage) for passage in waiting)
        on_progress(Progress("rewriting", done, total))
        for group in _groups(waiting):
            size = sum(len(passage) for passage in group)
            for share in self._level_together(draft, group):
                on_progress(Progress("rewriting", done + int(share * size), total))
            done += size

    def judge_typed(self, draft: Draft, index: int, text: str) -> Option:
        """What the user typed for the sentence at `index`, with its verdict, for `Draft.write`."""
        candidate = Candidate(" ".join(as_typed(text).split()))
        return judge([(draft.sources[index], candidate)], self.verifier, draft.settings)[0]

    def find_easier(self, draft: Draft, index: int, grade: int) -> list[Option]:
        """Tries again for one sentence, as if for the lowest grade. The result is for `Draft.add_alternatives`."""
        if not self._can_rewrite(draft, index):
            return []
        sentence = self._sentence(draft, draft.passage_of(index), index)
        known = set(sentence.found)
        need = Need(sentence, self.engine.grades[0], draft.choice(index, grade))
        # Greedy search would only find again what leveling has found.
        settings = replace(draft.settings, beam=max(_BEAM_ON_REQUEST, draft.settings.nbest))
        for tactics, _ in ROUNDS:
            self._try(tactics, [need], settings)
            if any(option.text not in known and need.could_use(option) for option in sentence.usable):
                break
        return [option for text, option in sentence.found.items() if text not in known]

    def _level_together(self, draft: Draft, group: Sequence[Passage]) -> Iterator[float]:
        """Updates the draft after each round, and yields the share of the rounds that are done."""
        sentences = {index: self._sentence(draft, passage, index) for passage in group for index in passage}
        movable = {index for index in sentences if self._can_rewrite(draft, index)}
        places = [(index, grade) for passage in group for index, grade in _to_rewrite(draft, passage)]
        needs = [Need(sentences[index], grade, draft.unchanged(index)) for index, grade in places if index in movable]
        for number, (tactics, for_every_grade) in enumerate(ROUNDS, 1):
            self._try(
                tactics, needs if for_every_grade else _lowest_only(needs), draft.settings, verify_all=number == 1
            )
            needs = []
            for passage in group:
                usable = [_to_choose_from(sentences[index], draft.settings) for index in passage]
                choices = choose(usable, draft.grades, draft.settings.most_risk)
                for place, index in enumerate(passage):
                    chosen = {grade: options[place] for grade, options in choices.items()}
                    draft.add_alternatives(index, sentences[index].found.values())
                    draft.settle(index, chosen)
                needs += _later_needs(passage, choices, sentences, movable)
            if not needs or number == len(ROUNDS):
                break
            yield number / len(ROUNDS)
        for index in sentences:
            draft.finish(index, self._obstacle(draft, index))
        yield 1.0

    def _sentence(self, draft: Draft, passage: Passage, index: int) -> Sentence:
        place, source = passage.index(index), draft.sources[index]
        return Sentence(
            source=source,
            unchanged=draft.unchanged(index),
            settings=draft.settings,
            before=" ".join(draft.sources[other].text for other in passage[:place][-_CONTEXT:]),
            after=" ".join(draft.sources[other].text for other in passage[place + 1 :][:_CONTEXT]),
            found={option.text: option for option in draft.rewrites(index)},
        )

    def _obstacle(self, draft: Draft, index: int) -> Notice | None:
        source = draft.sources[index]
        return self.engine.obstacle(source.masked(source.text))

    def _can_rewrite(self, draft: Draft, index: int) -> bool:
        is_prose = draft.segments[index].is_prose and has_words_to_rewrite(draft.sources[index])
        return is_prose and self._obstacle(draft, index) is None

    def _try(
        self, tactics: Sequence[Tactic], needs: Sequence[Need], settings: Settings, *, verify_all: bool = False
    ) -> None:
        """Adds what the tactics propose to each sentence's `found`. Only what could be chosen is verified."""
        searches: list[tuple[Need, Search]] = []
        candidates: list[tuple[Need, Candidate]] = []
        for need in needs:
            for proposal in [proposal for propose in tactics for proposal in propose(need)]:
                if isinstance(proposal, str):
                    candidates.append((need, Candidate(proposal)))
                elif search := self._new_search(need.sentence, proposal):
                    searches.append((need, search))
                need.sentence.tried.add(proposal)
        candidates += self._searched(searches, settings)

        new: dict[tuple[Sentence, str], Candidate] = {}
        for need, candidate in candidates:
            sentence, text = need.sentence, candidate.text
            is_new = text != sentence.source.text and text not in sentence.found
            if is_new and (verify_all or need.could_use(Option(text))):
                new.setdefault((sentence, text), candidate)
        options = judge([(sentence.source, found) for (sentence, _), found in new.items()], self.verifier, settings)
        for (sentence, text), option in zip(new, options, strict=True):
            sentence.found[text] = option

    def _new_search(self, sentence: Sentence, search: Search) -> Search | None:
        """The search as this engine can do it, or None if it has been done."""
        search = search._replace(grade=min(self.engine.grades, key=lambda known: abs(known - search.grade)))
        search = search._replace(prefix="") if self.engine.reads_feedback else search._replace(feedback=())
        if search in sentence.tried or self.engine.obstacle(sentence.source.masked(search.text)):
            return None
        sentence.tried.add(search)
        return search

    def _searched(self, searches: Sequence[tuple[Need, Search]], settings: Settings) -> list[tuple[Need, Candidate]]:
        requests = [self._request(need.sentence, search, settings) for need, search in searches]
        answers = self.engine.generate(requests) if requests else []
        found = []
        for (need, search), candidates in zip(searches, answers, strict=True):
            for candidate in candidates:
                text = need.sentence.source.unmasked(" ".join(candidate.text.split()))
                if search.would_lose_the_rest(text):
                    continue
                if search.within:
                    found.append((need, Candidate(search.within.replace(search.text, text, 1), ended=candidate.ended)))
                else:
                    found.append((need, replace(candidate, text=text)))
        return found

    def _request(self, sentence: Sentence, search: Search, settings: Settings) -> Request:
        source = sentence.source
        return replace(
            request_for(source.masked(search.text), search.grade, self.engine, settings, source.fixed),
            before=sentence.before,
            after=sentence.after,
            prefix=source.masked(search.prefix),
            feedback=search.feedback,
        )


def _groups(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    """The first passage goes alone, so that it shows soon. The others share batches."""
    group: list[Passage] = []
    for number, passage in enumerate(passages):
        group.append(passage)
        if number in (0, len(passages) - 1) or sum(len(each) for each in group) >= _SENTENCES_AT_ONCE:
            yield group
            group = []


def needs_rewriting(draft: Draft) -> bool:
    """False if leveling would leave all of the draft as it is, so that no model need be loaded for it."""
    return any(_to_rewrite(draft, passage) for passage in draft.passages)


def _to_rewrite(draft: Draft, passage: Passage) -> list[tuple[int, int]]:
    """Each sentence's index with a grade. A passage at or below a grade stays, and so does a sentence that is."""
    every_sentence = draft.settings.condense or draft.settings.nbest > 1
    level = level_of(draft.unchanged(index) for index in passage)

    def needs_it(sentence: Option, grade: int) -> bool:
        return every_sentence or min(level, sentence.level) > grade or sentence.has_caution("avoid")

    return [(index, grade) for grade in draft.grades for index in passage if needs_it(draft.unchanged(index), grade)]


def _later_needs(
    passage: Passage, choices: Choices, sentences: dict[int, Sentence], movable: set[int]
) -> Iterator[Need]:
    """Each sentence that is still too hard, for each grade at which it is."""
    missed = [grade for grade, chosen in choices.items() if level_of(chosen) > grade + _WORTH_ANOTHER_ROUND]
    for place, index in enumerate(passage):
        for grade in sorted(choices) if index in movable else []:
            current = choices[grade][place]
            if current.has_caution("avoid") or (grade in missed and current.level > grade + _WORTH_MORE_TRIES):
                yield Need(sentences[index], grade, current)


def _lowest_only(needs: Sequence[Need]) -> list[Need]:
    """For each sentence, the need of its lowest grade."""
    by_sentence = groupby(needs, lambda need: need.sentence)
    return [min(own, key=lambda need: need.grade) for _, own in by_sentence]


def _to_choose_from(sentence: Sentence, settings: Settings) -> list[Option]:
    """With `condense`, a sentence that has a sound shorter rewrite doesn't stay as it is."""
    shorter = [option for option in sentence.usable if option.counts.words < sentence.unchanged.counts.words]
    if settings.condense and shorter:
        # Avoiding a term comes before being short.
        has_term_to_avoid = all(option.has_caution("avoid") for option in shorter)
        return sorted(sentence.usable if has_term_to_avoid else shorter, key=lambda option: option.risk)
    return [sentence.unchanged, *sentence.usable]
