"""The words of a page, from PDFium's characters.

A long book has a million characters, so each gets as few calls as can be, and the rest are made once for a word.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from softgrade.documents.blocks import Style
from softgrade.documents.pdf.characters import ACCENTS, spelt
from softgrade.documents.pdf.geometry import Word, word_at
from softgrade.documents.pdf.sight import Sight

_BOLD_NAME = re.compile(r"bold|black|heavy|demi|-medi(?!um)|^(?:cm|sf|ec)(?:ss)?bx|^cmb\d", re.IGNORECASE)
_ITALIC_NAME = re.compile(r"ital|oblique|-(?:bold)?it$|^(?:cm|sf|ec)(?:bx)?(?:ti|sl)", re.IGNORECASE)
_FIXED_NAME = re.compile(r"mono(?!type)|courier|consol|menlo|^(?:cm|sf)tt", re.IGNORECASE)
_ITALIC_FLAG = 1 << 6
_SMALLEST_SIZE = 2.5  # Smaller text cannot be read on paper.
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


@dataclass(frozen=True, slots=True)
class _Look:
    font: str
    size: float
    style: Style
    lightness: float  # From 0 for black to 255 for white.
    is_upright: bool
    is_painted: bool


@dataclass
class PageText:
    """The words of a page, by whether a reader sees them."""

    seen: list[Word] = field(default_factory=list)
    unpainted: list[Word] = field(default_factory=list)  # Scanners lay such text over the picture of a page.
    hidden: list[Word] = field(default_factory=list)
    turned: list[Word] = field(default_factory=list)  # Such as a watermark.
    unmapped: list[Word] = field(default_factory=list)  # Those of `seen` whose font does not name its letters.


def turn_of(text: pdfium.PdfTextPage) -> int:
    """The degrees clockwise by which to turn the page, so that most of its text is upright."""
    count = text.count_chars()
    sample = (index for index in range(0, count, count // 25 + 1) if not raw.FPDFText_IsGenerated(text, index))
    matrix = raw.FS_MATRIX()
    turns = []
    for index in sample:
        raw.FPDFText_GetMatrix(text, index, matrix)
        turns.append(round(math.degrees(math.atan2(matrix.b, matrix.a)) / 90) % 4 * 90)
    return max((0, 90, 180, 270), key=turns.count)


class WordReader:
    """Reads one page. `upright` takes the file's coordinates to those of `geometry`."""

    def __init__(self, text: pdfium.PdfTextPage, upright: pdfium.PdfMatrix, sight: Sight) -> None:
        self._text = text.raw
        self._upright = upright
        self._sight = sight
        self._looks: dict[int, _Look] = {}
        self._fonts: dict[int, tuple[str, Style]] = {}
        codes = (raw.FPDFText_GetUnicode(self._text, index) for index in range(text.count_chars()))
        self._characters = [chr(min(code, 0x10FFFF)) for code in codes]

    def read(self) -> PageText:
        """The words, in the file's order."""
        found = PageText()
        for indexes, baseline in self._stretches():
            for part, look in self._by_look(indexes):
                word = self._word(part, baseline, look)
                if not word.text or look.size < _SMALLEST_SIZE:
                    continue
                if not look.is_painted:
                    found.unpainted.append(word)
                elif not look.is_upright:
                    found.turned.append(word)
                elif self._sight.shows(word, look.lightness):
                    found.seen.append(word)
                    if raw.FPDFText_HasUnicodeMapError(self._text, part[0]):
                        found.unmapped.append(word)
                else:
                    found.hidden.append(word)
        return found

    def _stretches(self) -> Iterator[tuple[list[int], float]]:
        """The indexes of characters that follow each other on one baseline with no space, and that baseline."""
        ignored = self._attach_accents()
        x, y = ctypes.c_double(), ctypes.c_double()
        a, b, c, d, _, f = self._upright.get()
        indexes: list[int] = []
        baseline = last_across = 0.0
        for index, character in enumerate(self._characters):
            if index in ignored:
                continue
            if character in " \r\n\t\xa0":
                if indexes:
                    yield indexes, baseline
                indexes = []
                continue
            raw.FPDFText_GetCharOrigin(self._text, index, x, y)
            across, down = a * x.value + c * y.value, b * x.value + d * y.value + f
            if indexes and (abs(down - baseline) > 0.5 or not -3 < across - last_across < 30):
                yield indexes, baseline
                indexes = []
            indexes.append(index)
            baseline, last_across = down, across
        if indexes:
            yield indexes, baseline

    def _attach_accents(self) -> set[int]:
        """LaTeX prints "é" as "´" and "e" in one place. This joins them, and gives the indexes that are used up."""
        used: set[int] = set()
        characters = self._characters
        for index in [index for index, character in enumerate(characters) if character in ACCENTS]:
            left, right = self._span(index)
            for other in (index + 1, index - 1, index + 2, index - 2, index + 3):
                if not 0 <= other < len(characters) or characters[other].isspace() or characters[other] in ACCENTS:
                    continue
                start, end = self._span(other)
                if start <= (left + right) / 2 <= end or (characters[index] == "\u0338" and other > index):
                    letter = characters[other].replace("ı", "i")
                    characters[other] = unicodedata.normalize("NFC", letter + ACCENTS[characters[index]])
                    used.update(set(range(min(index, other), max(index, other) + 1)) - {other})
                    break
        return used

    def _by_look(self, indexes: list[int]) -> Iterator[tuple[list[int], _Look]]:
        look = self._look(indexes[0])
        start = 0
        if look != self._look(indexes[-1]) or look != self._look(indexes[len(indexes) // 2]):
            for position, index in enumerate(indexes):
                if (next_look := self._look(index)) != look:
                    yield indexes[start:position], look
                    start, look = position, next_look
        yield indexes[start:], look

    def _word(self, indexes: list[int], baseline: float, look: _Look) -> Word:
        first = indexes[0]
        text = spelt("".join([self._characters[index] for index in indexes]), look.font)
        left, right = self._span(first)[0], self._span(indexes[-1])[1]
        word = word_at(text, min(left, right), max(left, right), baseline, look.size, look.style, first)
        follows_space = first > 0 and self._characters[first - 1] in " \xa0"
        word.after_space = follows_space and not raw.FPDFText_IsGenerated(self._text, first - 1)
        return word

    def _span(self, index: int) -> tuple[float, float]:
        """The left and the right of a character."""
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._text, index, box)
        one, other = self._upright.on_point(box.left, box.top)[0], self._upright.on_point(box.right, box.bottom)[0]
        return (one, other) if one < other else (other, one)

    def _look(self, index: int) -> _Look:
        text_object = raw.FPDFText_GetTextObject(self._text, index)
        key = _address(text_object)
        if key not in self._looks:
            self._looks[key] = self._look_of(text_object, index)
        return self._looks[key]

    def _look_of(self, text_object: raw.FPDF_PAGEOBJECT, index: int) -> _Look:
        font = raw.FPDFTextObj_GetFont(text_object)
        if _address(font) not in self._fonts:
            self._fonts[_address(font)] = _name_and_style(font)
        name, style = self._fonts[_address(font)]
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._text, index, matrix)
        red, green, blue, opacity = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(255)
        raw.FPDFText_GetFillColor(self._text, index, red, green, blue, opacity)
        mode = raw.FPDFTextObj_GetTextRenderMode(text_object)

        upright = self._upright
        forward = matrix.a * upright.a + matrix.b * upright.c
        downward = matrix.a * upright.b + matrix.b * upright.d
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        size = round(scale * abs(raw.FPDFText_GetFontSize(self._text, index)), 1)
        # A font with no italic is slanted, and one with no bold is outlined.
        is_slanted = abs(matrix.a * matrix.c + matrix.b * matrix.d) > 0.1 * scale * scale
        is_outlined = mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        if is_slanted or is_outlined:
            style = _style(style.bold or is_outlined, style.italic or is_slanted, style.code)
        lightness = 0 if is_outlined else 0.3 * red.value + 0.59 * green.value + 0.11 * blue.value
        is_painted = mode not in _UNPAINTED and opacity.value > 0
        return _Look(name, size, style, lightness, forward > 10 * abs(downward), is_painted)


def _address(pointer: raw.FPDF_PAGEOBJECT | raw.FPDF_FONT) -> int:
    return ctypes.addressof(pointer.contents) if pointer else 0


def _name_and_style(font: raw.FPDF_FONT) -> tuple[str, Style]:
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    is_italic = bool(_ITALIC_NAME.search(name) or max(raw.FPDFFont_GetFlags(font), 0) & _ITALIC_FLAG)
    return name, _style(bool(_BOLD_NAME.search(name)), is_italic, bool(_FIXED_NAME.search(name)))


@lru_cache
def _style(bold: bool, italic: bool, code: bool) -> Style:
    return Style(bold=bold, italic=italic, code=code)
