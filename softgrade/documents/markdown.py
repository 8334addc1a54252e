"""Markdown as a document. Only the paragraphs that change are written anew."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from softgrade.documents.markdown_text import inline_markdown
from softgrade.documents.paragraphs import Paragraph, segments_of
from softgrade.documents.runs import Run
from softgrade.text.files import decode_text

Rule = Callable[[StateInline, bool], bool]

FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*$", re.DOTALL | re.MULTILINE)
_DISPLAYED_MATHS = re.compile(r"^\$\$.*?\$\$[ \t]*$", re.DOTALL | re.MULTILINE)
_MATHS_OR_NOTE = re.compile(r"\$(?=\S)[^$\n]*[^$\s\\]\$(?!\d)|\$[^$\s]\$|\[\^[^\]\s]+\](?::\s)?")
_HARD_BREAK = re.compile(r"(?: {2,}|\\)$")


def _maths_or_note(state: StateInline, silent: bool) -> bool:
    """Common extensions, which CommonMark would read as text."""
    match = _MATHS_OR_NOTE.match(state.src, state.pos, state.posMax)
    if match and not silent:
        state.push("code_inline" if match[0][0] == "$" else "note", "", 0).content = match[0]
    state.pos = match.end() if match else state.pos
    return bool(match)


def _as_one_token(rule: Rule) -> Rule:
    """The parser keeps no positions within a line, so the rule's tokens become one that holds their source."""

    def apply(state: StateInline, silent: bool) -> bool:
        start, first = state.pos, len(state.tokens) + bool(state.pending)
        matched = rule(state, silent)
        if matched and not silent and (tokens := state.tokens[first:]):
            tokens[0].meta = {"source": state.src[start : state.pos], "tokens": len(tokens)}
        return matched

    return apply


@cache
def _parser() -> MarkdownIt:
    # Joining text tokens would upset the counts above.
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable(["text_join", "fragments_join"])
    for name in ("escape", "backticks", "link", "image", "autolink", "html_inline", "entity"):
        parser.inline.ruler.at(name, _as_one_token(getattr(rules_inline, name.replace("backticks", "backtick"))))
    parser.inline.ruler.before("link", "maths_or_note", _as_one_token(_maths_or_note))
    return parser


def _runs(tokens: Sequence[Token]) -> Iterator[Run]:
    style: tuple[str, ...] = ()
    position = 0
    while position < len(tokens):
        token = tokens[position]
        covered = tokens[position : position + token.meta.get("tokens", 1)]
        position += len(covered)
        if token.meta:
            seen = "".join(t.content for t in covered if t.type in ("text", "text_special", "code_inline"))
            is_code = token.type == "code_inline" or token.markup == "autolink"
            yield Run(seen.strip() or seen, style, token.meta["source"], is_code)
        elif token.nesting:
            style = (*style, token.markup) if token.nesting > 0 else style[:-1]
        else:
            yield Run(token.content, style)


class _Place(NamedTuple):
    start: int
    end: int
    paragraph: Paragraph
    in_table: bool


class Markdown:
    format = "md"

    def __init__(self, text: str) -> None:
        self._text = text
        self._places = list(_places(text))
        self.segments = segments_of([place.paragraph for place in self._places])

    def render(self, outputs: Sequence[str]) -> str:
        pieces, position, remaining = [], 0, iter(outputs)
        for start, end, paragraph, in_table in self._places:
            if runs := paragraph.rewritten(remaining):
                written = inline_markdown(runs)
                pieces += [self._text[position:start], written.replace("|", r"\|") if in_table else written]
                position = end
        return "".join([*pieces, self._text[position:]])

    markdown = render


def _places(text: str) -> Iterator[_Place]:
    for hidden in (FRONT_MATTER, _DISPLAYED_MATHS):
        text = hidden.sub(lambda match: re.sub(".", " ", match[0]), text)
    references: dict[str, object] = {}
    tokens = _parser().parse(text, references)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    is_alone = sum(token.type == "inline" for token in tokens) == 1
    position = number = quotations = 0
    for opening, token in zip(tokens, tokens[1:], strict=False):
        quotations += opening.nesting * (opening.tag == "blockquote")
        if token.type != "inline" or not token.map or not token.content:
            continue
        in_table = opening.tag in ("th", "td")
        kind = "quotation" if quotations else "alone" if is_alone else "body"
        kind = "heading" if opening.type in ("heading_open", "th_open") else kind
        lines, held = token.content.split("\n"), list[tuple[int, str]]()
        for row, line in enumerate(lines, token.map[0]):
            is_last = bool(_HARD_BREAK.search(line)) or row == token.map[0] + len(lines) - 1
            line = _HARD_BREAK.sub("", line).strip()
            written, first = line.replace("|", r"\|") if in_table else line, max(position, line_starts[row])
            # A cell is the first match after the one before it, and a line is what follows its list marker.
            start = (text.index if in_table else text.rindex)(written, first, line_starts[row + 1])
            position = start + len(written)
            held.append((start, line))
            if is_last:
                (inline,) = _parser().parseInline(" ".join(line for _, line in held), references)
                paragraph = Paragraph(_runs(inline.children or []), number, kind=kind)
                yield _Place(held[0][0], position, paragraph, in_table)
                number, held = number + 1, []


def read(data: bytes, name: str, encoding: str | None) -> Markdown:
    return Markdown(decode_text(data, name, encoding))
