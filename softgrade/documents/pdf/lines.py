"""Words into lines, with their superscripts and subscripts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from softgrade.documents.blocks import BULLET
from softgrade.documents.pdf.geometry import Area, Line, Word, edges, usual_size, word_at
from softgrade.text.syllables import in_dictionary

BULLETS = BULLET + "◦▪▫■●○‣⁃∙·➢➤►▶❖◆"
_NUMBER = r"(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})"
LIST_LABEL = re.compile(rf"[{BULLETS}☐□❑☑☒✓✔*∗–-]|{_NUMBER}[.)]|\({_NUMBER}\)")
_SENTENCE_END = re.compile(r"[.!?:…][\"'”’)\]]*$")


def line_of(words: Sequence[Word]) -> Line:
    """The line that the words make, in the order given."""
    size = usual_size(words)
    baselines = sorted(word.baseline for word in words if word.size == size)
    text = words[0].text
    for before, word in pairwise(words):
        text += " " + word.text if is_spaced(before, word) else word.text
    order = min(word.order for word in words)
    return Line(*edges(words), list(words), baselines[len(baselines) // 2], size, order, text)


def is_spaced(before: Word, word: Word) -> bool:
    """Whether there is a space between two neighbours."""
    if word.after_space:
        return True
    gap = (word.left - before.right) / max(before.size, word.size)
    # The hook of an "f" hangs over the space after it.
    return gap > (0.03 if before.text[-1] == "f" and before.style == word.style else 0.15)


def fragments(words: Iterable[Word]) -> list[Line]:
    """Words that follow each other closely. A fragment is a line or part of one, and never crosses a gutter."""
    groups: list[list[Word]] = []
    for word in words:
        last = groups[-1][-1] if groups else None
        size = max(last.size, word.size) if last else 0
        if last and abs(word.baseline - last.baseline) < 0.65 * size and -size < word.left - last.right < 0.75 * size:
            groups[-1].append(word)
        else:
            groups.append([word])
    return [line_of(group) for group in groups]


def whole_lines(parts: Iterable[Line]) -> list[Line]:
    """The fragments of one column as lines, from top to bottom."""
    groups: list[list[Line]] = []
    for part in sorted(parts, key=lambda part: part.baseline):
        main = max(groups[-1], key=lambda other: other.size) if groups else None
        if main and part.baseline - main.baseline < 0.5 * max(main.size, part.size):
            groups[-1].append(part)
        else:
            groups.append([part])
    lines = [group[0] if len(group) == 1 else _merged(group) for group in groups]
    for line in lines:
        _mark_scripts(line)
    return lines


def _merged(parts: list[Line]) -> Line:
    words: list[Word] = []
    for word in sorted((word for part in parts for word in part.words), key=lambda word: word.left):
        # Shadows and imitation bold print a word twice.
        if not (words and words[-1].text == word.text and word.left - words[-1].left < 0.3 * word.width):
            words.append(word)
    return line_of(words)


def _mark_scripts(line: Line) -> None:
    """Parts of a line that stand far apart, as in a row of sums, need not be quite level with each other."""
    parts = [[line.words[0]]]
    for before, word in pairwise(line.words):
        if word.left - before.right > line.size and word.size >= line.size:
            parts.append([])
        parts[-1].append(word)
    for part in parts:
        _mark_scripts_in(line if len(parts) == 1 else line_of(part))


def _mark_scripts_in(line: Line) -> None:
    # In "x¹⁰⁰" most characters are raised, so the line's own size is no guide.
    largest = max(line.words, key=lambda word: word.size if word.text[0].isalnum() else 0)
    size, baseline = (largest.size, largest.baseline) if len(line.words) < 4 else (line.size, line.baseline)
    for word in line.words:
        if word.baseline == baseline:
            continue
        rise = (baseline - word.baseline) / size
        is_small = word.size < 0.9 * size
        if word.text in "◦∘" and is_small and rise > 0.15:  # LaTeX's sign for degrees.
            word.text = "°"
        elif word.style.maths or word.text in BULLETS or word.text.startswith("_") or len(word.text) > 12:
            continue
        elif (is_small and rise > 0.15) or (rise > 0.28 and word.text.isalnum()):
            word.style = replace(word.style, script="super")
        elif (is_small and rise < -0.06) or (rise < -0.18 and word.text.isdigit()):
            word.style = replace(word.style, script="sub")


def justified_edge(lines: Sequence[Area]) -> float | None:
    """Where the lines end together, if they are justified. A few may stick out past it."""
    ends = Counter(round(line.right) for line in lines if line.width > 100)
    end = max(ends, key=lambda end: (ends[end] + ends[end - 1], end), default=0)
    flush = ends[end] + ends[end - 1]
    beyond = [other for other in ends.elements() if other > end + 1]
    is_justified = (
        flush >= max(4, ends.total() / 4) and len(beyond) <= flush / 3 and max(beyond, default=end) < end + 40
    )
    return end if is_justified else None


def is_full(line: Line, following: Line, right: float) -> bool:
    """Whether the next line's first word would not have fitted on this one."""
    end = following.words[0].right
    for before, word in pairwise(following.words):
        if is_spaced(before, word):
            break
        end = word.right
    return line.right + 0.6 * line.size + (end - following.left) > right


def wrapping_edge(lines: Sequence[Line]) -> float | None:
    """Where the lines of a column wrap, if enough of them break off in the middle of a phrase to show it."""
    joints = [(line, next_) for line, next_ in pairwise(lines) if line.text[-1].isalpha() and next_.text[0].islower()]
    if len(joints) < 5:
        return None
    edge = max(line.right for line, _ in joints)
    return edge if sum(is_full(line, following, edge) for line, following in joints) >= 0.9 * len(joints) else None


def ends_sentence(line: Line) -> bool:
    """Whether the line ends as a sentence does. A note's mark may follow."""
    last = next((word.text for word in reversed(line.words) if word.style.script != "super"), "")
    return bool(_SENTENCE_END.search(last) or _SENTENCE_END.search(line.text))


def list_label(line: Line) -> str:
    """The bullet or number that the line starts with, or ""."""
    first = line.words[0]
    if len(line.words) < 2 or first.style.script:
        return ""
    is_set_apart = line.words[1].left - first.right > 0.6 * line.size
    if first.text == "o" and first.style.code and is_set_apart:  # Word's second bullet.
        return first.text
    if first.text in "-–*∗" and line.words[1].text[0].isdigit():  # As in "- 5", which may be a sum.
        return ""
    is_word = is_spaced(first, line.words[1]) or first.text in BULLETS
    return first.text if is_word and LIST_LABEL.fullmatch(first.text) else ""


def close_spaced_letters(words: list[Word]) -> None:
    """Closes up the "S P A C E D" letters of a heading, if they spell a word."""
    for (_, is_short), group in groupby(words, key=lambda word: (round(word.baseline), len(word.text) <= 2)):
        letters = list(group)
        if not is_short or len(letters) < 4:
            continue
        gaps = sorted(following.left - letter.right for letter, following in pairwise(letters))
        widest = gaps[len(gaps) // 2] + 0.12 * letters[0].size
        joints = [(one, other) for one, other in pairwise(letters) if other.left - one.right <= widest]
        joined = {other for _, other in joints}
        spelling = "".join(letter.text if letter in joined else " " + letter.text for letter in letters)
        is_english = any(map(in_dictionary, re.findall(r"[a-zA-Z]{3,}", spelling)))
        if is_english and widest < 0.7 * letters[0].size and not any(letter.after_space for letter in joined):
            for one, other in joints:
                one.right = other.left


def shrink_drop_capitals(words: list[Word]) -> None:
    """Puts a large first letter, which stands beside several lines, back in its word."""
    for index, (capital, rest) in enumerate(pairwise(words.copy())):
        if capital.size < 1.8 * rest.size or not re.fullmatch(r"[“\"‘]?[A-Z]", capital.text):
            continue
        if abs(rest.left - capital.right) < 1.5 * rest.size and capital.top < rest.baseline < capital.baseline - 2:
            letters = rest.text.rstrip(".,;:!?")
            is_word = capital.text[-1] in "AI" and not in_dictionary(capital.text[-1] + letters)
            right = rest.left - (0.3 * rest.size if is_word else 0)
            words[index] = word_at(capital.text, capital.left, right, rest.baseline, rest.size, rest.style, rest.order)
            rest.after_space = is_word
