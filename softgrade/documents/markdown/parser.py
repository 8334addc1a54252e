"""The Markdown parser, set up with its extensions. Inline tokens that can't be split remember their source."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from softgrade.documents.lines import ends_sentence
from softgrade.documents.markdown import obsidian, pandoc
from softgrade.documents.markdown.hidden import without_hidden

InlineRule = Callable[[StateInline, bool], bool]

# A rule, a line of text and another rule are not front matter, so the first line must be a setting.
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[\w-]+ ?[:=]).*?\n(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_ALERT = re.compile(r"\[!(\w+)\]([+-]?)[ \t]*(.*)")
_BLANK = re.compile(r"_{3,}")
_TIMES = re.compile(r"(?:(?<=[\d)])|(?<=\b[a-zA-Z]))\*{1,2}(?=[\d(]|[a-zA-Z]\b)")
_BRACKETED = re.compile(r"\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]", re.DOTALL)
_SIGN_OF_MATHS = re.compile(r"\\[a-zA-Z]|(?<!\\)[_^=]|[\w)] ?[+×÷<>] ?[\w(]|\A\s")
_WIDEST_VERSE = 70  # Characters.
_UNSPLITTABLE = (
    *("escape", "backticks", "link", "image", "autolink", "html_inline", "entity"),
    *("math_inline", "footnote_ref", "bracketed_maths", *obsidian.INLINE_RULES, *pandoc.INLINE_RULES),
)


def parse(text: str) -> list[Token]:
    """The tokens of what a reader sees. Their lines are those of `text`."""
    text = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text)
    environment: dict[str, Any] = {}
    tokens = without_hidden(_parser().parse(text, environment))
    notes = tokens
    while notes := without_hidden(list(pandoc.inline_notes(notes, environment))):  # A note can hold another.
        tokens += notes
    for token in tokens:
        if token.type == "inline" and _is_verse(token.content):
            for child in token.children or []:
                child.meta["in_verse"] = True
    return tokens


def pieces(children: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Inline tokens one at a time, but for those of a link or the like, whose first has `meta["source"]`."""
    position = 0
    while position < len(children):
        count = children[position].meta.get("tokens", 1)
        yield children[position : position + count]
        position += count


def _is_verse(paragraph: str) -> bool:
    """Short lines that all open with a capital, even where a sentence goes on."""
    lines = [line.strip(" *_\"“‘'") for line in paragraph.split("\n")]
    is_set_as_verse = len(lines) > 2 and all(line[:1].isupper() and len(line) <= _WIDEST_VERSE for line in lines)
    return is_set_as_verse and not all(map(ends_sentence, lines[:-1]))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt(options_update={"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.disable(["text_join", "fragments_join"])  # Joining tokens would upset the counts in their `meta`.
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    # Without the first two settings, "$5 or $6" would be a formula.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_labels=False, double_inline=True)
    parser.use(container_plugin, "box", validate=lambda *_: True)
    parser.use(deflist_plugin).use(admon_plugin).use(obsidian.obsidian_plugin).use(pandoc.pandoc_plugin)
    parser.block.ruler.before("table", "alert_title", _alert_title)
    parser.inline.ruler.before("emphasis", "literal_marks", _literal_marks)
    parser.inline.ruler.before("escape", "bracketed_maths", _bracketed_maths)
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(), strict=True):
        if name in _UNSPLITTABLE:
            ruler.at(name, _remembering_source(rule))
    return parser


def _alert_title(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """The line "[!NOTE]" that opens a block quotation, and makes it a box."""
    if not state.tokens or state.tokens[-1].type != "blockquote_open":
        return False
    match = _ALERT.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if match and not silent:
        state.tokens[-1].meta["title"] = match[3].strip() or match[1].capitalize()
        state.tokens[-1].meta["is_folded"] = match[2] == "-"
        state.push("alert_title", "", 0)
        state.line = line + 1
    return bool(match)


def _literal_marks(state: StateInline, silent: bool) -> bool:
    """Blanks to fill in, and the signs in 2*3*4. CommonMark would take both for emphasis, and so lose them."""
    match = _BLANK.match(state.src, state.pos, state.posMax)
    if not match and not _has_open_stars(state):
        match = _TIMES.match(state.src, state.pos, state.posMax)
    if match:
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def _has_open_stars(state: StateInline) -> bool:
    """As there are at the second pair in "**1**a"."""
    return bool(state.delimiters) and state.delimiters[-1].marker == ord("*") and not state.delimiters[-1].close


def _bracketed_maths(state: StateInline, silent: bool) -> bool:
    r"""TeX's own way to mark a formula: \(x^2\). In \(a\) at the start of a line, the brackets are only escaped."""
    match = _BRACKETED.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    formula = match[1] or match[2]
    opens_line = state.pos == 0 or state.src[state.pos - 1] == "\n"
    is_variable = match[1] is not None and len(formula) == 1 and formula.isalpha() and not opens_line
    if not is_variable and not _SIGN_OF_MATHS.search(formula):
        return False
    if not silent:
        state.push("math_inline", "math", 0).content = formula
    state.pos = match.end()
    return True


def _remembering_source(rule: InlineRule) -> InlineRule:
    """The parser keeps no positions within a line, so the rule's first token is given the text that it matched."""

    def apply(state: StateInline, silent: bool) -> bool:
        start, first = state.pos, len(state.tokens) + bool(state.pending)
        matched = rule(state, silent)
        if matched and not silent and len(state.tokens) > first:
            state.tokens[first].meta |= {"source": state.src[start : state.pos], "tokens": len(state.tokens) - first}
        return matched

    return apply
