"""Which sense of a word a passage uses: by the word's form, then its neighbours, then the words around it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from softgrade.leveling.definitions import Sense, definitions
from softgrade.leveling.occurrences import Occurrence
from softgrade.text.word_forms import FUNCTION_WORDS, known_lemmas
from softgrade.text.word_roots import american_spelling, dictionary_forms, without_suffix

_ANY_PART = frozenset({"NOUN", "VERB", "ADJ"})
_BEFORE_A_NOUN = re.compile(
    r"an?|the|my|your|his|its|our|their|no|any|some|each|every|many|much|several|such|another|other"
    r"|of|in|on|at|by|for|from|with|without|into|under|through|during|against|\w+['’]s|\d.*"
)
_BEFORE_A_VERB = re.compile(
    r"to|will|would|can|cannot|could|may|might|must|shall|should|do|does|did|\w+n['’]t|i|you|we|they|he|she|it|who|which"
)
_BEFORE_AN_ADJECTIVE = re.compile(r"am|is|are|was|were|be|been|being|very|too|so|quite|seems?|seemed|becomes?|became")
_AFTER_A_VERB = re.compile(r"an?|the|my|your|his|her|its|our|their|me|him|it|us|them|\w+sel(f|ves)")
_AFTER_A_NOUN = re.compile(r"of|is|are|was|were|has|have|had|can|could|will|would|may")

# What a cue counts for, by where it stands. A sense with cues must outweigh the usual sense, which has none.
_NEXT_WORD, _SAME_SENTENCE, _NEARBY = 3, 2, 1
_USUAL_SENSE = 1.5
_NEARBY_SENTENCES = 4


class Passage:
    """Tells which sense a word has in its place.

    >>> from softgrade.leveling.occurrences import occurrences
    >>> places = occurrences(["Light enters the eye through the pupil."])
    >>> Passage(places).sense_at(places[-1]).definition
    'the dark spot in the middle of the eye'
    """

    def __init__(self, places: Iterable[Occurrence]) -> None:
        self._words_by_text: dict[int, set[str]] = defaultdict(set)
        for place in places:
            self._words_by_text[place.text_index].update([place.word, *dictionary_forms(place.word)])

    def sense_at(self, place: Occurrence) -> Sense | None:
        """The word's sense, or None if it has no definition or the sense can't be told."""
        senses = senses_of(place.word)
        parts = _parts_of_speech(place)
        fitting = [sense for sense in senses if sense.part_of_speech in (None, *parts)]
        ranked = sorted(fitting, key=lambda sense: self._support(sense, place), reverse=True)
        best, second = [*(self._support(sense, place) for sense in ranked), 0, 0][:2]
        return ranked[0] if best > second else None

    def _support(self, sense: Sense, place: Occurrence) -> float:
        if not sense.cues:
            return _USUAL_SENSE
        # A cue like "of" is in most sentences, and so says something only next to the word.
        next_to_it = sense.cues & {place.before, place.after}
        cues = sense.cues - FUNCTION_WORDS - next_to_it
        in_the_sentence = cues & self._words_by_text[place.text_index]
        around = range(place.text_index - _NEARBY_SENTENCES, place.text_index + _NEARBY_SENTENCES + 1)
        nearby = {cue for index in around for cue in cues & self._words_by_text[index]} - in_the_sentence
        return _NEXT_WORD * len(next_to_it) + _SAME_SENTENCE * len(in_the_sentence) + _NEARBY * len(nearby)


def senses_of(word: str) -> Sequence[Sense]:
    """A lower-case word's own senses; or else its lemma's; or else those of the adjective that it is made from.

    >>> [senses_of(word)[0].term for word in ("larvae", "hastily")]
    ['larva', 'hasty']
    """
    word = american_spelling(word)
    if word in definitions():
        return definitions()[word]
    for lemma in sorted(dictionary_forms(word), key=lambda lemma: (-len(lemma), lemma)):
        senses = definitions().get(lemma, ())
        if word.endswith(("ed", "ing")):
            # "Coined" has nothing to do with a definition of the noun.
            senses = [sense for sense in senses if re.search(r"(^|, or )to ", sense.definition)]
        if senses:
            return senses
    senses = definitions().get(without_suffix(word) or "", ())
    return [sense._replace(part_of_speech=None) for sense in senses if sense.part_of_speech in (None, "ADJ")]


def _parts_of_speech(place: Occurrence) -> frozenset[str]:
    """Those that the word may have here."""
    by_form = _parts_of_form(american_spelling(place.word))
    return (by_form & _parts_by_neighbours(place, by_form)) or by_form


def _parts_of_form(word: str) -> frozenset[str]:
    import lemminflect

    listed = {sense.part_of_speech for sense in definitions().get(word, ()) if sense.part_of_speech}
    return (_ANY_PART & {*lemminflect.getAllLemmas(word), *listed}) or _ANY_PART


def _parts_by_neighbours(place: Occurrence, by_form: frozenset[str]) -> frozenset[str]:
    describes_next_word = "ADJ" in by_form and _is_content_word(place.after, "NOUN")
    if place.word.endswith(("ed", "ing")) and place.word not in definitions():
        return frozenset({"VERB"})
    if _BEFORE_A_NOUN.fullmatch(place.before):
        return frozenset({"ADJ" if describes_next_word else "NOUN"})
    if _BEFORE_AN_ADJECTIVE.fullmatch(place.before):
        return frozenset({"ADJ" if "ADJ" in by_form else "NOUN"})
    if _BEFORE_A_VERB.fullmatch(place.before) or _AFTER_A_VERB.fullmatch(place.after):
        return frozenset({"VERB"})
    if describes_next_word:
        return frozenset({"ADJ"})
    if _AFTER_A_NOUN.fullmatch(place.after) or _is_content_word(place.before, "ADJ"):
        return frozenset({"NOUN"})
    return _ANY_PART


def _is_content_word(word: str, part_of_speech: str) -> bool:
    return word not in FUNCTION_WORDS and bool(known_lemmas(word)) and part_of_speech in _parts_of_form(word)
