"""What Pandoc adds to Markdown: H~2~O, 10^3^ and notes that are written in their place, as ^[such a note]."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_inline

INLINE_RULES = ("script", "inline_note")

# These are narrower than Pandoc's rules, which would spoil "~5~10 minutes", "x^2+y^2" and "2^[n+1]".
_SUBSCRIPT = re.compile(r"(?:(?<=[^\W\d_])|(?<=[)\]]))~((?:[^\W_]|[+−-]){1,12})~(?!~)")
_SUPERSCRIPT = re.compile(r"\^((?:[^\W_]|[+−-]){1,12})\^(?![\da-z({^]|[+−-]\d)")
_NOTE_WITH_WORDS = re.compile(r"\^\[[^\]]{0,200}?[^\W\d_]{3}")


def pandoc_plugin(parser: MarkdownIt) -> None:
    """Adds the rules to a parser."""
    for name, rule in zip(INLINE_RULES, (_script, _inline_note), strict=True):
        parser.inline.ruler.before("link", name, rule)


def inline_notes(tokens: Sequence[Token], environment: dict[str, Any]) -> Iterator[Token]:
    """The tokens of an ordinary footnote for each inline note that is not hidden. Its mark gets the same label."""
    for mark in (child for token in tokens for child in token.children or []):
        if mark.type != "footnote_ref" or "label" in mark.meta:
            continue
        mark.meta["label"] = f"inline {mark.meta['id']}"  # No label that is typed can have a space.
        if not mark.meta.get("hidden"):
            note = environment["footnotes"]["list"][mark.meta["id"]]
            yield Token("footnote_reference_open", "", 1, meta={"label": mark.meta["label"]})
            yield Token("inline", "", 0, content=note["content"], children=note["tokens"])
            yield Token("footnote_reference_close", "", -1)


def _script(state: StateInline, silent: bool) -> bool:
    tag, pattern = ("sub", _SUBSCRIPT) if state.src[state.pos] == "~" else ("sup", _SUPERSCRIPT)
    if match := pattern.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push(f"{tag}_open", tag, 1)
            state.push("text", "", 0).content = match[1]
            state.push(f"{tag}_close", tag, -1)
        state.pos = match.end()
    return bool(match)


def _inline_note(state: StateInline, silent: bool) -> bool:
    return bool(_NOTE_WITH_WORDS.match(state.src, state.pos, state.posMax)) and footnote_inline(state, silent)
