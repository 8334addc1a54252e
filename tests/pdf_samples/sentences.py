"""How many of a passage's sentences are read from a PDF, whole and in order."""

import difflib
import re
import unicodedata

from softgrade.documents.blocks import TextBlock, plain_text, walk
from tests.pdf_samples.passages import MARK

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def as_read(text):
    """A passage's text as a reader sees it."""

    def shown(mark):
        kind, inside = mark.groups()
        special = {"sup": inside.translate(RAISED), "sub": inside.translate(LOWERED), "blank": "___"}
        return (special | {"note": "", "white": ""}).get(kind, inside)

    return MARK.sub(shown, text).strip()


def texts_of(blocks):
    """The text of each block, without notes' marks, and with blanks of one length."""
    texts = (plain_text(block.content) for block in walk(blocks) if isinstance(block, TextBlock))
    texts = (re.sub(r"_{3,}", "___", re.sub(r"\[\d\]", "", text)) for text in texts)
    # LibreOffice's fractions are a raised digit, a slash and a lowered digit, and are read as that.
    texts = (
        re.sub(".⁄.", lambda signs: unicodedata.normalize("NFKC", signs[0]).replace("⁄", "/"), text) for text in texts
    )
    return [text.replace("’", "'") for text in texts]


def split(texts):
    return [sentence for text in texts for sentence in re.split(r"(?<=[.?!])(?<!Dr\.) (?=[A-Z])|\n", text)]


def sentences_of(passage):
    """Titles, list items and lines of verse count too. Tables, captions and notes may move, and are tested apart."""
    texts = []
    for kind, content in passage:
        if kind in ("title", "heading", "text"):
            texts.append(content)
        elif kind in ("lines", "poem", "bullets", "numbers"):
            texts += content[1] if kind == "numbers" else content
    return split(as_read(text).replace("’", "'") for text in texts)


def missed(passage, blocks):
    """The passage's sentences that the blocks do not have letter for letter, in their place."""
    expected = sentences_of(passage)
    matcher = difflib.SequenceMatcher(None, expected, split(texts_of(blocks)), autojunk=False)
    return [
        sentence
        for tag, start, end, _, _ in matcher.get_opcodes()
        if tag != "equal"
        for sentence in expected[start:end]
    ]
