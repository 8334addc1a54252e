"""Markdown, as GitHub reads it."""

import base64
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

from softgrade.documents.blocks import (
    BULLET,
    Block,
    Box,
    Code,
    Heading,
    Inline,
    LineBreak,
    ListItem,
    Note,
    NoteMark,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Table,
    Text,
    opening_words,
    plain_text,
    tidied,
)
from softgrade.documents.losses import note_loss
from softgrade.documents.markdown.inline_text import escaped, escaped_opening, inline_markdown
from softgrade.documents.runs import Run
from softgrade.export.grids import grid_of
from softgrade.export.handouts import is_safe_address
from softgrade.export.options import Options
from softgrade.export.versions import versions_text
from softgrade.leveling.draft import Draft

_NUMBER = re.compile(r"([1-9]\d{0,8}|0)([.)])")
_BOXES = {"☐": "- [ ]", "☒": "- [x]"}


def write(draft: Draft, grades: Sequence[int], options: Options) -> bytes:
    """The versions as Markdown."""
    return versions_text(draft, grades, options, "md", markdown_document).encode()


def markdown_document(blocks: Sequence[Block]) -> str:
    r"""Blocks as Markdown. A label that Markdown would number otherwise is written as text.

    >>> markdown_document([ListItem([Text("Fog")], "7."), ListItem([Text("Hail")], "9.")])
    '7. Fog\n\n9\\. Hail\n'
    """
    return "\n\n".join(_texts(blocks)) + "\n"


def _texts(blocks: Sequence[Block]) -> Iterator[str]:
    for is_list, group in groupby(blocks, lambda block: isinstance(block, ListItem)):
        if is_list:
            yield from _items([block for block in group if isinstance(block, ListItem)])
        else:
            yield from filter(None, map(_text, group))


def _text(block: Block) -> str:
    match block:
        case Heading(content, level):
            return f"{'#' * level} " + re.sub(r"#$", r"\\#", _inline(content, "<br>"))
        case Paragraph(content):
            return _paragraph(content)
        case Code(text):
            fence = _longer_ticks(text, 3)
            return f"{fence}\n{text}\n{fence}"
        case Rule():
            return "---"
        case Quote(inner) | Box(inner):
            return "\n".join(f"> {line}".rstrip(" ") for line in "\n\n".join(_texts(inner)).split("\n"))
        case Note(inner, label):
            return f"[^{label}]: " + "\n\n".join(_texts(inner)).replace("\n", "\n    ")
        case Table(rows) if any(rows):
            grid = grid_of(block, lambda content: re.sub(r"(?<!\\)\|", r"\\|", _inline(content, "<br>")))
            grid.insert(1, ["---"] * len(grid[0]))
            return "\n".join(f"| {' | '.join(row)} |" for row in grid)
    return ""


def _items(items: Sequence[ListItem]) -> Iterator[str]:
    opened: list[tuple[int, str]] = []  # The depth and the marker of each item that the next could be inside.
    for item in items:
        before = ""  # The marker of the item before this one in its list.
        while opened and opened[-1][0] >= item.depth + (not item.label):
            before = opened.pop()[1]
        margin = "".join(_indent(marker) for _, marker in opened)
        if marker := _marker(item.label, before):
            opened.append((item.depth, marker))
            text = f"{marker} " + _paragraph(item.content).replace("\n", "\n" + _indent(marker))
        else:
            text = _paragraph([Text(f"{item.label} "), *item.content])
        yield "\n".join(margin + line for line in text.split("\n"))


def _indent(marker: str) -> str:
    """What puts a line inside an item. A tick box counts as the item's text."""
    return " " * (len(marker.split()[0]) + 1)


def _marker(label: str, before: str) -> str:
    """Empty if Markdown has no marker that shows as the label. It counts on from a list's first number."""
    if label == BULLET:
        return "-"
    number, last = _NUMBER.fullmatch(label), _NUMBER.fullmatch(before)
    if number and (not last or last[2] != number[2] or int(last[1]) + 1 == int(number[1])):
        return label
    return _BOXES.get(label, "")


def _paragraph(content: Sequence[Inline]) -> str:
    return "\n".join(escaped_opening(line.lstrip(" \t")) for line in _inline(content, "\\\n").split("\n"))


def _inline(content: Sequence[Inline], line_break: str) -> str:
    runs: list[Run] = []
    for address, group in groupby(
        tidied(content), lambda inline: inline.style.link if isinstance(inline, Text) else ""
    ):
        linked = [_run(inline, line_break) for inline in group]
        if is_safe_address(address):
            linked = [Run(f"[{inline_markdown(linked)}]({_address(address)})")]
            if runs and runs[-1].text.endswith("!"):  # Which would make the link a picture.
                runs[-1] = runs[-1]._replace(text=runs[-1].text[:-1] + "\\!")
        runs += linked
    return inline_markdown(runs)


def _run(inline: Inline, line_break: str) -> Run:
    match inline:
        case LineBreak():
            return Run("\n", whole=line_break)
        case NoteMark(label):
            return Run(f"[^{label}]")
        case Picture(description, data, media_type) if data:
            return Run(f"![{escaped(description)}](data:{media_type};base64,{base64.b64encode(data).decode()})")
        case Picture(description, address=address) if address:
            return Run(f"![{escaped(description)}]({_address(address)})")
        case Picture():
            note_loss("a picture is given only by its description", opening_words(Paragraph([inline])))
            return Run(escaped(plain_text([inline])))
        case Text(text, style):
            written = escaped(plain_text([inline]))
            if style.code and text.strip():
                ticks, padding = _longer_ticks(text, 1), " " if "`" in text else ""
                written = ticks + padding + text + padding + ticks
            if style.underline and not style.link and text.strip():
                written = f"<u>{written}</u>"
            marks = {"**": style.bold, "*": style.italic, "~~": style.strike}
            return Run(written, tuple(mark for mark, is_on in marks.items() if is_on))


def _address(address: str) -> str:
    return quote(address, ":/?&=#%@+,;~")


def _longer_ticks(text: str, least: int) -> str:
    """More backticks in a row than the text has."""
    return "`" * max([least, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
