"""What a Markdown file holds but doesn't show: comments, hidden elements, and what is folded away."""

import re
from collections.abc import Sequence

from markdown_it.token import Token

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_WHITE = r"(?![^<>]*background)[^<>]*[\s\"';]color(?:: *|=[\"']?)(?:white|#fff(?:fff)?|transparent)\b"
_HIDING_TAG = re.compile(
    r"<(?:(details)(?![^<>]*\sopen\b)|(style|template)"
    r"|(div|p|section|aside|blockquote|table|tr|td|ul|ol|li|h[1-6]|pre|span|a|b|i|u|em|strong|font|small|mark|img)\b"
    r"(?=[^<>]*(?:\shidden[\s=/>]|display: *none|visibility: *hidden|class=[\"']hidden[\"']"
    rf")|{_WHITE}))\b[^<>]*>",
    re.IGNORECASE,
)
_SUMMARY = re.compile(r"\s*<summary[^<>]*>(.*?)</summary>", re.IGNORECASE | re.DOTALL)


class _Filter:
    """Follows HTML in order. A hidden element can open in one block and close several blocks later."""

    def __init__(self) -> None:
        self._tag = ""  # The hidden element that is open.
        self._depth = 0
        self.folded: list[str] = []  # The summaries of <details> elements.

    @property
    def is_hiding(self) -> bool:
        return self._depth > 0

    def end_paragraph(self) -> None:
        """A browser closes what a paragraph leaves open, but for a section that is folded away."""
        if self._tag != "details":
            self._depth = 0

    def shown(self, html: str) -> str:
        """The part of the next piece of HTML that is not hidden."""
        html = _COMMENT.sub("", html)
        kept, position = [], 0
        while position < len(html):
            if self.is_hiding:
                tag = re.compile(rf"<(/?){self._tag}\b[^<>]*>", re.IGNORECASE).search(html, position)
                if not tag:
                    break
                self._depth += -1 if tag[1] else 1
            elif tag := _HIDING_TAG.search(html, position):
                kept.append(html[position : tag.start()])
                self._tag = (tag[1] or tag[2] or tag[3]).lower()
                self._depth = int(self._tag != "img")
                if tag[1]:
                    summary = _SUMMARY.match(html, tag.end())
                    self.folded.append(re.sub(r"<[^<>]*>", "", summary[1]).strip() if summary else "Details")
            else:
                kept.append(html[position:])
                break
            position = tag.end()
        return "".join(kept)


def without_hidden(tokens: Sequence[Token]) -> list[Token]:
    """The tokens that are shown. A hidden inline token stays, marked `meta["hidden"]`, so that it can be written back.

    A token of the type "folded" stands for each <details> element, with its summary as its content.
    """
    blocks = _Filter()
    kept: list[Token] = []
    containers: list[bool] = []  # For each that is open, whether it is shown.
    for token in tokens:
        if token.type == "html_block":
            token.content = blocks.shown(token.content)
            kept += [token] if token.content.strip() else []
        elif token.nesting < 0:
            kept += [token] if containers.pop() else []
        else:
            kept += [] if blocks.is_hiding else [token]
            containers += [not blocks.is_hiding] if token.nesting else []
            _mark_hidden(token.children or [], blocks)
        kept += [Token("folded", "", 0, content=summary, map=token.map) for summary in blocks.folded]
        blocks.folded.clear()
    return kept


def _mark_hidden(children: Sequence[Token], html: _Filter) -> None:
    was_hiding = html.is_hiding
    for child in children:
        is_hidden = not html.shown(child.content) if child.type == "html_inline" else html.is_hiding
        if is_hidden:
            child.meta["hidden"] = True
    if not was_hiding:
        html.end_paragraph()
