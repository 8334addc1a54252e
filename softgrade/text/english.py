"""Whether a text is English prose, and not a formula, a table's row or another language."""

import math
import re
import unicodedata
from collections.abc import Iterable

from softgrade.text.words import ADDRESS, BLANK, words

ANOTHER_LANGUAGE = "another language"
_LONGEST_SHORT_SENTENCE = 5  # Words.
_ENGLISH = frozenset(
    "the and that with this from they were have has had which would their there been his she it are you not when what "  # noqa: SIM905
    "who how why can does did if by is of to was for".split()
)
# The commonest in US schools and on the web, of those that use the Latin alphabet.
_OTHER_LANGUAGES = ("es", "fr", "de", "pt", "it", "nl", "id", "fil", "vi", "pl", "tr")
_UNSEEN = 1e-7  # A tenth of the frequency at which wordfreq's small lists end.
_LEAST_ODDS = 1e4
_RELATION = re.compile(r"(?<![<>!=-])=(?![=>\"'])|[→⇌≈≠≤≥]")
_OPERATOR = re.compile(r"[\w)] ?[+×÷^] ?[\w(]|[√∑∫]")
_COLUMN_GAP = re.compile(r"(?<=\S)(?: *\t\s*| +\| +| {3,})(?=\S)")
_SENTENCE_END = re.compile(r"[^\W_][.!?…][\W_]*$")


def what_else(text: str) -> str | None:
    """What it seems to be, if it is not English prose.

    >>> [what_else(text) for text in ("E = mc^2", "Mars\\t6,779\\t2", "El río lleva arena al mar.", "Zoë ate tacos.")]
    ['a formula', "a table's row", 'another language', None]
    """
    if len(_COLUMN_GAP.findall(text)) > 1 and not (_SENTENCE_END.search(text) or BLANK.search(text)):
        return "a table's row"
    text = ADDRESS.sub(" ", text.replace("\u00ad", ""))
    found = [word for word in words(text) if word[0].isalpha()]
    letters = "".join(found)
    if not letters.isascii() and sum(map(_is_in_another_script, letters)) > len(letters) / 2:
        return ANOTHER_LANGUAGE
    signs_of_english = len(_ENGLISH.intersection(map(str.lower, found)))
    is_arithmetic = _OPERATOR.search(text) and all(len(word) < 3 for word in found)
    if (is_arithmetic or _RELATION.search(text)) and not signs_of_english:
        return "a formula"
    # A name is no sign of a language, and nor is one word.
    common = [word.lower() for place, word in enumerate(found) if not (place and word[0].isupper())]
    return ANOTHER_LANGUAGE if signs_of_english < 2 < len(common) and _is_likelier_in_another(common) else None


def foreign_share(sentences: Iterable[str]) -> float:
    """The share of the words that are in sentences of another language, from 0 to 1.

    >>> foreign_share(["Las plantas necesitan agua.", "Plants need fresh water."])
    0.5
    """
    foreign = total = 0
    short: list[str] = []  # A sentence of a word or two says little alone, so these are judged together.
    for sentence in sentences:
        size = len(sentence.split()) if " " in sentence else len(sentence) // 5 + 1  # Chinese has no spaces.
        total += size
        if what_else(sentence) == ANOTHER_LANGUAGE:
            foreign += size
        elif size <= _LONGEST_SHORT_SENTENCE:
            short.append(sentence[:1].lower() + sentence[1:])
    if 2 * len(" ".join(short).split()) > total and what_else(" ".join(short[:200])) == ANOTHER_LANGUAGE:
        foreign += len(" ".join(short).split())
    return foreign / total if total else 0.0


def _is_in_another_script(letter: str) -> bool:
    """Greek letters are left out, since science uses them one at a time."""
    return letter.isalpha() and not unicodedata.name(letter, "").startswith("LATIN") and letter not in "αβγδθλμπσωΔΩ"


def _is_likelier_in_another(common: list[str]) -> bool:
    from wordfreq import get_frequency_dict

    def log_likelihood(language: str) -> float:
        frequencies = get_frequency_dict(language, "small")
        return sum(math.log(frequencies.get(word.replace("’", "'"), _UNSEEN)) for word in common)

    english = log_likelihood("en")
    # Words as common as these in English are never much likelier in another language, and its list is slow to load.
    if english / len(common) > math.log(1e-4):
        return False
    return any(log_likelihood(language) > english + math.log(_LEAST_ODDS) for language in _OTHER_LANGUAGES)
