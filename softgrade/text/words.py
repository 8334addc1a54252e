"""Words and tokens."""

import re

# Apostrophes and the marks inside "3.50", "3:30", "1,000" and "U.S" stay in a word; hyphens part words.
WORD = r"[^\W_](?:[^\W_]|[\u0300-\u036f]|['’.](?=[^\W_])|(?<=\d)[,:](?=\d))*"
_WORDS = re.compile(WORD)
TOKEN = re.compile(rf"{WORD}|\S")
# Unbounded, these repeats would take minutes on a long line with no spaces.
ADDRESS = re.compile(
    r"(?:https?://|www\.)\S*[\w/]|\b[\w.+-]{1,64}@[\w.-]*\w"
    r"|\b(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|edu|gov)\b(?:\S*[\w/])?"
)
BLANK = re.compile(r"_{2,}|\.{5,}|\[ +\]")


def words(text: str) -> list[str]:
    """
    >>> words("It's a well-known $3.50 trick.")
    ["It's", 'a', 'well', 'known', '3.50', 'trick']
    """
    return _WORDS.findall(text)


def lowercased_tokens(text: str) -> list[str]:
    """Words and punctuation marks, as MPMI and the word counts see them."""
    return TOKEN.findall(text.lower().replace("’", "'"))


def has_phrase(text: str, phrase: str) -> bool:
    """In any case, and not as part of a longer word."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(phrase)}(?![^\W_])", text, re.IGNORECASE))


def numbers(text: str) -> set[str]:
    """The numbers written in digits, without their thousands separators."""
    return {number.replace(",", "") for number in re.findall(r"\d+(?:[.,:]\d+)*", text)}
