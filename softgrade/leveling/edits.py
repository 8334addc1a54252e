"""The edits that turn a source into its rewrite, and which of them the training ladders often make."""

from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from softgrade.leveling.content import content_words
from softgrade.text.files import read_lines
from softgrade.text.words import lowercased_tokens

USUAL_EDITS = Path(__file__).parents[1] / "bundled" / "usual_edits.tsv"


def content_edits(source: str, output: str) -> list[str]:
    """Those that touch a content word, each as the old tokens, a tab, and the new.

    >>> content_edits("They purchased it, but left.", "They bought it. But they left.")
    ['purchased\\tbought']
    """
    before, after = lowercased_tokens(source), lowercased_tokens(output)
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    edits = (f"{' '.join(before[a:b])}\t{' '.join(after[c:d])}" for kind, a, b, c, d in steps if kind != "equal")
    return list(filter(content_words, edits))


@cache
def usual_edits() -> frozenset[str]:
    return frozenset(read_lines(USUAL_EDITS))
