"""Text in the handout's font, DejaVu Sans, as ReportLab's markup."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from itertools import groupby
from typing import IO

from reportlab.lib.colors import HexColor
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from softgrade.documents.blocks import Inline, LineBreak, NoteMark, Picture, Style, Text, plain_text
from softgrade.errors import warn
from softgrade.export.handouts import is_safe_address

BODY_FONT = "DejaVuSans"
BOLD_FONT = "DejaVuSans-Bold"
CODE_FONT = "DejaVuSansMono"
_ITALIC_FONT = "DejaVuSans-Oblique"
_BOLD_ITALIC_FONT = "DejaVuSans-BoldOblique"
GREY = HexColor("#555b63")
STAND_IN = "\ufffd"
_MOST_NAMED = 20
# Soft hyphens, joiners, marks of direction and selectors of an emoji's form have no shape of their own.
_SHAPELESS = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")


class _Font(TTFont):  # type: ignore[misc]
    """It remembers the widths of words, which ReportLab asks for again and again as it breaks lines."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        super().__init__(name, file)
        self.stringWidth = lru_cache(maxsize=20_000)(super().stringWidth)


@cache
def _characters_of_fonts() -> dict[str, frozenset[str]]:
    """Registers the fonts, and gives the characters that each can print."""
    characters = {}
    for name in (BODY_FONT, BOLD_FONT, _ITALIC_FONT, _BOLD_ITALIC_FONT, CODE_FONT):
        with (files("softgrade") / "bundled" / "fonts" / f"{name}.ttf").open("rb") as file:
            font = _Font(name, file)
        pdfmetrics.registerFont(font)
        # Hebrew and Arabic would come out backwards, and ReportLab gives emoji the wrong codes for copying.
        held = (chr(code) for code, glyph in font.face.charToGlyph.items() if glyph and code <= 0xFFFF)
        characters[name] = frozenset(c for c in held if unicodedata.bidirectional(c) not in ("R", "AL"))
    return characters


class Lettering:
    """Turns content into markup, and remembers the characters that it could not print."""

    def __init__(self) -> None:
        self._characters = _characters_of_fonts()
        self._missing: dict[str, str] = {}  # Each character, and the words round it where it was first met.

    def markup(self, content: Iterable[Inline], base_font: str, size: float) -> str:
        """For a paragraph whose own font is `base_font`. A picture is given by its description."""
        pieces = []
        for inline in content:
            match inline:
                case Text(text, style):
                    pieces.append(self._styled(text, style, base_font, size))
                case LineBreak():
                    pieces.append("<br/>")
                case NoteMark(label):
                    # Without its brackets, a mark after a number would read as a power.
                    pieces.append(self._styled(f"[{label}]", Style(script="super"), base_font, size))
                case Picture():
                    pieces.append(self._styled(plain_text([inline]), Style(italic=True), base_font, size))
        return "".join(pieces)

    def warn_of_missing(self) -> None:
        """Gives one warning that names the characters which were not printed, if there were any."""
        if not self._missing:
            return
        named = [
            f"{character if character.isprintable() else ''} (U+{ord(character):04X})".strip()
            for character in self._missing
        ]
        more = f" and {len(named) - _MOST_NAMED} more" if len(named) > _MOST_NAMED else ""
        warn(
            f"the PDF's font lacks {', '.join(named[:_MOST_NAMED])}{more}, so {STAND_IN} is printed instead, "
            f'first in "{next(iter(self._missing.values()))}": Word and HTML output keep every character'
        )

    def _styled(self, text: str, style: Style, base_font: str, size: float) -> str:
        markup = self._in_font(text, _font_for(style, base_font), base_font)
        if style.script:
            rise = size * (0.36 if style.script == "super" else 0.16)
            markup = f'<{style.script} size="{0.7 * size:.1f}" rise="{rise:.1f}">{markup}</{style.script}>'
        if style.underline:
            markup = f"<u>{markup}</u>"
        if style.strike:
            markup = f"<strike>{markup}</strike>"
        if is_safe_address(style.link):
            markup = f'<a href="{escape(style.link)}" color="#1a4f8b">{markup}</a>'
        return markup

    def _in_font(self, text: str, font: str, base_font: str) -> str:
        text = unicodedata.normalize("NFC", _SHAPELESS.sub("", text)).replace("\t", "\xa0\xa0\xa0 ")
        text = re.sub(r"[^\S\xa0]", " ", text)
        if self._characters[font].issuperset(text):
            stretches = [(font, text)]
        else:
            printable = "".join(self._printable(text, index, font) for index in range(len(text)))
            groups = groupby(
                printable, key=lambda character: font if character in self._characters[font] else BODY_FONT
            )
            stretches = [(name, "".join(characters)) for name, characters in groups]
        return "".join(
            escape(part) if name == base_font else f'<font name="{name}">{escape(part)}</font>'
            for name, part in stretches
        )

    def _printable(self, text: str, index: int, font: str) -> str:
        character = text[index]
        if character in self._characters[font] or character in self._characters[BODY_FONT]:
            return character
        self._missing.setdefault(character, text[max(0, index - 20) : index + 20].strip())
        return STAND_IN


def _font_for(style: Style, base_font: str) -> str:
    if style.code:
        return CODE_FONT
    if style.bold or base_font == BOLD_FONT:
        return _BOLD_ITALIC_FONT if style.italic else BOLD_FONT
    return _ITALIC_FONT if style.italic else base_font
