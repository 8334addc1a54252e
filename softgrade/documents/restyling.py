"""How the formatting within a sentence is carried over to the sentence's rewrite."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher

from softgrade.documents.runs import Run, merged, text_of
from softgrade.text.words import TOKEN

LONGEST_TERM = 4  # Words. A formatted phrase up to this long is taken for a key term.

Unit = list[Run]  # A token, with a run for each of its characters. All the tokens of a link are one unit.


def fixed_phrases(sentence: Sequence[Run]) -> tuple[str, ...]:
    """The words of each link and piece of code, and of each short phrase that is formatted unlike the rest.

    >>> fixed_phrases([Run("Water moves by "), Run("osmosis", style="bold"), Run(".")])
    ('osmosis',)
    """
    if all(run.style == sentence[0].style and not run.whole for run in sentence):
        return ()
    phrases = []
    if any(run.whole for run in sentence):
        phrases = [text_of(unit) for unit in _units(sentence) if _is_fixed(unit)]
    text, usual = text_of(sentence), _usual_style(sentence)
    words = [token for token in TOKEN.finditer(text) if token[0][0].isalnum()]
    starts, ends = [word.start() for word in words], [word.end() for word in words]
    end = 0
    for run in merged(sentence):
        start, end = end, end + len(run.text)
        first, stop = bisect_right(ends, start), bisect_left(starts, end)
        if run.style != usual and not run.whole and 0 < stop - first <= LONGEST_TERM:
            phrases.append(text[starts[first] : ends[stop - 1]])
    return tuple(" ".join(phrase.split()) for phrase in phrases)


def restyled(sentence: Sequence[Run], output: str) -> list[Run]:
    """`output` as runs, in which the words that it shares with the sentence keep their formatting.

    >>> runs = restyled([Run("An enormous "), Run("cell", style="bold")], "A big cell")
    >>> [(run.text, run.style) for run in runs]
    [('A big ', ()), ('cell', 'bold')]
    """
    usual = _usual_style(sentence)
    if all(run.style == usual and not run.whole for run in sentence):
        return [Run(" ".join(output.split()), usual)]
    units = _units(sentence)
    tokens = _tokens(output, units)
    edits, origins = _aligned(units, [token[0].lower() for token in tokens])
    survivors = set(origins.values())

    runs: list[Run] = []
    for old, old_stop, new, new_stop in edits:
        # New words take the style of those that they replace, or of their neighbours, if that is all one.
        replaced = units[old:old_stop] or units[max(old - 1, 0) : old + 1]
        styles = {usual if run.whole else run.style for unit in replaced for run in unit}
        style = styles.pop() if len(styles) == 1 else usual
        for place in range(new, new_stop):
            token = tokens[place]
            word = _spelt(units[origins[place]], token[0]) if place in origins else [Run(token[0], style)]
            has_space = bool(runs) and (runs[-1].text[-1:].isspace() or word[0].text[:1].isspace())
            if place and token.start() > tokens[place - 1].end() and not has_space:
                runs.append(Run(" ", word[0].style if word[0].style == runs[-1].style else usual))
            runs += word
        # A picture or a note outlives the word that it stood beside. A link goes if its words do.
        gone = [run for number in range(old, old_stop) if number not in survivors for run in units[number]]
        runs += [run for run in gone if run.whole and not run.text]
    return list(merged(_with_line_breaks(runs, sentence)))


def _aligned(units: Sequence[Unit], words: Sequence[str]) -> tuple[list[tuple[int, int, int, int]], dict[int, int]]:
    """Each stretch of units with the stretch of words that takes its place, and the unit that each word came from."""
    opcodes = SequenceMatcher(None, [_key(unit) for unit in units], words, autojunk=False).get_opcodes()
    origins: dict[int, int] = {}
    for kind, old, old_stop, new, new_stop in opcodes:
        if kind == "equal":
            origins.update(zip(range(new, new_stop), range(old, old_stop), strict=True))
    _find_moved_words(units, words, origins)
    return [opcode[1:] for opcode in opcodes], origins


def _usual_style(sentence: Sequence[Run]) -> Hashable:
    letters: Counter[Hashable] = Counter()
    for run in sentence:
        letters[run.style] += 0 if run.whole else len(run.text.strip())
    return letters.most_common(1)[0][0] if letters else ()


def _units(sentence: Sequence[Run]) -> list[Unit]:
    """What has no text, such as a picture, goes with the token before it, or after a space with the next."""
    cells = [cell for run in sentence for cell in ([run] if run.whole else [Run(c, run.style) for c in run.text])]
    cell_at = [number for number, cell in enumerate(cells) for _ in cell.text]
    bounds: list[tuple[int, int]] = []
    for token in TOKEN.finditer(text_of(cells)):
        first, stop = cell_at[token.start()], cell_at[token.end() - 1] + 1
        if bounds and first < bounds[-1][1]:
            first = bounds.pop()[0]
        while stop < len(cells) and not cells[stop].text:
            stop += 1
        bounds.append((first, stop))
    units, position = [], 0
    for first, stop in bounds:
        unseen = [n for n in range(position, first) if not cells[n].text]
        gap = cells[unseen[0] : first] if unseen else []
        units.append([Run(" ", cell.style) if cell.text else cell for cell in gap] + cells[first:stop])
        position = stop
    return units


def _key(unit: Unit) -> str:
    return " ".join(text_of(unit).lower().split())


def _is_fixed(unit: Unit) -> bool:
    return any(run.whole and run.text.strip() for run in unit)


def _tokens(output: str, units: Sequence[Unit]) -> list[re.Match[str]]:
    """The output's tokens, in which the words of a link count as one."""
    patterns = []
    for key in sorted({_key(unit) for unit in units if _is_fixed(unit)}, key=len, reverse=True):
        patterns.append(re.escape(key) + (r"(?![^\W_])" if key[-1].isalnum() else ""))
    return list(re.finditer("|".join([*patterns, TOKEN.pattern]), output, re.IGNORECASE))


def _find_moved_words(units: Sequence[Unit], after: Sequence[str], origins: dict[int, int]) -> None:
    """Adds them to `origins`, which maps the output's tokens to units. A link may take a plain word's place."""
    in_place = set(origins.values())
    for number, unit in enumerate(units):
        key = _key(unit)
        if number in in_place or not (_is_fixed(unit) or key[0].isalnum()):
            continue
        for place in (place for place, token in enumerate(after) if token == key):
            if place not in origins or (_is_fixed(unit) and not _is_fixed(units[origins[place]])):
                origins[place] = number
                break


def _spelt(unit: Unit, word: str) -> list[Run]:
    """The unit with the word's capitals."""
    if _is_fixed(unit) or len(text_of(unit).strip()) != len(word):
        return list(unit)
    letters = iter(word)
    return [run._replace(text=next(letters)) if run.text.strip() else run for run in unit]


def _with_line_breaks(runs: list[Run], sentence: Sequence[Run]) -> list[Run]:
    """Each line break of the sentence takes the place of the space that is most nearly as far through the rewrite."""
    spaces = {}  # For the number of each run that is a space, how far through it is, from 0 to 1.
    position, length = 0, len(text_of(runs))
    for number, run in enumerate(runs):
        if run.text == " " and not run.whole:
            spaces[number] = position / length
        position += len(run.text)
    position, length = 0, len(text_of(sentence))
    for run in sentence:
        if run.is_break and spaces:
            _, nearest = min((abs(share - position / length), number) for number, share in spaces.items())
            runs[nearest] = run
            del spaces[nearest]
        position += len(run.text)
    return runs
