"""What to try for a sentence that is still too hard. A round is a few tactics, which each propose something."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from softgrade.leveling import repair
from softgrade.leveling.options import Option
from softgrade.leveling.plain_words import plain_swaps, with_swaps
from softgrade.leveling.refusal import UNFINISHED
from softgrade.leveling.settings import Settings
from softgrade.leveling.sources import Source
from softgrade.text.readability import fkgl
from softgrade.text.sentences import sentences
from softgrade.text.terms import Terms
from softgrade.text.words import words

_MOST_REPAIRED = 2  # Of a sentence's refused rewrites, in one round.
_MOST_JOINED = 3
_SHORTEST_WORTH_SPLITTING = 9  # Words.


@dataclass(eq=False)
class Sentence:
    """A sentence while it is being leveled. What is found for one grade serves them all.

    Attributes:
        source: the sentence.
        unchanged: the option of leaving it as it is.
        settings: what the user asked for.
        before: the passage's text before it.
        after: the passage's text after it.
        found: each rewrite that has been judged, by its text.
        tried: what has been proposed, so that nothing is searched or verified twice.
    """

    source: Source
    unchanged: Option
    settings: Settings
    before: str = ""
    after: str = ""
    found: dict[str, Option] = field(default_factory=dict)
    tried: set["Proposal"] = field(default_factory=set)

    @property
    def usable(self) -> list[Option]:
        return [option for option in self.found.values() if option.refusal is None]


class Need(NamedTuple):
    """A sentence whose `current` choice is too hard for a `grade`, or has a term to avoid."""

    sentence: Sentence
    grade: int
    current: Option

    @property
    def current_text(self) -> str:
        """The current choice, as the engine and the verifier would be given it."""
        return self.sentence.source.text if self.current is self.sentence.unchanged else self.current.text

    def could_use(self, option: Option) -> bool:
        return option.level < self.current.level or self.current.has_caution("avoid")


class Search(NamedTuple):
    """Asks the engine to rewrite `text`. That is the source, or a part of the earlier rewrite `within`."""

    text: str
    grade: int
    prefix: str = ""
    within: str = ""
    feedback: tuple[str, ...] = ()

    def would_lose_the_rest(self, answer: str) -> bool:
        """Whether the engine was to write on after a full stop, or to replace a part, and wrote nothing."""
        has_more_to_write = bool(self.within) or self.prefix.endswith(".")
        return has_more_to_write and len(words(answer)) <= len(words(self.prefix))


Proposal = Search | str  # A string is a rewrite that needs no engine.
Tactic = Callable[[Need], Iterator[Proposal]]


def at_the_grade(need: Need) -> Iterator[Proposal]:
    """The plain request."""
    yield Search(need.sentence.source.text, need.grade)


def at_nearby_grades(need: Need) -> Iterator[Proposal]:
    """A bolder rewrite and a milder one. They make other mistakes, and so give repair more to work with."""
    yield Search(need.sentence.source.text, need.grade - 1)
    yield Search(need.sentence.source.text, need.grade + 1)


def swap_plain_words(need: Need) -> Iterator[Proposal]:
    """The current choice with the table's plain words or, if that was refused, with those that were not doubted."""
    source, settings, text = need.sentence.source, need.sentence.settings, need.current_text
    if settings.condense and need.current is need.sentence.unchanged:
        return  # A swap that saves a word would pass for the shorter style.
    terms = Terms(settings.keep.found_in(source.text)).spellings()
    swaps = plain_swaps(text, (*source.fixed, *source.hidden, *source.quoted, *terms))
    swaps = [swap for swap in swaps if not settings.avoid.found_in(swap.new)]
    earlier = need.sentence.found.get(with_swaps(text, swaps))
    if earlier and earlier.refusal and earlier.verdict:
        doubted = [earlier.text[slice(*fault.output)] for fault in earlier.verdict.faults if fault.output]
        swaps = [swap for swap in swaps if set(words(swap.new)).isdisjoint(words(" ".join(doubted)))]
    if swaps:
        yield with_swaps(text, swaps)


def restore_words(need: Need) -> Iterator[Proposal]:
    """Refused rewrites, with the source's words back where the verifier doubts them most, and then everywhere."""
    source = need.sentence.source.text

    def repairs(option: Option) -> list[str]:
        faults = option.verdict.faults[:1] if option.verdict else ()
        texts = [repair.without_fault(source, option.text, fault) for fault in faults]
        return [text for text in (*texts, repair.without_new_words(source, option.text)) if text]

    yield from _for_the_best_refused(need, repairs)


def search_from_the_fault(need: Need) -> Iterator[Proposal]:
    """The engine goes on from just before a fault. One that can read is told what the fault was."""
    source = need.sentence.source.text

    def searches(option: Option) -> list[Search]:
        faults = option.verdict.faults[:1] if option.verdict else ()
        openings = [(repair.opening_before_fault(source, option.text, fault), fault) for fault in faults]
        return [
            Search(source, need.grade, opening or "", feedback=(f'In "{option.text}", {fault.message}.',))
            for opening, fault in openings
        ]

    yield from _for_the_best_refused(need, searches)


def simplify_again(need: Need) -> Iterator[Proposal]:
    """What is still hard in the current choice goes through the engine again, which does better on short text."""
    if need.current is need.sentence.unchanged:
        return
    for part in sentences(need.current.text):
        if (fkgl(part) or 0) > need.grade + 1 and len(words(part)) >= _SHORTEST_WORTH_SPLITTING:
            yield Search(part, need.grade - 1, within=need.current.text)


def split_at_a_joint(need: Need) -> Iterator[Proposal]:
    """The longest sentence of the current choice is ended early, and the engine writes the rest as a new one."""
    text = need.current_text
    longest = max(sentences(text), key=len)
    for opening in repair.openings_to_split_at(longest):
        search = Search(longest, need.grade, opening, within=text if longest != need.sentence.source.text else "")
        if search not in need.sentence.tried:
            yield search
            return


def join_sound_edits(need: Need) -> Iterator[Proposal]:
    """The easiest mix of two usable rewrites' edits."""
    easiest = sorted(need.sentence.usable, key=lambda option: option.level)[:_MOST_JOINED]
    mixes = (repair.joined(need.sentence.source.text, one.text, other.text) for one, other in permutations(easiest, 2))
    yield from sorted(filter(None, mixes), key=lambda text: fkgl(text) or 0)[:1]


def _for_the_best_refused(need: Need, propose: Callable[[Option], Sequence[Proposal]]) -> Iterator[Proposal]:
    """The proposals for the refused rewrites that have most to give, among those that have new ones."""

    def promise(option: Option) -> float:
        gain = need.current.level - max(option.level, need.grade - 1)
        return gain * (1.25 - option.risk)  # Even a sure fault is often in one word.

    def can_be_mended(option: Option) -> bool:
        """What was cut off would look whole once it was edited."""
        return option.refusal is not None and option.refusal.code != UNFINISHED and need.could_use(option)

    refused = filter(can_be_mended, need.sentence.found.values())
    repaired = 0
    for option in sorted(refused, key=promise, reverse=True):
        new = [each for each in propose(option) if each not in need.sentence.tried and each not in need.sentence.found]
        yield from new
        repaired += bool(new)
        if repaired == _MOST_REPAIRED:
            return


class Round(NamedTuple):
    """Tactics that are tried together. What they find for a sentence's lowest grade mostly serves the others too."""

    tactics: tuple[Tactic, ...]
    for_every_grade: bool = False


# Cheap rounds come before dear ones. After each, only the sentences that are still too hard go on.
ROUNDS = (
    Round((at_the_grade, swap_plain_words), for_every_grade=True),
    Round((restore_words,)),
    Round((at_nearby_grades, restore_words)),
    Round((search_from_the_fault, restore_words)),
    Round((simplify_again, split_at_a_joint, join_sound_edits, restore_words)),
    Round((restore_words, join_sound_edits)),
    Round((swap_plain_words,), for_every_grade=True),
    Round((swap_plain_words,), for_every_grade=True),
)
