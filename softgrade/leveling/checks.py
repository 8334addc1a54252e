"""Signs, on its surface, that a rewrite has changed the meaning. Passing them all does not show that it hasn't."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from softgrade.leveling.records import Notice
from softgrade.text.sentences import sentences
from softgrade.text.syllables import in_dictionary
from softgrade.text.words import lowercased_tokens, numbers, words

_NUMBER_WORDS = re.compile(
    r"\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|half|twice|dozen|hundred|thousand|[mb]illion|trillion)s?\b"
)
_ADDRESS = re.compile(r"(?:https?://|www\.)\S*[\w/]|\b[\w.+-]+@[\w.-]*\w")
_SYMBOL = re.compile(r"[^\x00-\xff‘’“”–—…]|[$£¥%°&@#<>=+*/\\^_|~{}¼½¾²³×÷±µ]")
_NEGATION = re.compile(r"\b(?:not|no|never|none|nobody|nothing|nowhere|neither|nor|cannot|without)\b|n['’]t\b")
_LOSES = "loses"
_MAY_GO_IF_CONDENSED = ("address", "number", "symbol", "name")
_LEAST_LENGTH = 0.7  # Of the source's words.


def _listed(items: Iterable[str]) -> str:
    return ", ".join(sorted(items))


def _changed(find: Callable[[str], Iterable[str]]) -> Callable[[str, str], str | None]:
    def check(source: str, output: str) -> str | None:
        before, after = set(find(source)), set(find(output))
        if after - before:
            return (
                f"adds {_listed(after - before)}"
                if before <= after
                else f"turns {_listed(before - after)} into {_listed(after - before)}"
            )
        return f"{_LOSES} {_listed(before - after)}" if before - after else None

    return check


def _quantities(text: str) -> set[str]:
    return numbers(text) | set(_NUMBER_WORDS.findall(text.lower()))


def _bare_words(text: str) -> list[str]:
    return [re.sub(r"['’]s$", "", word) for word in words(text)]


def _names(text: str) -> set[str]:
    """Capitalised words, except that one which opens a sentence or a quotation must be unknown to the dictionary."""
    names = set()
    for part in (part for sentence in sentences(text) for part in re.split(r'[,:] ["“]', sentence)):
        found = _bare_words(part)
        names |= {word for n, word in enumerate(found) if word[0].isupper() and (n or not in_dictionary(word))}
    return names - {"I"}


def _changed_name(source: str, output: str) -> str | None:
    for verb, text, other in (("adds", output, source), (_LOSES, source, output)):
        present = set(_bare_words(other.lower()))
        if missing := [name for name in _names(text) if name.lower() not in present]:
            return f"{verb} {_listed(missing)}"
    return None


def _changed_negation(source: str, output: str) -> str | None:
    before, after = (bool(_NEGATION.search(text.lower())) for text in (source, output))
    return None if before == after else f"{'loses' if before else 'adds'} a negation"


def _made_up_word(source: str, output: str) -> str | None:
    new = set(_bare_words(output.lower())) - set(_bare_words(source.lower()))
    made_up = [word for word in new if word[0].isalpha() and not in_dictionary(word)]
    return f"makes up {_listed(made_up)}" if made_up else None


def _repeats(text: str) -> int:
    tokens = lowercased_tokens(text)
    runs = Counter(zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False))
    return (
        runs.total() - len(runs) + sum(word == following for word, following in zip(tokens, tokens[1:], strict=False))
    )


def _repetition(source: str, output: str) -> str | None:
    return "repeats itself" if _repeats(output) > _repeats(source) else None


def _open_marks(text: str) -> list[int]:
    return [text.count('"') % 2, *(text.count(left) - text.count(right) for left, right in ("()", "[]", "“”"))]


def _changed_marks(source: str, output: str) -> str | None:
    if ("?" in source) != ("?" in output):
        return f"{'loses' if '?' in source else 'adds'} a question"
    return "unbalances quotation marks or brackets" if _open_marks(source) != _open_marks(output) else None


def _too_short(source: str, output: str) -> str | None:
    return "drops much of the sentence" if len(words(output)) + 1 < _LEAST_LENGTH * len(words(source)) else None


_CHECKS = {
    "address": _changed(_ADDRESS.findall),
    "number": _changed(_quantities),
    "symbol": _changed(_SYMBOL.findall),
    "name": _changed_name,
    "negation": _changed_negation,
    "made_up_word": _made_up_word,
    "repetition": _repetition,
    "punctuation": _changed_marks,
    "too_short": _too_short,
}


def check(source: str, output: str, *, condensed: bool = False) -> list[Notice]:
    """A `condensed` rewrite may be short and leave things out, but may not add or change any.

    >>> check("It cost $5 in Oslo.", "It cost $6 in Oslo.")
    [Notice(code='number', message='the rewrite turns 5 into 6')]
    """
    faults = {code: fault for code, find in _CHECKS.items() if (fault := find(source, output))}
    return [
        Notice(code, f"the rewrite {fault}")
        for code, fault in faults.items()
        if not (condensed and (code == "too_short" or (code in _MAY_GO_IF_CONDENSED and fault.startswith(_LOSES))))
    ]
