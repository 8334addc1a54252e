"""Sentence boundaries within one paragraph.

Every closing mark is a candidate, and the few words on each side of it decide. So the time is linear, and there is no
model to load. `python -m experiments.splitters` compares these rules with libraries.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from softgrade.text import abbreviations as known
from softgrade.text.words import CITATION

_CANDIDATE = re.compile(
    r"(?P<mark>(?:\. ){2,3}\.|[.!?…。！？]++)"
    r"(?P<closers>(?:[\"'”’»)\]}*]| ''| [”’)])*+)"
    rf"(?:\s?(?:{CITATION.pattern})(?::\s?[\d–-]+)?(?!\s[a-z])"  # Such as "[3]", or "[3]: 12" with its page.
    r"|[⁰¹²³⁴-⁹†‡]+|\^\([\d,– -]+\)"  # A raised mark, or a list of them.
    r"|(?<=[a-z]{4}\.)\d{1,3}(?=\s[A-Z]))*+"  # A mark that was raised before it was pasted.
    r"(?P<space>\s*)"
)
_WORD = re.compile(r"[^\W_]+")
_LAST_WORD = re.compile(r"[°\w.'’]*$")
_DOTTED = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]")  # Such as "U.S" and "Ph.D", without the last stop.
_ROMAN_OR_LETTER = re.compile(r"(?:[IVX]{2,}|[B-HJ-Z])\b")
_LIST_NUMBER = re.compile(r"\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4}|[IVX]{2,4})")
_STREET = re.compile(r"(?:\d\w*|\b(?:on|down|along|onto|off)) (?:[A-Z\d][\w.'’]* ){1,3}$")
_LETTER_IN_A_SERIES = re.compile(r"\b[A-Z],? (?:and|or|to|than) $|\b[A-Z], $|(?:\d|=) ?$")
_OPENING_TIME = re.compile(r"(?:At|In|By|Around|About|After|Before|From|Until) (?:\w+ )?[\d:,]+ ?")
_SPEAKER = re.compile(r"(?:[A-Z][\w'’-]*\.? ){1,3}(?:\w+ly )?(\w+)")
_JOINED_WORDS = re.compile(r"\W*[A-Za-z][a-z'’]+[.!?][”’]?(?:[A-Z][a-z'’]+|[AI])[,.;:!?\"”]*")
_NOT_SPEAKERS = known.OPENERS - {"I", "My", "Our"}
_WINDOW = 80  # Characters on each side of a mark.


@lru_cache(maxsize=256)  # Each check and measure of a rewrite splits it again.
def sentence_spans(paragraph: str) -> tuple[tuple[int, int], ...]:
    """Each sentence's start and end. Only white space lies outside them.

    >>> sentence_spans("Owls hunt.[1] Mice hide.")
    ((0, 13), (14, 24))
    """
    spans = []
    for start, end in pairwise([0, *_later_starts(paragraph), len(paragraph)]):
        piece = paragraph[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return tuple(spans)


def sentences(paragraph: str) -> list[str]:
    """A paragraph's sentences.

    >>> sentences("Dr. Lee paid $3.50. She hid.")
    ['Dr. Lee paid $3.50.', 'She hid.']
    """
    return [paragraph[start:end] for start, end in sentence_spans(paragraph)]


def _later_starts(paragraph: str) -> Iterator[int]:
    start = 0
    for found in _CANDIDATE.finditer(paragraph):
        if found.end() == len(paragraph):
            break
        before = re.sub(r"\s+", " ", paragraph[max(start, found.start() - _WINDOW) : found.start()]).lstrip()
        after = re.sub(r"\s+", " ", paragraph[found.end() : found.end() + _WINDOW])
        if before and _is_boundary(before, found, after, opening=paragraph[start : start + _WINDOW]):
            yield (start := found.end())


def _is_boundary(before: str, found: re.Match[str], after: str, opening: str) -> bool:
    """`before` is the end of the sentence so far and `opening` its start. `after` is what follows the candidate."""
    mark, closers = found["mark"], found["closers"]
    if mark[-1] in "。！？":
        return True
    if not found["space"]:
        return _joins_two_sentences(before, mark + closers, after)
    if not (next_word := _WORD.search(after)):
        return after[0] not in "\"'.,;:)]"  # A blank to fill in, or an emoji, stands apart.
    if before.endswith(" ") and mark in ".!?":  # In tokenised text a mark stands alone, and capitals may be gone.
        return after[0] not in ",;:.!?"
    if next_word[0][0].islower() and next_word[0].islower():  # But "pH" can open a sentence.
        return not closers and _is_typed_in_lower_case(before, mark, opening)
    if after[0] in ",;:":
        return False
    if mark == ".":
        return bool(closers.strip(")]")) or _full_stop_ends(before, after, next_word[0])
    if closers and _is_speech_tag(after):
        return False
    if mark[-1] in ".…":
        return next_word[0] != "I" and not next_word[0][0].isdigit()
    if closers.startswith(")"):
        return opening.lstrip().startswith("(") or next_word[0] in _NOT_SPEAKERS
    return True


def _full_stop_ends(before: str, after: str, next_word: str) -> bool:
    """Before a capital or a digit."""
    word = _last_word(before)
    earlier = before[: len(before) - len(word)]
    is_initial = len(next_word) == 1 and after.startswith(f"{next_word}.")
    opens_sentence = next_word in known.OPENERS and not is_initial
    if _LIST_NUMBER.fullmatch(before):
        return False
    if len(word) == 1 and word.isupper():
        return not is_initial and (opens_sentence or _is_a_letter_and_no_initial(word, earlier))
    if word.lower() in known.NEVER_LAST or (len(word) == 1 and earlier.endswith("(")):  # As in "(b. May 1965)".
        return False
    is_before_number = after[0].isdigit() or _ROMAN_OR_LETTER.match(after)
    if is_before_number and word.lower() in known.BEFORE_NUMBERS and word not in known.ALSO_WORDS:
        return False
    if word in known.STREETS and (word not in known.BEFORE_NAMES or _is_street(earlier)):
        return next_word not in known.AFTER_STREETS and not after[0].isdigit()
    if word in known.BEFORE_NAMES:
        return opens_sentence and word not in ("Mr", "Mrs", "Ms")
    if word.lower() in ("a.m", "p.m") or re.fullmatch(r"\d+[ap]\.m", word):
        return next_word not in known.DATES and after[0] != "(" and not _OPENING_TIME.fullmatch(earlier)
    if word in known.ERAS and earlier.rstrip()[-1:].isdigit():
        return after[0].isalpha() and not _OPENING_TIME.fullmatch(earlier)
    if word in known.IN_NAMES or _DOTTED.fullmatch(word):
        return opens_sentence
    if word in known.UNITS or (word == "in" and earlier.rstrip()[-1:].isdigit()):
        return after[0] != "(" and not after[0].isdigit()
    return True


def _last_word(text: str) -> str:
    found = _LAST_WORD.search(text[-20:])
    return found[0].lstrip(".'’") if found else ""


def _is_a_letter_and_no_initial(letter: str, earlier: str) -> bool:
    previous = _last_word(earlier.rstrip())
    is_pronoun = letter == "I" and previous in ("than", "am", "was", "do", "did", "and", "as")
    is_address = letter in "NSEW" and previous.isdigit()
    is_in_series = bool(_LETTER_IN_A_SERIES.search(earlier)) and not is_address
    is_regnal = letter in "IVX" and previous in known.MONARCHS
    is_mark_or_scale = (previous in ("a", "an") and letter in "ABCDF") or previous.endswith("°")
    return previous.lower() in known.LETTERED or is_pronoun or is_in_series or is_regnal or is_mark_or_scale


def _is_street(earlier: str) -> bool:
    """Whether "St." or "Dr." comes after a street's name, and not before a person's."""
    previous = _last_word(earlier.rstrip())
    return bool(_STREET.search(earlier)) and previous not in known.DATES and previous not in ("Mount", "Mt.")


def _is_speech_tag(after: str) -> bool:
    """Such as "Mia said". A tag that opens with "he" or "the" has no capital, and never gets this far."""
    tag = _SPEAKER.match(after)
    return tag is not None and tag[1] in known.SPEECH_VERBS and after.split()[0] not in _NOT_SPEAKERS


def _is_typed_in_lower_case(before: str, mark: str, opening: str) -> bool:
    """Someone who opened this sentence without a capital will open the next without one too."""
    word = _last_word(before)
    is_abbreviation = "." in word or any(
        form in listed
        for form in (word, word.capitalize())
        for listed in (known.BEFORE_NAMES, known.NEVER_LAST, known.IN_NAMES, known.UNITS, known.STREETS)
    )
    return opening.lstrip()[:2].islower() and len(mark) == 1 and mark != "…" and len(word) > 1 and not is_abbreviation


def _joins_two_sentences(before: str, mark: str, after: str) -> bool:
    """As in "It rose.The birds sang.", but not in an address, a file's name or code."""
    word, following = before.rpartition(" ")[2], after.partition(" ")[0]
    if not _JOINED_WORDS.fullmatch(word + mark + following) or following.rstrip(".,").lower() in ("com", "org", "net"):
        return False
    return mark[0] != "." or _full_stop_ends(before, after, following.rstrip(",.;:!?"))
