"""What a level line that is drawn among the words means: a fraction, a root, an underline or a blank to fill in."""

import re
from dataclasses import replace

from softgrade.documents.blocks import Style, Text, plain_text
from softgrade.documents.maths import fraction, overlined, root
from softgrade.documents.pdf.geometry import BLANK_STROKE, Area, Page, Word, edges, usual_size, word_at
from softgrade.documents.pdf.lines import LIST_LABEL, fragments, whole_lines

_MATHS = Style(maths=True)
_OVERLINED = re.compile(r"(?:\d*\.)?(\d+)[.,?]?|([A-Z]{2}|[a-z])[.,?]?")
_MOST_RULES = 400  # A page with more is squared paper or a drawing.


def read_formulas(page: Page) -> None:
    """Makes one word of each fraction and root, such as "3/4" or "√(x+1)", and takes its bar from the rules."""
    bars = [rule for rule in page.rules if not rule.height and 2 < rule.width < page.width / 2]
    sides = [rule for rule in page.rules if rule.height > 5]
    for bar in sorted(bars, key=lambda bar: bar.width)[:_MOST_RULES]:  # The innermost come first.
        if any(side.touches(bar, 1) for side in sides):
            continue
        near = [word for word in page.words if abs(word.baseline - bar.top) < 2 * word.size]
        if _read_root(page, bar, near) or _read_fraction(page, bar, near) or _read_overline(bar, near):
            page.rules.remove(bar)


def _read_root(page: Page, bar: Area, near: list[Word]) -> bool:
    signs = [word for word in near if word.text == "√" and abs(word.right - bar.left) < 0.3 * word.size]
    under = _nearest_line([word for word in _along(bar, near) if 0 < word.baseline - bar.top < 1.6 * word.size], bar)
    if not signs or not under:
        return False
    main = max(under, key=lambda word: word.size)
    sign = signs[0]
    in_crook = (word for word in near if word is not sign and sign.left < word.right < sign.right)
    degree = [word for word in in_crook if word.size < 0.75 * main.size and bar.top < word.baseline < main.baseline]
    text = root(_formula(under), "".join(word.text for word in degree))
    _replace(page, [*degree, sign, *under], text, main.baseline, main.size)
    return True


def _read_overline(bar: Area, near: list[Word]) -> bool:
    """The bar over a repeating decimal's last digits, or over the name of a line segment."""
    crossing = [word for word in near if _crosses(word, bar)]
    under = [word for word in crossing if 0.6 < (word.baseline - bar.top) / word.size < 1.05]
    is_underline = any(-0.1 < (bar.top - word.baseline) / word.size < 0.25 for word in crossing)
    if len(under) != 1 or is_underline or not (found := _OVERLINED.fullmatch(under[0].text)):
        return False
    word, (start, end) = under[0], found.span(found.lastindex or 0)
    character_width = word.width / len(word.text)
    right = word.right - character_width * (len(word.text) - end) / 2  # A closing mark is narrow.
    count = min(round(bar.width / character_width), end - start)
    if not count or abs(bar.right - right) > 0.3 * word.size or bar.left < word.left - 0.3 * word.size:
        return False
    word.text = word.text[: end - count] + overlined(word.text[end - count : end]) + word.text[end:]
    return True


def _read_fraction(page: Page, bar: Area, near: list[Word]) -> bool:
    crossing = [word for word in near if _crosses(word, bar)]
    above = _nearest_line([word for word in crossing if 0 < bar.top - word.baseline < 1.1 * word.size], bar)
    below = _nearest_line([word for word in crossing if 0 < word.baseline - bar.top < 1.5 * word.size], bar)
    parts = above + below
    if not above or not below or _along(bar, parts) != parts:
        return False
    size = max(word.size for word in parts)
    for side in (above, below):
        left, _, right, _ = edges(side)
        if abs((left - bar.left) - (bar.right - right)) > 0.35 * size:
            return False
    if bar.width - Area(*edges(parts)).width > size:
        return False
    # An underlined word can have a word just under it too. But that one has neighbours on its own baseline.
    beside = [word for word in near if word not in parts and _distance(word, bar) < 0.6 * size]
    top = max(above, key=lambda word: word.size)
    if any(abs(word.baseline - top.baseline) < 0.5 and word.text.isalpha() for word in beside):
        return False
    level = [word for word in near if word not in parts and 0.1 < (word.baseline - bar.top) / word.size < 0.5]
    neighbour = min(level, key=lambda word: _distance(word, bar), default=None)
    baseline, size = (neighbour.baseline, neighbour.size) if neighbour else (bar.top + 0.25 * size, size)
    whole = _replace(page, parts, fraction(_formula(above), _formula(below)), baseline, size)
    whole.left, whole.right = bar.left, bar.right
    # The whole number of "2 1/2" must not run into the fraction, nor the fraction into the "x" of "1/2 x".
    for word in beside:
        if word.right < bar.right and word.text[-1].isalnum():
            whole.after_space = True
        elif word.left > bar.left and word.text[0].isalnum():
            word.after_space = True
    return True


def _nearest_line(words: list[Word], bar: Area) -> list[Word]:
    nearest = min((abs(word.baseline - bar.top) for word in words), default=0)
    return [word for word in words if abs(word.baseline - bar.top) - nearest < 0.65 * word.size]


def _along(bar: Area, words: list[Word]) -> list[Word]:
    return [word for word in words if bar.left - 1.5 <= word.left and word.right <= bar.right + 1.5]


def _crosses(word: Word, bar: Area) -> bool:
    return word.left < bar.right - 1 and bar.left + 1 < word.right


def _distance(one: Area, other: Area) -> float:
    return max(one.left - other.right, other.left - one.right)


def _formula(words: list[Word]) -> str:
    """A part of a formula, on one line."""
    in_order = [word for line in whole_lines(fragments(words)) for word in line.words]
    text = ""
    for before, word in zip([None, *in_order], in_order, strict=False):
        between_words = before and before.text[-1].isalnum() and word.text[0].isalnum() and word.after_space
        text += (" " if between_words else "") + plain_text([Text(word.text, word.style)])
    return text


def _replace(page: Page, parts: list[Word], text: str, baseline: float, size: float) -> Word:
    first = min(parts, key=lambda word: word.order)
    left, _, right, _ = edges(parts)
    formula = word_at(text, left, right, baseline, size, _MATHS, first.order)
    page.words = [formula if word is first else word for word in page.words if word is first or word not in parts]
    return formula


def read_blanks(page: Page) -> None:
    """Underlines and strikes out words, and adds a row of underscores for each line to write on."""
    size = usual_size(page.words)
    level = [rule for rule in page.rules if not rule.height and rule.width > 0.4 * size]
    alone = []
    for rule in level[:_MOST_RULES]:
        beside = [word for word in page.words if -0.5 < (rule.top - word.baseline) / word.size < 0.45]
        over = [word for word in beside if _crosses(word, rule)]
        if over:
            _decorate(over, rule)
        elif rule.width < 1.2 * size:
            continue
        elif neighbour := _neighbour(beside, rule):
            _add_blank(page, rule, neighbour, neighbour.baseline, neighbour.size)
        else:
            alone.append(rule)
    for rule in alone:
        above = [word for word in page.words if word.baseline < rule.top and _crosses(word, rule)]
        last = max(above, key=lambda word: (round(word.baseline), word.left), default=None)
        if last and _is_to_write_on(rule, alone, last, page):
            _add_blank(page, rule, last, rule.top, size)


def _decorate(words: list[Word], rule: Area) -> None:
    if rule.width > Area(*edges(words)).width + 2 * words[0].size:
        return  # It is a border, such as the one under a heading.
    for word in words:
        if rule.left <= (word.left + word.right) / 2 <= rule.right:
            is_through = word.baseline - rule.top > 0.15 * word.size
            word.style = replace(word.style, strike=True) if is_through else replace(word.style, underline=True)


def _neighbour(beside: list[Word], rule: Area) -> Word | None:
    close = [word for word in beside if _distance(word, rule) < 2 * word.size and rule.top > word.baseline - 2]
    return min(close, key=lambda word: word.left, default=None)


def _is_to_write_on(rule: Area, alone: list[Area], last: Word, page: Page) -> bool:
    """A line under a question or a task is, and so are lines in a row. One that parts sections or rows is not."""
    twins = [other for other in alone if other is not rule and abs(other.left - rule.left) < 2]
    for twin in twins:
        between = Area(rule.left, min(rule.top, twin.top), rule.right, max(rule.top, twin.top))
        if 10 < between.height < 45 and not any(map(between.holds, page.words)):
            return True
    if not last.size < rule.top - last.baseline < 4 * last.size:
        return False
    opening = min((word for word in page.words if abs(word.baseline - last.baseline) < 1), key=lambda word: word.left)
    is_numbered = opening.text[0].isalnum() and LIST_LABEL.fullmatch(opening.text) is not None
    just_below = [word for word in page.words if 0 < word.baseline - rule.top < 1.5 * word.size]
    tops_table = bool(just_below) and not LIST_LABEL.fullmatch(min(just_below, key=lambda word: word.left).text)
    return last.text.endswith("?") or (is_numbered and last.text.endswith((".", ":")) and not tops_table)


def _add_blank(page: Page, rule: Area, neighbour: Word, baseline: float, size: float) -> None:
    strokes = BLANK_STROKE * max(3, min(60, round(rule.width / (0.55 * size))))
    blank = word_at(strokes, rule.left, rule.right, baseline, size, Style(), neighbour.order)
    page.words.insert(page.words.index(neighbour) + (neighbour.left < rule.left or neighbour.top < blank.top), blank)
