"""The few things that a rule can be sure of: numbers, units, names, blanks, addresses, symbols and questions.

Everything that needs judgement is left to the learned verifier.
"""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction

from softgrade.text.names import name_places
from softgrade.text.quantities import Quantity, quantities, single_measures, units
from softgrade.text.sentences import sentence_spans
from softgrade.text.word_forms import known_lemmas, without_contraction
from softgrade.text.words import ADDRESS, BLANK, has_phrase, words
from softgrade.verification.protocol import Fault, Span, TextPair, Verdict, Verifier

Places = dict[Hashable, Span]  # What a text has, each with its first place there.
Rule = Callable[[str, str], Iterator[Fault]]

# Anything but Latin-1 and common punctuation, and the marks of maths and markup.
_SYMBOL = re.compile(r"[^\x00-\xff‘’“”–—…€]|[@#<>=+*/\\^_`|~{}¼½¾²³×÷±µ]")
_CLAIM = re.compile(
    r"\b(?:claim(?:s|ed)? that|(?:officials|they|he|she|critics|police) claim(?:s|ed)?\b"
    r"(?! (?:\w+ )?(?:throne|crown|title|land|prize|reward|victory)(?:[.,;]| (?:of|for|in|and|as)\b))"  # A thing.
    r"|alleg(?:e[ds]?|edly)|reportedly|supposedly|(?<!\w, )according to(?! (?:its|their|how|wh)))\b",
    re.IGNORECASE,
)
# Dictionary forms, each of which can say that something is only reported.
_REPORTING = frozenset(
    """accord according accuse allege allegedly argue believe claim insist report reportedly say suppose supposedly
    tell think""".split()  # noqa: SIM905
)
# These can too, but mostly mean something else. So they count only if the rewrite brings them in.
_SOMETIMES_REPORTING = frozenset(["base", "find", "go", "hold", "show", "state", "teach", "view", "write"])
_LONGEST_ABBREVIATION = 5  # Letters.
_QUESTION_MARK = re.compile(r"\?")
# A verb before its subject, as in "Are they" and "Why do some".
_QUESTION_OPENING = re.compile(
    r"(?:(?:and|or|but|so) )?(?:(?:why|how|what|where|when) )?"
    r"(?:do|does|did|is|are|was|were|can|could|will|would|should|has) "
    r"(?:i|you|he|she|it|we|they|there|some|people|the|an?|this|these)\b",
    re.IGNORECASE,
)


class Rules(Verifier):
    """Gives a risk of 1 to a rewrite that breaks a rule, and 0 to any other.

    >>> Rules().verify([("It cost $5 in Oslo.", "It cost $6 in Oslo.")])[0].faults
    (Fault(code='number', message='the rewrite turns $5 into $6', source=(8, 10), output=(8, 10)),)
    """

    def verify(self, pairs: Sequence[TextPair]) -> list[Verdict]:
        found = [tuple(fault for rule in RULES for fault in rule(source, rewrite)) for source, rewrite in pairs]
        return [Verdict(risk=1.0 if faults else 0.0, faults=faults) for faults in found]


def _difference(code: str, source: str, rewrite: str, before: Places, after: Places) -> Iterator[Fault]:
    """A fault, if one text has something that the other lacks."""
    lost = [span for key, span in before.items() if key not in after]
    added = [span for key, span in after.items() if key not in before]
    yield from _fault(code, source, rewrite, lost, added)


def _fault(code: str, source: str, rewrite: str, lost: Sequence[Span], added: Sequence[Span]) -> Iterator[Fault]:
    lost_words = ", ".join(source[start:end] for start, end in lost)
    added_words = ", ".join(rewrite[start:end] for start, end in added)
    if lost and added:
        yield Fault(code, f"the rewrite turns {lost_words} into {added_words}", lost[0], added[0])
    elif added:
        yield Fault(code, f"the rewrite adds {added_words}", output=added[0])
    elif lost:
        yield Fault(code, f"the rewrite loses {lost_words}", source=lost[0])


def _matches(pattern: re.Pattern[str], text: str) -> Places:
    return {match[0]: match.span() for match in reversed(list(pattern.finditer(text)))}


def _place(quantity: Quantity) -> Span:
    return quantity.start, quantity.start + len(quantity.written)


def _comparable(text: str, other: str) -> list[Quantity]:
    """The text's quantities. A percentage is given as a fraction if the other text has it so, as 50% for "half"."""
    fractions = {quantity.value for quantity in quantities(other) if "/" in quantity.value and not quantity.unit}
    found = []
    for quantity in quantities(text):
        share = str(Fraction(int(quantity.value), 100)) if quantity.unit == "%" and quantity.value.isdecimal() else ""
        found.append(quantity._replace(value=share, unit="") if share in fractions else quantity)
    return found


def _numbers_and_units(source: str, rewrite: str) -> Iterator[Fault]:
    """By value, so that "eighteen" may become "18", and "3 km" "three kilometers"."""
    before, after = _comparable(source, rewrite), _comparable(rewrite, source)
    values_before: Places = {quantity.value: _place(quantity) for quantity in before}
    values_after: Places = {quantity.value: _place(quantity) for quantity in after}
    # "One" is too often no number to count as one, but it can stand for the other text's "1".
    if "1" not in values_after and has_phrase(rewrite, "one"):
        values_before.pop("1", None)
    if "1" not in values_before and has_phrase(source, "one"):
        values_after.pop("1", None)
    yield from _difference("number", source, rewrite, values_before, values_after)

    def measures(found: Sequence[Quantity]) -> Places:
        shared = (each for each in found if each.value in values_before and each.value in values_after)
        return {(quantity.value, quantity.unit): _place(quantity) for quantity in shared if quantity.unit}

    # A unit that seems new was often a word or two away, as in "six long days". Only a lost one is sure.
    if measures(before).keys() - measures(after).keys():
        yield from _difference("unit", source, rewrite, measures(before), measures(after))


def _single_measures(source: str, rewrite: str) -> Iterator[Fault]:
    """One year may become "a year" or "the next year", but not a day."""
    has_a_one = has_phrase(source, "one") or has_phrase(rewrite, "one")  # Otherwise the rule above has compared them.
    lost = [_place(each) for each in single_measures(source) if has_a_one and each.unit not in units(rewrite)]
    yield from _fault("unit", source, rewrite, lost, [])


def _names(source: str, rewrite: str) -> Iterator[Fault]:
    def missing(text: str, other: str) -> list[Span]:
        present = {without_contraction(word) for word in words(other.lower())} | _abbreviated(source, rewrite)
        return [span for name, span in name_places(text).items() if name.lower() not in present]

    yield from _fault("name", source, rewrite, missing(source, rewrite), missing(rewrite, source))


def _abbreviated(source: str, rewrite: str) -> set[str]:
    """The words, in lower case, of names that one text writes out and the other shortens: "UK", or "Oct."."""
    found = set()
    for short, long in ((source, rewrite), (rewrite, source)):
        for name in name_places(short):
            letters = name.replace(".", "")
            if letters.isupper() and 1 < len(letters) <= _LONGEST_ABBREVIATION:
                pattern = r"(?: of| and| the)* ".join(rf"{letter}[a-z]+" for letter in letters)
            elif re.search(rf"\b{re.escape(name)}\. ", short) and len(name) <= _LONGEST_ABBREVIATION:
                pattern = rf"{re.escape(name)}[a-z]+(?= \d)"  # A month, before its day.
            else:
                continue
            if written_out := re.search(rf"\b{pattern}", long):
                found.update([name.lower(), *words(written_out[0].lower())])
    return found


def _addresses(source: str, rewrite: str) -> Iterator[Fault]:
    yield from _difference("address", source, rewrite, _matches(ADDRESS, source), _matches(ADDRESS, rewrite))


def _symbols(source: str, rewrite: str) -> Iterator[Fault]:
    def symbols(text: str) -> Places:
        for whole in (ADDRESS, BLANK):  # They have rules of their own. Spaces keep the other places as they are.
            text = whole.sub(lambda match: " " * len(match[0]), text)
        return _matches(_SYMBOL, text)

    yield from _difference("symbol", source, rewrite, symbols(source), symbols(rewrite))


def _blanks(source: str, rewrite: str) -> Iterator[Fault]:
    before, after = list(BLANK.finditer(source)), list(BLANK.finditer(rewrite))
    if [blank[0] for blank in before] != [blank[0] for blank in after]:
        places = [blanks[-1].span() if blanks else None for blanks in (before, after)]
        yield Fault("blank", "the rewrite changes the blanks", *places)


def _questions(source: str, rewrite: str) -> Iterator[Fault]:
    asked, asks = _matches(_QUESTION_MARK, source), _matches(_QUESTION_MARK, rewrite)
    if asked and not asks:
        yield Fault("punctuation", "the rewrite no longer asks the question", source=asked["?"])
    if asks and not asked:
        yield Fault("punctuation", "the rewrite asks a question that the source does not", output=asks["?"])


def _halved_questions(source: str, rewrite: str) -> Iterator[Fault]:
    """A split can leave a part of the question with a full stop, though the question mark is still there."""
    if not (source.endswith("?") and _QUESTION_OPENING.match(source)):
        return
    for start, end in sentence_spans(rewrite):
        may_be_an_order = rewrite.startswith(("Do the ", "Do a ", "Do this ", "Do it "), start)
        if rewrite[end - 1] == "." and _QUESTION_OPENING.match(rewrite, start) and not may_be_an_order:
            yield Fault("punctuation", "the rewrite ends a question with a full stop", output=(end - 1, end))


def _open_marks(text: str) -> list[int]:
    return [text.count('"') % 2, *(text.count(left) - text.count(right) for left, right in ("()", "[]", "“”"))]


def _paired_marks(source: str, rewrite: str) -> Iterator[Fault]:
    """A quotation can run over several sentences, so each must leave open just what its source does."""
    if _open_marks(source) != _open_marks(rewrite):
        yield Fault("punctuation", "the rewrite unbalances quotation marks or brackets")


def _lemmas(text: str) -> set[str]:
    return {lemma for word in words(text.lower()) for lemma in (word, *known_lemmas(word))}


def _claims(source: str, rewrite: str) -> Iterator[Fault]:
    """Any word of reporting will do. With none, a claim has become a fact."""
    claim = _CLAIM.search(source)
    if claim and _lemmas(rewrite).isdisjoint(_REPORTING | (_SOMETIMES_REPORTING - _lemmas(source))):
        message = f'the rewrite loses "{claim[0]}", and so states a claim as a fact'
        yield Fault("attribution", message, source=claim.span())


def _nothing_written(source: str, rewrite: str) -> Iterator[Fault]:
    if source.strip() and not rewrite.strip():
        yield Fault("empty", "the rewrite is empty", source=(0, len(source)))


RULES: tuple[Rule, ...] = (
    _nothing_written,
    _numbers_and_units,
    _single_measures,
    _names,
    _addresses,
    _symbols,
    _blanks,
    _questions,
    _halved_questions,
    _paired_marks,
    _claims,
)
