"""The characters that a PDF's codes stand for."""

import re
import unicodedata

from softgrade.documents.blocks import BULLET
from softgrade.documents.symbols import LIGATURES, UNKNOWN, decoded

# Each accent that stands alone, and the mark that joins it to a letter. The last strikes through "=" to make "≠".
ACCENTS = dict(
    zip(
        "´`¨ˆ˜¸ˇ˘˚¯˙˝˛\u0338",
        "\u0301\u0300\u0308\u0302\u0303\u0327\u030c\u0306\u030a\u0304\u0307\u030b\u0328\u0338",
        strict=True,
    )
)
# PDFium gives a hyphen at the end of a line as the code 2.
_SAME_AS = LIGATURES | str.maketrans(
    {"\x02": "-", "\ufffe": "-", "\u2010": "-", "\u2011": "-", "\u200b": "", "\ufeff": "", "\u2060": ""}
)
# LaTeX's bitmap fonts have no names, and give the codes of its T1 encoding.
_LATEX_CODES = str.maketrans(
    {"\x10": "“", "\x11": "”", "\x15": "–", "\x16": "—", "\x88": BULLET}
    | {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
)
_MEANINGLESS = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]")
_SYMBOL_FONT = re.compile(r"(symbol|wingdings|webdings)-?(\d)?", re.IGNORECASE)
_SYMBOL_CODE = re.compile(r"[\uf020-\uf0ff]")


def spelt(codes: str, font: str) -> str:
    """A word as it would be typed. A code that stands for no character becomes `UNKNOWN`.

    >>> spelt("ﬁsh", "Times"), spelt("\\uf06d", "Symbol")
    ('fish', 'µ')
    """
    if codes.isascii() and codes.isprintable():
        return codes
    text = codes.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SAME_AS)
    if not font:
        text = text.translate(_LATEX_CODES)
    text = _SYMBOL_CODE.sub(lambda code: _symbol(code[0], font), text)
    # Maths fonts have their own italic alphabet.
    text = "".join(unicodedata.normalize("NFKC", c) if "\U0001d400" <= c <= "\U0001d7ff" else c for c in text)
    return unicodedata.normalize("NFC", _MEANINGLESS.sub(UNKNOWN, text)).strip()


def _symbol(code: str, font: str) -> str:
    family = _SYMBOL_FONT.search(font)
    return decoded(code, f"{family[1]} {family[2] or ''}".strip() if family else "")
