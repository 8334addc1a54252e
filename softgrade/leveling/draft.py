"""The `Draft` seam: a document at several grades, which arrives passage by passage and can be revised afterwards."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError
from softgrade.leveling import flags
from softgrade.leveling.difficulty import hard_words
from softgrade.leveling.glossary import Entry, glossary
from softgrade.leveling.options import Option, level_of
from softgrade.leveling.passages import Passage, passages
from softgrade.leveling.refusal import cautions_for
from softgrade.leveling.settings import Settings
from softgrade.leveling.sources import other_than_prose, sources_of
from softgrade.notices import Notice
from softgrade.text.grades import format_grades
from softgrade.text.readability import summed
from softgrade.text.terms import Terms


@dataclass
class Slot:
    """All that a draft holds for one segment. The dictionaries are by grade.

    Attributes:
        rewrites: everything that was written for it, by text. They serve every grade.
        settled: what leveling chose, best first. Only `--raw` has more than one.
        picked: what the user chose instead.
        approved: the texts that the user has read, which need no more checking.
        obstacle: why the engine could not rewrite it.
        finished: whether leveling is done with it.
    """

    rewrites: dict[str, Option] = field(default_factory=dict)
    settled: dict[int, list[Option]] = field(default_factory=dict)
    picked: dict[int, Option] = field(default_factory=dict)
    approved: set[str] = field(default_factory=set)
    obstacle: Notice | None = None
    finished: bool = False


class Draft:
    """For each segment and grade: the choice, its verdict and its alternatives. A new draft has the source throughout.

    A segment is named by its `index` in `document.segments`. What the user picks outlasts what leveling settles on.

    Args:
        document: the source.
        grades: those to write it for.
        settings: terms, and how to search.
        origin: the source's file, which no export may replace.

    >>> from softgrade.documents.formats import parse_document
    >>> draft = Draft(parse_document("The feline slept. It was warm."), [3])
    >>> draft.write(0, 3, "The cat slept.")
    >>> draft.outputs(3)
    ['The cat slept.', 'It was warm.']
    >>> draft.restore(0, 3)
    >>> [option.text for option in (draft.choice(0, 3), *draft.alternatives(0, 3))]
    ['The feline slept.', 'The cat slept.']
    """

    def __init__(
        self, document: Document, grades: Sequence[int], settings: Settings | None = None, origin: Path | None = None
    ) -> None:
        self.document = document
        self.grades = tuple(grades)
        self.settings = settings = settings or Settings()
        self.origin = origin
        self._not_prose = [other_than_prose(segment) for segment in document.segments]
        self.segments = [
            segment._replace(is_prose=False) if kind else segment
            for segment, kind in zip(document.segments, self._not_prose, strict=True)
        ]
        self.sources = list(sources_of(self.segments, keep_quotes=settings.keep_quotes))
        self.slots = [Slot() for _ in self.segments]
        self.definitions: dict[str, str | None] = {}  # The user's own, by term. None takes a term out of the glossary.
        self._unchanged = [
            Option(segment.text, cautions=cautions_for(source, source.text, settings))
            for segment, source in zip(self.segments, self.sources, strict=True)
        ]
        if settings.raw or settings.separately:
            searched = document.segments if settings.raw else self.segments
            self.passages = [[index] for index, segment in enumerate(searched) if segment.is_prose]
        else:
            self.passages = passages(self.segments)
        self._passage_of = {index: passage for passage in self.passages for index in passage}

    # One sentence

    def unchanged(self, index: int) -> Option:
        """The option of leaving the segment as it is."""
        return self._unchanged[index]

    def rewrites(self, index: int) -> list[Option]:
        """All that was written for the segment, used or not."""
        return list(self.slots[index].rewrites.values())

    def choice(self, index: int, grade: int) -> Option:
        """What stands in the segment's place at this grade."""
        self.check_grade(grade)
        slot = self.slots[index]
        return slot.picked.get(grade) or slot.settled.get(grade, [self._unchanged[index]])[0]

    def alternatives(self, index: int, grade: int) -> list[Option]:
        """The other rewrites: the usable ones, nearest to the grade first, and then the refused, safest first."""
        chosen, slot = self.choice(index, grade), self.slots[index]
        if self.settings.raw:
            return [option for option in slot.settled.get(grade, []) if option is not chosen]
        others = [option for option in slot.rewrites.values() if option.text != chosen.text]
        usable = sorted((option for option in others if not option.refusal), key=lambda o: abs(o.level - grade))
        refused = sorted((option for option in others if option.refusal), key=lambda option: option.risk)
        return usable + refused

    def ranked(self, index: int, grade: int) -> list[Option]:
        """The choice, and as many alternatives as `nbest` asks for."""
        more = self.settings.nbest - 1
        return [self.choice(index, grade), *(self.alternatives(index, grade)[:more] if more else [])]

    def passage_of(self, index: int) -> Passage:
        """A segment that is not prose stands alone."""
        return self._passage_of.get(index, [index])

    def is_finished(self, index: int) -> bool:
        """Whether leveling has nothing more to do for the segment."""
        return self.slots[index].finished or index not in self._passage_of

    def is_still_hard(self, index: int, grade: int) -> bool:
        """Whether the sentence is among those that keep its passage well above the grade."""
        return self.choice(index, grade).level > grade + flags.STILL_HARD and self._misses(index, grade)

    def notices(self, index: int, grade: int) -> tuple[Notice, ...]:
        """What the reader should know of the choice. A missed grade is told once, on the passage's first sentence."""
        slot, choice, passage = self.slots[index], self.choice(index, grade), self.passage_of(index)
        found = []
        if choice is self._unchanged[index] and grade not in slot.picked:
            found += self._why_unchanged(index, grade)
        if choice.text not in slot.approved:
            found += [*flags.check_meaning(choice, self.settings.most_risk), *choice.cautions]
        if index == passage[0] and self._misses(index, grade):
            found.append(flags.grade_missed(self._passage_level(index, grade), len(passage)))
        if kind := self._not_prose[index]:
            found.append(flags.not_prose(kind, kept=not self.settings.raw))
        return tuple(found)

    # A whole version

    def outputs(self, grade: int, rank: int = 1) -> list[str]:
        """A text for each segment. One that has run out of ranks, such as a heading, repeats its last."""
        return [option.text for option in self._version(grade, rank)]

    def fkgl(self, grade: int, rank: int = 1) -> float | None:
        """The measured level of the prose, without the headings. None if there is none."""
        return self._prose_level(self._version(grade, rank))

    def source_fkgl(self) -> float | None:
        """The same measure of the source."""
        return self._prose_level(self._unchanged)

    def hard_words(self, grade: int) -> list[str]:
        """Those that remain, the hardest first. Terms that were to be kept are not among them."""
        texts = self._prose(grade)
        kept = {word for text in texts for form in self.settings.keep.found_in(text).values() for word in form.split()}
        return [word for word in hard_words(texts, grade) if word not in kept]

    def glossary(self, grade: int) -> list[Entry]:
        """The kept terms and the hard words that remain, with the user's own changes, in alphabetical order."""
        texts = self._prose(grade)
        entries = {entry.term.lower(): entry for entry in glossary(texts, grade, self.settings.keep.listed)}
        own = Terms(list(self.definitions))
        here = {term for text in self.outputs(grade) for term in own.found_in(text)}
        anywhere = {term for other in self.grades for text in self.outputs(other) for term in own.found_in(text)}
        for term, definition in self.definitions.items():
            # The user's entry goes with the versions that have its term or, if none does, with all of them.
            if definition is None:
                entries.pop(term.lower(), None)
            elif term.lower() in entries or term in here or term not in anywhere:
                entries[term.lower()] = Entry(term, definition)
        return [entries[term] for term in sorted(entries)]

    def same_versions(self) -> list[list[int]]:
        """Each set of two or more grades that have the very same text."""
        by_text: dict[tuple[str, ...], list[int]] = {}
        for grade in sorted(self.grades):
            by_text.setdefault(tuple(self.outputs(grade)), []).append(grade)
        return [grades for grades in by_text.values() if len(grades) > 1]

    # The user's changes

    def pick(self, index: int, grade: int, text: str) -> None:
        """Chooses the source, or one of the segment's rewrites, by its text."""
        self.check_grade(grade)
        slot, unchanged = self.slots[index], self._unchanged[index]
        known = {option.text: option for option in slot.settled.get(grade, [])} | slot.rewrites
        option = unchanged if text == unchanged.text else known.get(text)
        if option is None:
            raise SoftgradeError(f"sentence {index + 1} has no such rewrite: {text}")
        slot.picked[grade] = option

    def write(self, index: int, grade: int, text: str | Option) -> None:
        """Chooses a new text, which the other grades can then pick too. `Leveler.judge_typed` gives it a verdict."""
        option = Option(text) if isinstance(text, str) else text
        if option.text != self._unchanged[index].text:
            self.add_alternatives(index, [option])
        self.pick(index, grade, option.text)

    def restore(self, index: int, grade: int) -> None:
        """Chooses the source."""
        self.pick(index, grade, self._unchanged[index].text)

    def approve(self, index: int, grade: int) -> None:
        """Says that the choice has been read, so that it is no longer flagged at any grade."""
        self.slots[index].approved.add(self.choice(index, grade).text)

    def define(self, term: str, definition: str | None) -> None:
        """Adds or changes an entry of the glossary or, with None, removes it."""
        term = " ".join(term.split())
        others = {known: text for known, text in self.definitions.items() if known.lower() != term.lower()}
        self.definitions = others | {term: definition}

    # Leveling's changes

    def add_alternatives(self, index: int, options: Iterable[Option]) -> None:
        """Offers more rewrites of a segment, and chooses none of them."""
        slot = self.slots[index]
        # A new dictionary, so that a reader in another thread never sees one change size.
        slot.rewrites = {option.text: option for option in options} | slot.rewrites

    def settle(self, index: int, chosen: Mapping[int, Option]) -> None:
        """Records leveling's choice for each grade."""
        self.slots[index].settled = {grade: [option] for grade, option in chosen.items()}

    def settle_ranked(self, index: int, grade: int, options: Sequence[Option]) -> None:
        """Records a raw search's outputs, best first."""
        self.slots[index].settled[grade] = list(options)

    def finish(self, index: int, obstacle: Notice | None = None) -> None:
        """Records that leveling is done with the segment, and what kept the engine from it, if anything did."""
        self.slots[index].obstacle = obstacle
        self.slots[index].finished = True

    def check_grade(self, grade: int) -> None:
        """Refuses a grade that the draft has no version for."""
        if grade not in self.grades:
            raise SoftgradeError(f"the text was leveled for grade {format_grades(self.grades)}, not {grade}")

    def _version(self, grade: int, rank: int) -> list[Option]:
        self.check_grade(grade)
        return [self.ranked(index, grade)[:rank][-1] for index in range(len(self.segments))]

    def _prose(self, grade: int) -> list[str]:
        """Without addresses, blanks and code, which are no words to learn."""
        texts = zip(self.segments, sources_of(self.segments, keep_quotes=False), self.outputs(grade), strict=True)
        return [source.masked(text) for segment, source, text in texts if segment.is_prose]

    def _prose_level(self, options: Sequence[Option]) -> float | None:
        return summed(option.counts for option, each in zip(options, self.segments, strict=True) if each.is_prose).fkgl

    def _passage_level(self, index: int, grade: int) -> float:
        return level_of(self.choice(other, grade) for other in self.passage_of(index))

    def _misses(self, index: int, grade: int) -> bool:
        is_leveled = self.slots[index].finished and not self.settings.raw
        return is_leveled and self._passage_level(index, grade) > grade + flags.MISSED

    def _why_unchanged(self, index: int, grade: int) -> list[Notice]:
        obstacle = self.slots[index].obstacle
        if obstacle and min(self._unchanged[index].level, self._passage_level(index, grade)) > grade:
            return [flags.kept_as_written(obstacle)]
        return flags.why_not_rewritten(self.rewrites(index)) if self.is_still_hard(index, grade) else []
