"""New rewrites from old ones. Most faulty rewrites have one bad place, and the rest is good.

Nothing here is trusted: whatever it makes is verified against the source, like any other candidate.
"""

import re
from collections import Counter
from collections.abc import Sequence

from softgrade.text.alignment import Edit, edits_between, with_edits
from softgrade.text.word_forms import content_lemmas
from softgrade.text.words import words
from softgrade.verification.protocol import Fault, Span

_JOINT = re.compile(
    r"[;:] | ?[—–] ?(?!\d)|,? (?:and|but|because|so|which|while|such as|including) |, (?:who|where|or|as|with|\w+ing) "
)
_SHORTEST_HALF = 5  # Words.


def without_fault(source: str, rewrite: str, fault: Fault) -> str | None:
    """The rewrite with the source's words back at the fault, or None if they don't fit there.

    >>> without_fault("Old carriages were sluggish.", "Old cars were slow.", Fault("meaning", "", output=(4, 8)))
    'Old carriages were slow.'
    """
    edits = edits_between(source, rewrite)
    doubted = _edits_at(fault, edits)
    return _undone(source, rewrite, doubted) if doubted else None


def without_new_words(source: str, rewrite: str) -> str | None:
    """The rewrite's splits and word order, in the source's own words. Most of a grade is sentence length.

    >>> without_new_words("The bird is enormous, and it migrates.", "The bird is huge. It moves.")
    'The bird is enormous. It migrates.'
    """
    known = set(content_lemmas(source))
    swaps = [edit for edit in edits_between(source, rewrite) if not known.issuperset(content_lemmas(edit.new))]
    return _undone(source, rewrite, swaps) if swaps else None


def opening_before_fault(source: str, rewrite: str, fault: Fault) -> str | None:
    """The rewrite up to the fault, and then the source's words there, for the engine to go on from.

    >>> opening_before_fault("Old carriages were sluggish.", "Old cars were slow.", Fault("meaning", "", output=(4, 8)))
    'Old carriages'
    """
    for edit in _edits_at(fault, edits_between(source, rewrite))[:1]:
        # Where the rewrite only added words, the source's next word takes their place.
        restored = source[edit.start : edit.end] or "".join(f" {word}" for word in source[edit.end :].split()[:1])
        return (rewrite[: edit.output_start] + restored).strip() or None
    return None


def openings_to_split_at(sentence: str) -> list[str]:
    """The sentence up to each place where a new clause begins, with a full stop. The most even split comes first.

    >>> openings_to_split_at("The old river bends to the west, where it meets the sea.")
    ['The old river bends to the west.']
    """
    joints = [match.start() for match in _JOINT.finditer(sentence)]
    even = [at for at in joints if min(len(words(sentence[:at])), len(words(sentence[at:]))) >= _SHORTEST_HALF]
    return [sentence[:at] + "." for at in sorted(even, key=lambda at: abs(2 * at - len(sentence)))]


def joined(source: str, first: str, second: str) -> str | None:
    """The edits of `first`, and those of `second` that keep clear of them. None if that adds nothing.

    >>> joined("We purchased old vessels.", "We bought old vessels.", "We purchased old ships.")
    'We bought old ships.'
    """
    own = edits_between(source, first)
    borrowed = [edit for edit in edits_between(source, second) if not any(_touch(edit[:2], each[:2]) for each in own)]
    text = with_edits(source, [*own, *borrowed])
    return text if borrowed and _misplaces_nothing(source, text, first, second) else None


def _touch(one: Span, other: Span) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _edits_at(fault: Fault, edits: Sequence[Edit]) -> list[Edit]:
    """Those that made the fault. If its own words are the source's, the cause is the nearest edit."""
    if fault.output:
        place, spans = fault.output, [(edit.output_start, edit.output_end) for edit in edits]
    elif fault.source:
        place, spans = fault.source, [(edit.start, edit.end) for edit in edits]
    else:
        return []
    within = [edit for edit, span in zip(edits, spans, strict=True) if _overlap(span, place)]
    if within or not edits:
        return within
    distances = [max(start - place[1], place[0] - end) for start, end in spans]
    return [edits[distances.index(min(distances))]]


def _undone(source: str, rewrite: str, unwanted: Sequence[Edit]) -> str | None:
    text = with_edits(source, (edit for edit in edits_between(source, rewrite) if edit not in unwanted))
    return text if text != source and _misplaces_nothing(source, text, rewrite) else None


def _misplaces_nothing(source: str, text: str, *parents: str) -> bool:
    """A moved phrase is two edits. With only one of them, the phrase is lost, or is there twice."""
    counts = Counter(content_lemmas(text))
    others = [Counter(content_lemmas(other)) for other in (source, *parents)]
    loses = any(all(lemma in other for other in others) and lemma not in counts for lemma in others[0])
    repeats = any(count > max(other[lemma] for other in others) for lemma, count in counts.items())
    return not loses and not repeats
