"""What Obsidian adds to Markdown: comments, links to other notes, embedded files and highlighting."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

INLINE_RULES = ("comment", "wiki_link", "highlight")

_COMMENT = re.compile(r"(?<!\d)%%.*?%%|(?<= )\^(?=\d*[a-z])[a-z\d]{6}$", re.DOTALL)  # The second is a block's id.
_WIKI_LINK = re.compile(r"(!?)\[\[((?![\d, ]+\])[^\[\]|\n]{1,300})(?:\|([^\[\]\n]{1,300}))?\]\](?!\()")
_HIGHLIGHT = re.compile(r"(?<![\w=])==(?=\w)([^=\n*_`\[<$\\]{1,500})(?<=\S)==(?![\w=])")


def obsidian_plugin(parser: MarkdownIt) -> None:
    """Adds the rules to a parser."""
    parser.block.ruler.before("table", "comment", _comment_block, {"alt": ["paragraph"]})
    for name, rule in zip(INLINE_RULES, (_comment, _wiki_link, _highlight), strict=True):
        parser.inline.ruler.before("link", name, rule)


def _comment_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A comment that opens a line and closes at the end of one. It may hold blank lines."""
    start = state.bMarks[line] + state.tShift[line]
    closing = state.src.find("%%", start + 2) if state.src.startswith("%%", start) else -1
    if closing < 0:
        return False
    last = line + state.src.count("\n", start, closing)
    if last >= end or state.src[closing + 2 : state.eMarks[last]].strip():
        return False
    if not silent:
        state.line = last + 1
    return True


def _comment(state: StateInline, silent: bool) -> bool:
    if match := _COMMENT.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("comment", "", 0).meta["hidden"] = True
        state.pos = match.end()
    return bool(match)


def _wiki_link(state: StateInline, silent: bool) -> bool:
    """[[Note]] and [[Note|words]] show their words. ![[File]] is given as a picture that is elsewhere."""
    if match := _WIKI_LINK.match(state.src, state.pos, state.posMax):
        is_embedded, target, words = match.groups()
        if not silent and is_embedded:
            state.push("image", "img", 0).attrs = {"src": target, "alt": target}
        elif not silent:
            state.push("text", "", 0).content = words or target
        state.pos = match.end()
    return bool(match)


def _highlight(state: StateInline, silent: bool) -> bool:
    if match := _HIGHLIGHT.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("mark_open", "mark", 1)
            state.push("text", "", 0).content = match[1]
            state.push("mark_close", "mark", -1)
        state.pos = match.end()
    return bool(match)
