"""The edits that turn a source into its rewrite, so that some can be undone and others joined."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from softgrade.text.word_forms import is_function_word
from softgrade.text.words import TOKEN

_SENTENCE_ENDS = frozenset(".!?")
_JOINTS = frozenset([*",;:—–", "and", "but", "so", "which", "who", "that", "while", "where", "because"])


class Edit(NamedTuple):
    """The source's characters from `start` to `end` become `new`, which stands at `output_start` in the rewrite.

    Both stretches include the space before their first word, so edits apply in any combination.
    """

    start: int
    end: int
    new: str
    output_start: int

    @property
    def output_end(self) -> int:
        return self.output_start + len(self.new)


class _Stretch(NamedTuple):
    """Tokens that differ: a range of the source's, and a range of the rewrite's."""

    old: range
    new: range


@lru_cache(maxsize=4096)
def edits_between(source: str, rewrite: str) -> tuple[Edit, ...]:
    """The edits, in order. A split of the sentence is an edit apart from the swapped words beside it.

    >>> source = "It is enormous, and it migrates."
    >>> [(source[edit.start : edit.end], edit.new) for edit in edits_between(source, "It is huge. It moves.")]
    [(' enormous', ' huge'), (', and it', '. It'), (' migrates', ' moves')]
    """
    old, new = _tokens(source), _tokens(rewrite)
    # The last full stops belong together. Left in, the source's would pair with that of a split.
    ending = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(reversed(old), reversed(new), strict=False))))
    steps = SequenceMatcher(None, old[: len(old) - ending], new[: len(new) - ending], autojunk=False).get_opcodes()
    changed = [_Stretch(range(a, b), range(c, d)) for kind, a, b, c, d in steps if kind != "equal"]
    old_offsets, new_offsets = _offsets(old), _offsets(new)
    return tuple(
        Edit(
            start=old_offsets[part.old.start],
            end=old_offsets[part.old.stop],
            new=rewrite[new_offsets[part.new.start] : new_offsets[part.new.stop]],
            output_start=new_offsets[part.new.start],
        )
        for stretch in changed
        for part in _cut_around_a_split(stretch, old, new)
    )


def with_edits(source: str, edits: Iterable[Edit]) -> str:
    """The source with these edits made. They must not overlap.

    >>> source = "It is enormous, and it migrates."
    >>> with_edits(source, edits_between(source, "It is huge. It moves.")[:2])
    'It is huge. It migrates.'
    """
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [source[position : edit.start], edit.new]
        position = edit.end
    return "".join([*pieces, source[position:]]).strip()


def _tokens(text: str) -> list[str]:
    """Each with the space before it, so that together they are the text."""
    ends = [match.end() for match in TOKEN.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _offsets(tokens: Sequence[str]) -> list[int]:
    offsets = [0]
    for token in tokens:
        offsets.append(offsets[-1] + len(token))
    return offsets


def _cut_around_a_split(stretch: _Stretch, old: Sequence[str], new: Sequence[str]) -> list[_Stretch]:
    """The words before a new full stop, the full stop with its grammar, and the words after it.

    "enormous, and it migrates" → "huge. It moves" is cut into "enormous" → "huge", ", and it" → ". It", and
    "migrates" → "moves".
    """
    full_stop = next((place for place in stretch.new[:-1] if new[place].strip() in _SENTENCE_ENDS), None)
    joint = next((place for place in stretch.old if old[place].strip() in _JOINTS), None)
    if full_stop is None or joint is None:
        return [stretch]
    # The word after the full stop has a capital, so it belongs to the split whatever it is.
    old_end = _past_function_words(old, range(joint + 1, stretch.old.stop))
    new_end = _past_function_words(new, range(full_stop + 2, stretch.new.stop))
    before = _Stretch(range(stretch.old.start, joint), range(stretch.new.start, full_stop))
    after = _Stretch(range(old_end, stretch.old.stop), range(new_end, stretch.new.stop))
    # Only a swap stands alone. Words that are on one side only are part of the split.
    swaps_before = bool(before.old and before.new)
    swaps_after = bool(after.old and after.new) and is_function_word(new[full_stop + 1].strip())
    split = _Stretch(
        range(joint if swaps_before else stretch.old.start, old_end if swaps_after else stretch.old.stop),
        range(full_stop if swaps_before else stretch.new.start, new_end if swaps_after else stretch.new.stop),
    )
    return [*([before] if swaps_before else []), split, *([after] if swaps_after else [])]


def _past_function_words(tokens: Sequence[str], places: range) -> int:
    return places.start + len(list(takewhile(lambda place: is_function_word(tokens[place].strip()), places)))
