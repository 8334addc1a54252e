"""The content words that a rewrite loses, and those that it brings in."""

from collections.abc import Iterable

from softgrade.leveling.names import bare_words

_FUNCTION_WORDS = """a about after also although am an and another any are as at be because been before being both but
    by can could did do does doing done during each even for from had has have having he her here hers him his how
    however i if in into is it its itself just me my of off on one ones onto or other others our out over she since so
    some still such than that the their them themselves then there these they this those though through to too until
    up upon us very was we well were what when where whereas whether which while who whom whose why will with within
    would yet you your"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_IRREGULAR = {"said": "say", "made": "make", "took": "take", "taken": "take", "came": "come", "went": "go"}


def content_words(text: str) -> list[str]:
    found = (_IRREGULAR.get(word, word) for word in bare_words(text.lower()))
    return list(dict.fromkeys(word for word in found if word not in FUNCTION_WORDS))


def _stem(word: str) -> str:
    return word[: max(3, len(word) - 3)][:6]


def absent(found: Iterable[str], others: Iterable[str]) -> list[str]:
    """Those with no form among `others`.

    >>> absent(["carried", "boxes", "swiftly"], ["carry", "box", "fast"])
    ['swiftly']
    """
    stems = [(other, _stem(other)) for other in others]
    return [w for w in found if not any(w.startswith(stem) and other.startswith(_stem(w)) for other, stem in stems)]


def lost_and_new(source: str, output: str) -> tuple[list[str], list[str]]:
    before, after = content_words(source), content_words(output)
    return absent(before, after), absent(after, before)
