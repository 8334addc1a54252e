"""Writing the text within a Markdown paragraph."""

import re
import unicodedata
from collections.abc import Iterable
from typing import cast

from softgrade.documents.runs import Run, merged

_SPECIAL = re.compile(r"[\\`*\[\]<>|~]|\^(?=[\w+−-]{1,12}\^)|&(?=#?\w+;)|_|\$(?=\S)(?![\d.,]+(?:[\s.,;!?)]|$))")
_OPENS_BLOCK = re.compile(r"^(\s*)([-+#=:>]|!!!|\?\?\?)")
_OPENS_LIST = re.compile(r"^(\s*\d+)([.)])(?=\s|$)")
_TAGS = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "del"}


def escaped(text: str) -> str:
    r"""Text that stays text within a line.

    >>> print(escaped("A <b> costs 2 * $5"))
    A \<b\> costs 2 \* $5
    """
    return _SPECIAL.sub(r"\\\g<0>", text)


def escaped_opening(line: str) -> str:
    r"""A line whose start won't be taken for that of a heading, a list or another block.

    >>> print(escaped_opening("1990. It rained."))
    1990\. It rained.
    """
    return _OPENS_LIST.sub(r"\1\\\2", _OPENS_BLOCK.sub(r"\1\\\2", line))


def inline_markdown(runs: Iterable[Run]) -> str:
    """Runs as Markdown. A style is the marks around a run, from the outermost in. Texts are Markdown already.

    >>> inline_markdown([Run("Note: ", ("**",)), Run("wash")]), inline_markdown([Run("Note:", ("**",)), Run("wash")])
    ('**Note:** wash', '<strong>Note:</strong>wash')
    """
    pieces: list[str] = []
    marks: set[int] = set()  # The pieces that are marks of emphasis.
    opened: list[int] = []
    pairs: list[tuple[int, int]] = []
    space = ""  # Held back, since emphasis can't begin or end with it.

    def close_down_to(depth: int) -> None:
        while len(opened) > depth:
            marks.add(len(pieces))
            pairs.append((opened[-1], len(pieces)))
            pieces.append(pieces[opened.pop()])

    for run in merged(runs):
        text, style = run.whole or run.text, cast(tuple[str, ...], run.style)
        if not text.strip() or run.is_break:
            space += text
            continue
        shared = 0
        while shared < min(len(opened), len(style)) and pieces[opened[shared]] == style[shared]:
            shared += 1
        close_down_to(shared)
        if gap := space + text[: len(text) - len(text.lstrip())]:
            pieces.append(gap)
        for mark in style[shared:]:
            marks.add(len(pieces))
            opened.append(len(pieces))
            pieces.append(mark)
        pieces.append(text.strip())
        space = text[len(text.rstrip()) :]
    close_down_to(0)

    closers = {closer for _, closer in pairs}
    for opener, closer in pairs:
        stands_apart = _stands_apart(pieces, marks, opener, -1) and _stands_apart(pieces, marks, closer, 1)
        if opener - 1 in closers or not stands_apart:
            tag = _TAGS[pieces[opener]]
            pieces[opener], pieces[closer] = f"<{tag}>", f"</{tag}>"
    return "".join([*pieces, space])


def _stands_apart(pieces: list[str], marks: set[int], mark: int, outward: int) -> bool:
    """Whether a space or punctuation lies outside the mark. Within a word, Markdown may not take it for emphasis."""
    place = mark + outward
    while place in marks:
        place += outward
    if not 0 <= place < len(pieces):
        return True
    outside = pieces[place][0] if outward > 0 else pieces[place][-1]
    return outside.isspace() or (unicodedata.category(outside)[0] == "P" and outside not in "*_")
