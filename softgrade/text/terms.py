"""Lists of words and phrases, found in a text in any case or inflection."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from softgrade.text.words import lowercased_tokens


@cache
def _inflections(word: str) -> frozenset[str]:
    import lemminflect

    if not word.isalpha():
        return frozenset([word])
    if not (lemmas := lemminflect.getAllLemmas(word)):
        # Its guesses would make a plural of "photosynthesis". What it doesn't know is mostly a noun or a name.
        singular = [word[:-1]] if len(word) > 4 and re.search(r"[^siu]s$", word) else []
        return frozenset([word, *singular, *lemminflect.getAllInflectionsOOV(word, "NOUN").get("NNS", ())])
    tables = [lemminflect.getAllInflections(lemma) for found in lemmas.values() for lemma in found]
    return frozenset([word, *(form for table in tables for forms in table.values() for form in forms)])


def _tokens(text: str) -> list[str]:
    return [token.removesuffix("'s") for token in lowercased_tokens(text) if token != "-"]


class Terms:
    """
    >>> Terms("mouse, wear away").found_in("Mice ran, and the rock WORE away.")
    {'mouse': 'mice', 'wear away': 'wore away'}
    """

    def __init__(self, listed: str | Iterable[str] = ()) -> None:
        """A string is a list with commas, semicolons, tabs or line breaks between its terms."""
        parts = re.split(r"(?<!\d),|,(?!\d{3})|[;\t\n]", listed) if isinstance(listed, str) else listed
        bare = (re.sub(r"^\s*(?:[-*•]|\d+[.)])\s+", "", part).strip().strip('"“”') for part in parts)
        self.listed = tuple(dict.fromkeys(" ".join(term.split()) for term in bare if _tokens(term)))
        self._by_first_word: dict[str, list[tuple[str, list[frozenset[str]]]]] = defaultdict(list)
        for term in self.listed:
            first, *others = map(_inflections, _tokens(term))
            for form in first:
                self._by_first_word[form].append((term, others))

    def __bool__(self) -> bool:
        return bool(self.listed)

    def found_in(self, text: str) -> dict[str, str]:
        """Each term that is in the text, with its first form there, in lower case."""
        tokens = _tokens(text) if self else []
        found: dict[str, str] = {}
        for start, token in enumerate(tokens):
            for term, others in self._by_first_word.get(token, ()):
                following = tokens[start + 1 : start + 1 + len(others)]
                if len(following) == len(others) and all(map(frozenset.__contains__, others, following)):
                    found.setdefault(term, " ".join([token, *following]))
        return found

    def spellings(self) -> list[str]:
        """As typed, and with each word in turn inflected; in lower case, capitalised and in capitals."""
        phrases = set(self.listed)
        for words in map(_tokens, self.listed):
            for place, word in enumerate(words):
                phrases.update(" ".join([*words[:place], form, *words[place + 1 :]]) for form in _inflections(word))
        return sorted({cased for text in phrases for cased in (text, text.capitalize(), text.title(), text.upper())})
