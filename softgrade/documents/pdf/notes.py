"""Footnotes: small passages that start with a mark which is also raised in the text before them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from softgrade.documents.pdf.geometry import Line, Word
from softgrade.documents.pdf.paragraphs import Passage, note_label


@dataclass
class _Raised:
    word: Word
    page: int
    may_be_power: bool  # It follows a number or a unit, as in 10² and cm².


def find_notes(passages: Iterable[Passage], body_size: float) -> dict[Passage, str]:
    """The passages that are notes, with their labels. Each word that points to one gets its label as `note`."""
    raised: defaultdict[str, list[_Raised]] = defaultdict(list)
    found: list[tuple[Passage, Word]] = []
    for passage in passages:
        first = passage.lines[0]
        label = note_label(first)
        is_set_as_note = passage.size < 0.97 * body_size or first.words[0].style.script == "super"
        # Only a mark that cannot be a power may be pages away from its note.
        marks = [mark for mark in raised[label] if mark.page == passage.page or not mark.may_be_power]
        if label and is_set_as_note and marks:
            best = min(marks, key=lambda mark: (passage.page - mark.page, mark.may_be_power))
            if not best.may_be_power or passage.size < 0.97 * body_size:
                raised[label].remove(best)
                found.append((passage, best.word))
                _remove_label(first, label)
                continue
        for line in passage.lines:
            for before, word in zip(line.words, line.words[1:], strict=False):
                if word.style.script == "super" or word.text in "*∗†‡":
                    is_short = len(before.text) <= 2 and before.text[-1].isalpha()
                    may_be_power = is_short or before.text[-1].isdigit() or before.text[-1] == ")"
                    raised[word.text].append(_Raised(word, passage.page, may_be_power))

    labels = [word.text.strip("[]") for _, word in found]
    if len(set(labels)) < len(labels):  # The marks start again on each page, or in each chapter.
        labels = [str(number) for number in range(1, len(found) + 1)]
    for (_, word), label in zip(found, labels, strict=True):
        word.note = label
    return {passage: word.note for passage, word in found}


def _remove_label(line: Line, label: str) -> None:
    first = line.words[0]
    first.text = first.text.removeprefix(label).removeprefix(".")
    if not first.text:
        line.words.remove(first)
