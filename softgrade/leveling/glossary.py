"""A version's glossary: its kept terms and hard words, with definitions that a child can read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from softgrade.leveling.definitions import Sense, definitions
from softgrade.leveling.difficulty import grade_of
from softgrade.leveling.occurrences import Occurrence, occurrences
from softgrade.leveling.senses import Passage
from softgrade.text.terms import Terms
from softgrade.text.word_roots import dictionary_forms

_GRADE_OF_A_TERM = 5  # A term of two easy words, such as "food chain", is hard below this grade.


@dataclass(frozen=True)
class Entry:
    """A term and its definition, which is empty where the teacher must write it."""

    term: str
    definition: str


class Use(NamedTuple):
    """A place where the text has a word, or a term of two words, and its sense there if that can be told."""

    words: tuple[str, ...]
    sense: Sense | None
    text_index: int


def glossary(texts: Sequence[str], grade: int, kept: Sequence[str] = ()) -> list[Entry]:
    """The glossary of one version.

    Args:
        texts: the version's sentences, in order.
        grade: its US school grade.
        kept: the terms that the teacher asked to keep.

    Returns:
        In alphabetical order, the kept terms that occur, and the hard words whose sense can be told and defined.

    >>> for entry in glossary(["Two glaciers left moraines in Oslo."], 3, kept=["Oslo"]):
    ...     print(entry)
    Entry(term='glacier', definition='a huge mass of ice that moves slowly')
    Entry(term='moraine', definition='a pile of rock and dirt left by moving ice')
    Entry(term='Oslo', definition='')
    """
    forms_by_term = _kept_forms(texts, kept)
    kept_words = {word for forms in forms_by_term.values() for form in forms for word in form}
    found = list(uses(texts))

    entries = {}
    for term, forms in forms_by_term.items():
        senses = [use.sense for use in found if use.words in forms and use.sense]
        entries[term.casefold()] = Entry(term, _commonest(senses).definition if senses else "")

    senses_by_term = defaultdict(list)
    for use in found:
        if use.sense and _is_hard(use, grade) and not kept_words.issuperset(use.words):
            senses_by_term[use.sense.term].append(use.sense)
    for term, senses in senses_by_term.items():
        entries.setdefault(term, Entry(term, _commonest(senses).definition))
    return [entries[term] for term in sorted(entries)]


def uses(texts: Sequence[str]) -> Iterator[Use]:
    """Each word of `texts` that is no name. Two words that have one definition come as one use.

    >>> [use.words for use in uses(["Ada burns fossil fuels."])]
    [('burns',), ('fossil', 'fuels')]
    """
    places = occurrences(texts)
    passage = Passage(places)
    position = 0
    while position < len(places):
        place = places[position]
        if sense := _two_word_term(places[position : position + 2]):
            yield Use((place.word, place.after), sense, place.text_index)
            position += 1
        elif not place.is_name:
            yield Use((place.word,), passage.sense_at(place), place.text_index)
        position += 1


def _two_word_term(places: Sequence[Occurrence]) -> Sense | None:
    first, second = places[0], places[-1]
    if first.after != second.word or first.is_name or second.is_name:
        return None
    for last in (second.word, *sorted(dictionary_forms(second.word))):
        if senses := definitions().get(f"{first.word} {last}"):
            return senses[0]
    return None


def _kept_forms(texts: Sequence[str], kept: Sequence[str]) -> dict[str, set[tuple[str, ...]]]:
    """Each kept term that occurs, with the forms that it has in the texts."""
    terms = Terms(kept)
    forms = defaultdict(set)
    for text in texts:
        for term, form in terms.found_in(text).items():
            forms[term].add(tuple(form.split()))
    return forms


def _is_hard(use: Use, grade: int) -> bool:
    is_a_new_term = len(use.words) > 1 and grade < _GRADE_OF_A_TERM
    return is_a_new_term or any(grade_of(word) > grade for word in use.words)


def _commonest(senses: Sequence[Sense]) -> Sense:
    return Counter(senses).most_common(1)[0][0]
