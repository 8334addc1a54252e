"""The numbers beside every fifth line of a passage or a poem, as reading tests print them."""

from itertools import pairwise

from softgrade.documents.pdf.geometry import Page, Word

_STEP = 5


def remove_line_numbers(page: Page) -> bool:
    """Takes them off the page, since they would stand in the middle of sentences. The result is whether it had any."""
    fives = [
        word for word in page.words if word.text.isdecimal() and len(word.text) < 4 and int(word.text) % _STEP == 0
    ]
    beside = sorted((word for word in fives[:100] if _stands_apart(word, page)), key=lambda word: word.baseline)
    numbers = {word for pair in pairwise(beside) if _count_lines(*pair, page) for word in pair}
    if numbers:
        page.words = [word for word in page.words if word not in numbers]
    return bool(numbers)


def _stands_apart(number: Word, page: Page) -> bool:
    """Whether it is at one end of a line of words, with a gap between them."""
    level = [word for word in page.words if word is not number and abs(word.baseline - number.baseline) < 3]
    gap = 0.7 * number.size
    is_first = all(word.left > number.right + gap for word in level)
    is_last = all(word.right < number.left - gap for word in level)
    return bool(level) and (is_first or is_last)


def _count_lines(one: Word, other: Word, page: Page) -> bool:
    """Whether the two are five apart in value and in lines, with nothing else between them in their margin."""
    if int(other.text) - int(one.text) != _STEP or not (one.left < other.right and other.left < one.right):
        return False
    between = [word for word in page.words if one.baseline + 3 < word.baseline < other.baseline - 3]
    if any(word.left < other.right and other.left < word.right for word in between):
        return False
    return len({round(word.baseline) for word in between if word.size >= one.size}) == _STEP - 1
