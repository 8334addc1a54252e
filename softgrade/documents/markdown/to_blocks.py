"""Markdown's tokens as blocks."""

import base64
import binascii
import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from softgrade.documents.blocks import (
    BULLET,
    Block,
    Box,
    Cell,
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
    Style,
    Table,
    Text,
    plain_text,
    tidied,
)
from softgrade.documents.lines import opens_item
from softgrade.documents.losses import note_loss
from softgrade.documents.tex import from_tex

_TAG = re.compile(r"<(/?)(\w+)")
_BARE_WORDS = re.compile(r"<\w+ [^=/]*\w>")
_STYLES: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("b", "strong"), {"bold": True}),
    **dict.fromkeys(("i", "em", "cite", "var", "dfn"), {"italic": True}),
    **dict.fromkeys(("u", "ins", "mark"), {"underline": True}),
    **dict.fromkeys(("s", "del", "strike"), {"strike": True}),
    **dict.fromkeys(("code", "kbd", "samp", "tt"), {"code": True}),
    **dict.fromkeys(("a", "span", "font", "small", "big", "abbr", "center", "div", "p"), {}),
    "sup": {"script": "super"},
    "sub": {"script": "sub"},
}
_OTHER_TAGS = ("img", "br", "pre", "script", "svg", "picture", "video", "audio", "math", "label", "input", "textarea")
_DATA_ADDRESS = re.compile(r"data:(image/(?:png|jpeg|gif));base64,(.*)", re.DOTALL)
_TASK = re.compile(r"\[([ xX])\]\s+")


def to_blocks(tokens: Sequence[Token]) -> list[Block]:
    """What a reader sees. Notes are numbered in the order of their marks, and come last."""
    reader = _BlockReader(tokens)
    blocks = list(reader.blocks(SyntaxTreeNode(reader.structure).children, depth=0))
    return [*blocks, *sorted(reader.notes, key=lambda note: int(note.label))]


def is_writers_break(children: Sequence[Token], position: int) -> bool:
    """Whether a soft line break is in verse, or before "b)" or a speaker's name. CommonMark joins such lines."""
    if children[position].meta.get("in_verse"):
        return True
    following = children[position + 1 : position + 8]
    return opens_item("".join(token.content for token in following if token.type == "text"))


class InlineReader:
    """Turns the inline tokens of one paragraph into inlines, in order."""

    def __init__(self) -> None:
        self._open: list[tuple[str, Style]] = [("", Style())]  # Each open tag, with the style inside it.

    def read(self, token: Token) -> list[Inline]:
        """What the token shows, in the style that the tokens before it have set."""
        style = self._open[-1][1]
        if token.meta.get("hidden"):
            return []
        if token.type == "html_inline":
            return self._html(token)
        if token.nesting > 0:
            self._enter(token.tag, str(token.attrs.get("href", "")))
        elif token.nesting < 0:
            self._leave(token.tag)
        elif token.type == "image":
            described = "".join(child.content for child in token.children or [])
            return [_picture(described or str(token.attrs.get("alt", "")), str(token.attrs["src"]))]
        elif token.type == "footnote_ref":
            return [NoteMark(str(token.meta["id"] + 1))]
        elif token.type == "code_inline":
            return [Text(token.content, replace(style, code=True))]
        elif token.type.startswith("math"):
            return [Text(from_tex(token.content.strip("`")), replace(style, maths=True))]
        elif token.type == "hardbreak":
            return [LineBreak()]
        elif token.type == "softbreak" or token.content:
            return [Text(token.content.replace("\n", " ") or " ", style)]
        return []

    def is_line_break(self, token: Token) -> bool:
        """Whether a token of HTML is <br>."""
        return token.content.lower().rstrip("/> ") == "<br" and not token.meta.get("hidden")

    def _html(self, token: Token) -> list[Inline]:
        """A tag that closes nothing is text. So is one that we don't know, as in "<your name>" and "a<b and b>c"."""
        tag = _TAG.match(token.content)
        name = tag[2].lower() if tag else ""
        if self.is_line_break(token):
            return [LineBreak()]
        if name == "img":
            return [_picture(_attribute(token.content, "alt"), _attribute(token.content, "src"))]
        if tag and name in _STYLES and not tag[1] and not _BARE_WORDS.fullmatch(token.content):
            self._enter(name, _attribute(token.content, "href"))
            return []
        if tag and name in _STYLES and self._leave(name):
            return []
        return [Text(" ".join(token.content.split()), self._open[-1][1])]

    def _enter(self, tag: str, address: str) -> None:
        style = self._open[-1][1]
        self._open.append((tag, replace(style, link=address or style.link, **_STYLES[tag])))

    def _leave(self, tag: str) -> bool:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth][0] == tag:
                del self._open[depth:]
                return True
        return False


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag, re.IGNORECASE)
    return html.unescape(found[found.lastindex or 0]) if found else ""


def _picture(description: str, address: str) -> Picture:
    if embedded := _DATA_ADDRESS.fullmatch(address):
        try:
            return Picture(description, base64.b64decode(embedded[2]), embedded[1])
        except binascii.Error:
            pass
    return Picture(description, address="" if address.startswith("data:") else address)


def _content(children: Sequence[Token]) -> list[Inline]:
    reader = InlineReader()
    content: list[Inline] = []
    for position, token in enumerate(children):
        is_break = token.type == "softbreak" and is_writers_break(children, position)
        shown: list[Inline] = [LineBreak()] if is_break else reader.read(token)
        follows_hidden = position and children[position - 1].meta.get("hidden")
        if follows_hidden and plain_text(content[-1:]).endswith(" ") and shown and isinstance(shown[0], Text):
            shown[0] = Text(shown[0].text.lstrip(" "), shown[0].style)
        content += shown
    return tidied(content)


class _BlockReader:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.notes: list[Note] = []
        self._labels: dict[str, str] = {}
        self.structure = []  # The tokens without their children, which would make a needlessly large tree.
        for token in tokens:
            for mark in (child for child in token.children or [] if child.type == "footnote_ref"):
                self._labels[mark.meta["label"]] = str(mark.meta["id"] + 1)
            if token.type == "inline":
                token = Token("inline", "", 0, meta={"content": _content(token.children or [])})
            self.structure.append(token)

    def blocks(self, nodes: Sequence[SyntaxTreeNode], depth: int) -> Iterator[Block]:
        """`depth` is the number of lists that the nodes are in."""
        for node in nodes:
            match node.type:
                case "inline":
                    yield from [Paragraph(node.meta["content"])] if node.meta["content"] else []
                case "heading" if node.children:
                    yield Heading(node.children[0].meta["content"], int(node.tag[1]))
                case "bullet_list" | "ordered_list":
                    for label, item in zip(_labels(node), node.children, strict=True):
                        yield from self._item(item, label, depth)
                case "dd":
                    yield from self._item(node, "", depth)
                case "dt" | "admonition_title" if node.children:
                    yield _bold(node.children[0].meta["content"])
                case "blockquote" | "container_box" | "admonition":
                    yield from self._set_apart(node)
                case "table":
                    rows = [row for part in node.children for row in part.children]
                    yield Table([[self._cell(cell) for cell in row.children] for row in rows])
                case "footnote_reference":
                    label = self._labels.setdefault(node.meta["label"], str(len(self._labels) + 1))
                    self.notes.append(Note(list(self.blocks(node.children, 0)), label))
                case _ if node.children:
                    yield from self.blocks(node.children, depth)
                case _ if node.token:
                    yield from _leaf(node.token)

    def _cell(self, cell: SyntaxTreeNode) -> Cell:
        return Cell(list(self.blocks(cell.children, 0)), is_header=cell.type == "th")

    def _item(self, item: SyntaxTreeNode, label: str, depth: int) -> Iterator[Block]:
        blocks = list(self.blocks(item.children, depth + 1))
        if label and not (blocks and isinstance(blocks[0], Paragraph)):
            blocks.insert(0, Paragraph([]))
        for block in blocks:
            if isinstance(block, Paragraph):
                block = _with_checkbox(ListItem(block.content, label, depth))
                label = ""
            yield block

    def _set_apart(self, node: SyntaxTreeNode) -> Iterator[Block]:
        blocks = list(self.blocks(node.children, 0))
        title, is_folded = node.meta.get("title", ""), node.meta.get("is_folded", False)
        if node.type == "container_box":
            opening = re.sub(r"[{}.]", "", node.info).replace("[", " ").strip(" \t:]")  # As in "tip[Look up]".
            kind, _, named = opening.partition(" ")
            title, is_folded = named.strip() or kind.capitalize(), kind.lower() in ("details", "spoiler")
        elif node.type == "admonition":
            title, is_folded = "", node.markup == "???"
        if is_folded:
            _warn_of_folded(title or node.content, node.map)
        elif title:
            yield Box([_bold([Text(title)]), *blocks])
        elif blocks:
            yield Quote(blocks) if node.type == "blockquote" else Box(blocks)


def _labels(items: SyntaxTreeNode) -> list[str]:
    """Numbers that rise are the writer's own, even with gaps. Others, as in "1. 1. 1.", count on from the first."""
    if items.type == "bullet_list":
        return [BULLET] * len(items.children)
    numbers = [int(item.info) for item in items.children]
    if any(one >= other for one, other in pairwise(numbers)):
        numbers = list(range(numbers[0], numbers[0] + len(numbers)))
    return [f"{number}{item.markup}" for number, item in zip(numbers, items.children, strict=True)]


def _leaf(token: Token) -> Iterator[Block]:
    if token.type == "math_block" or (token.type == "fence" and token.info.strip() == "math"):
        yield Paragraph([Text(from_tex(token.content), Style(maths=True))])
    elif token.type in ("fence", "code_block"):
        yield Code(token.content.rstrip("\n"))
    elif token.type == "hr":  # Underscores make a line to write on.
        yield Paragraph([Text(token.markup)]) if token.markup.startswith("_") else Rule()
    elif token.type == "folded":
        _warn_of_folded(token.content, token.map)
    elif token.type == "html_block":
        yield from _html_blocks(token.content)


def _html_blocks(source: str) -> list[Block]:
    """A line such as <your name> is text, although a browser would take it for a tag."""
    from softgrade.documents.web_page import fragment_blocks

    tag = _TAG.match(source.lstrip())
    if tag and tag[2].lower() not in {*block_names, *_STYLES, *_OTHER_TAGS}:
        return [Paragraph([Text(" ".join(source.split()))])]
    return fragment_blocks(source)


def _warn_of_folded(title: str, lines: Sequence[int] | None) -> None:
    note_loss("a section that is folded away was left out", f'line {lines[0] + 1 if lines else 1} ("{title}")')


def _bold(content: Sequence[Inline]) -> Paragraph:
    return Paragraph([Text(i.text, replace(i.style, bold=True)) if isinstance(i, Text) else i for i in content])


def _with_checkbox(item: ListItem) -> ListItem:
    first = item.content[0] if item.content and item.label else None
    if not isinstance(first, Text) or not (task := _TASK.match(first.text)):
        return item
    box = "☐" if task[1] == " " else "☒"
    label = box if item.label == BULLET else f"{item.label} {box}"
    return ListItem([Text(first.text[task.end() :], first.style), *item.content[1:]], label, item.depth)
