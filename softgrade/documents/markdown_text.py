"""Writing Markdown's inline text."""

import re
from collections.abc import Iterable
from typing import cast

from softgrade.documents.runs import Run, merged


def escaped(text: str) -> str:
    r"""So that it stays text.

    >>> print(escaped("1. A <b> costs 2 * $5"))
    1\. A \<b\> costs 2 \* $5
    """
    text = re.sub(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|^[-+#=]", r"\\\g<0>", text)
    return re.sub(r"^(\d+)([.)])(?=\s|$)", r"\1\\\2", text)


def inline_markdown(runs: Iterable[Run]) -> str:
    """A style is the delimiters around a run, from the outermost in. `whole` and `text` are Markdown already."""
    pieces: list[str] = []
    opened: tuple[str, ...] = ()
    space = ""  # Held back, since emphasis can't begin or end with it.
    for run in merged(runs):
        text, style = run.whole or run.text, cast(tuple[str, ...], run.style)
        if not text.strip():
            space += text
            continue
        shared = next((n for n, (a, b) in enumerate(zip((*opened, ""), (*style, None), strict=False)) if a != b))
        lead = text[: len(text) - len(text.lstrip())]
        pieces += [*reversed(opened[shared:]), space, lead, *style[shared:], text.strip()]
        opened, space = style, text[len(text.rstrip()) :]
    return "".join([*pieces, *reversed(opened), space])
