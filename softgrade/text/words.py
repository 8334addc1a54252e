"""Words and tokens."""

import re

# Apostrophes and the marks inside "3.50", "3:30", "1,000" and "U.S" stay in a word; hyphens part words.
WORD = r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’.](?=[^\W_])|(?<=\d)[,:](?=\d))*"
_WORDS = re.compile(WORD)
TOKEN = re.compile(rf"{WORD}|\S")
# Unbounded, these repeats would take minutes on a long line with no spaces.
ADDRESS = re.compile(
    r"(?i:https?://|ftp://|www\.)\S*[\w/]|\b[\w.+-]{1,64}@[\w.-]*\w"
    r"|\b(?:[A-Za-z\d-]{1,63}\.){1,8}(?:com|org|net|edu|gov|mil|info|io|uk|au|nz|[a-z]{2,4}(?=/\w))\b(?:\S*[\w/])?"
)
_MAY_HAVE_ADDRESS = re.compile(r"\w[.@]\w|://")  # Far quicker to look for.
# A mark that points to a source or a note: [3], [4, 5], [^note], [b], [citation needed].
CITATION = re.compile(
    r"\[(?:\d{1,3}(?:[,–-] ?\d{1,3}){0,9}|\^[^\]\s]{1,30}|[a-z]"
    r"|(?:note|nb) \d{1,3}|[a-z ]{3,30} needed|[a-z ]{3,20}\?|edit)\]"
)
_UNSEEN = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"))  # Soft hyphens, and spaces of no width.
_RAISED_MARK = re.compile(r"(?<![^\W_])[⁰¹²³⁴-⁹]+")
BLANK = re.compile(r"_{2,}|\.{5,}|\[ +\]")


def words(text: str) -> list[str]:
    """The words and numbers, without punctuation.

    >>> words("It's a well-known $3.50 trick.")
    ["It's", 'a', 'well', 'known', '3.50', 'trick']
    """
    return _WORDS.findall(text)


def spoken_words(text: str) -> list[str]:
    """The words that a reader says. An address is one short word, and a citation mark is none.

    >>> spoken_words("See pho\\u00adtos at https://example.org/my-own-page.[3]")
    ['See', 'photos', 'at', 'link']
    """
    if not text.isascii():
        text = _RAISED_MARK.sub("", text.translate(_UNSEEN))
    if _MAY_HAVE_ADDRESS.search(text):
        text = ADDRESS.sub("link", text)
    return words(CITATION.sub(" ", text) if "[" in text else text)


def lowercased_tokens(text: str) -> list[str]:
    """Words and punctuation marks, as MPMI and the word counts see them."""
    return TOKEN.findall(text.lower().replace("’", "'"))


def has_phrase(text: str, phrase: str) -> bool:
    """In any case, and not as part of a longer word."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(phrase)}(?![^\W_])", text, re.IGNORECASE))


def numbers(text: str) -> set[str]:
    """The numbers written in digits, without their thousands separators."""
    return {number.replace(",", "") for number in re.findall(r"\d+(?:[.,:]\d+)*", text)}
