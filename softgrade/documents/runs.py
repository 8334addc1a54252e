"""Formatting within a sentence, and how it is carried over to the sentence's rewrite."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, dropwhile, groupby
from typing import Any, NamedTuple

from softgrade.text.words import TOKEN

_LONGEST_TERM = 4  # Words. A formatted phrase up to this long is taken for a key term.


class Run(NamedTuple):
    text: str  # What a reader sees of it. A picture or a footnote's mark has none.
    style: Hashable = ()
    whole: Any = None  # The format's own object for what can't be split, such as a link or a picture.
    is_code: bool = False


def cells(runs: Iterable[Run]) -> list[Run]:
    """A run for each character, and for each thing that can't be split."""
    return [cell for run in runs for cell in ([run] if run.whole else (Run(c, run.style) for c in run.text))]


def merged(runs: Iterable[Run]) -> Iterator[Run]:
    for (is_whole, style), group in groupby(runs, lambda run: (bool(run.whole), run.style)):
        alike = list(group)
        yield from alike if is_whole else [Run(_text(alike), style)]


def _text(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def _usual_style(sentence: Iterable[Run]) -> Hashable:
    counts = Counter(cell.style for cell in sentence if cell.text.strip())
    return counts.most_common(1)[0][0] if counts else ()


def _units(sentence: Sequence[Run]) -> list[list[Run]]:
    """The cells of each token. A link's tokens are one unit, and what has no text goes with a neighbour."""
    owners = [number for number, cell in enumerate(sentence) for _ in cell.text]
    bounds: list[list[int]] = []
    for token in TOKEN.finditer(_text(sentence)):
        first, last = owners[token.start()], owners[token.end() - 1] + 1
        if bounds and first < bounds[-1][1]:
            first = bounds.pop()[0]
        while last < len(sentence) and not sentence[last].text:
            last += 1
        bounds.append([first, last])
    ends = [0, *(last for _, last in bounds)]
    return [
        [*dropwhile(lambda cell: cell.text, sentence[before:first]), *sentence[first:last]]
        for before, (first, last) in zip(ends, bounds, strict=False)
    ]


def _has_whole_text(unit: Sequence[Run]) -> bool:
    return any(cell.whole and cell.text.strip() for cell in unit)


def fixed_phrases(sentence: Sequence[Run]) -> tuple[str, ...]:
    """The words of each link and piece of code, and of each short phrase that is formatted unlike the rest."""
    if all(cell.style == sentence[0].style and not cell.whole for cell in sentence):
        return ()
    text, usual = _text(sentence), _usual_style(sentence)
    phrases = [_text(unit) for unit in _units(sentence) if _has_whole_text(unit)]
    runs, tokens = list(merged(sentence)), list(TOKEN.finditer(text))
    for run, end in zip(runs, accumulate(len(run.text) for run in runs), strict=True):
        touched = [t for t in tokens if t.end() > end - len(run.text) and t.start() < end and t[0][0].isalnum()]
        if run.style != usual and not run.whole and 0 < len(touched) <= _LONGEST_TERM:
            phrases.append(text[touched[0].start() : touched[-1].end()])
    return tuple(" ".join(phrase.split()) for phrase in phrases)


def restyled(sentence: Sequence[Run], output: str) -> list[Run]:
    """`output`, in which the words that it shares with the sentence keep their formatting."""
    units, usual = _units(sentence), _usual_style(sentence)
    before = [" ".join(_text(unit).lower().split()) for unit in units]
    wholes = sorted((key for key, unit in zip(before, units, strict=True) if _has_whole_text(unit)), key=len)
    patterns = [re.escape(key) + r"(?![^\W_])" * key[-1].isalnum() for key in reversed(wholes)]
    tokens = list(re.finditer("|".join([*patterns, TOKEN.pattern]), output, re.IGNORECASE))
    after = [token[0].lower() for token in tokens]

    edits = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    sources = {j + n: i + n for kind, i, stop, j, _ in edits if kind == "equal" for n in range(stop - i)}
    unused = [i for i in range(len(units)) if i not in sources.values()]
    for i in [i for i in unused if _has_whole_text(units[i]) or before[i][0].isalnum()]:  # Those that have moved.
        alike = (j for j, key in enumerate(after) if key == before[i])
        free = (j for j in alike if j not in sources or _has_whole_text(units[i]) > _has_whole_text(units[sources[j]]))
        if (j := next(free, None)) is not None:
            sources[j] = i

    runs: list[Run] = []
    for _, i, stop, first, last in edits:
        replaced = units[i:stop] or units[max(i - 1, 0) : i + 1]
        styles = {cell.style for unit in replaced for cell in unit}
        style = styles.pop() if len(styles) == 1 else usual
        for j in range(first, last):
            word = _spelt(units[sources[j]], tokens[j][0]) if j in sources else [Run(tokens[j][0], style)]
            if j and tokens[j].start() > tokens[j - 1].end():
                runs.append(Run(" ", word[0].style if word[0].style == runs[-1].style else usual))
            runs += word
        # A picture or a note outlives the word that it stood beside.
        runs += [cell for n in range(i, stop) if n not in sources.values() for cell in units[n] if cell.whole]
    return runs


def _spelt(unit: Sequence[Run], word: str) -> list[Run]:
    """With the word's capitals."""
    if _has_whole_text(unit) or len(_text(unit)) != len(word):
        return list(unit)
    letters = iter(word)
    return [cell._replace(text=next(letters)) if cell.text else cell for cell in unit]
