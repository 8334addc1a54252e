"""The words of a page, from PDFium's characters.

A long book has a million characters, and each call to PDFium is slow. So a word is measured by its first and last
characters, and those between are looked at only if the two differ.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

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
_UNSPACED = re.compile(r"[^ \r\n\t\xa0]+")
_ACCENT = re.compile(f"[{''.join(ACCENTS)}]")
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


def _text_of(text: pdfium.PdfTextPage) -> str:
    """It has a character at each of PDFium's indexes."""
    count = text.count_chars()
    whole = text.get_text_range()
    # The whole text leaves out characters that it can't name, and may count an emoji as two.
    if len(whole) == count and max(whole, default="") <= "\uffff":
        return whole
    return "".join(chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF)) for index in range(count))


class WordReader:
    """Reads one page. `upright` takes the file's coordinates to those of `geometry`."""

    def __init__(self, text: pdfium.PdfTextPage, upright: pdfium.PdfMatrix, sight: Sight) -> None:
        self._text = text.raw
        self._upright = upright
        self._sight = sight
        self._looks: dict[bytes, _Look] = {}  # By the bytes of a pointer to the text object.
        self._baselines: dict[bytes, float] = {}
        self._fonts: dict[bytes, tuple[str, Style]] = {}
        self._printed = _text_of(text)
        self._characters = list(self._printed)  # Accents are joined to their letters here.
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()  # PDFium fills these in.

    def read(self) -> PageText:
        """The words, in the file's order."""
        found = PageText()
        for word, look in self._words():
            if not word.text or look.size < _SMALLEST_SIZE:
                continue
            if not look.is_painted:
                found.unpainted.append(word)
            elif not look.is_upright:
                found.turned.append(word)
            elif self._sight.shows(word, look.lightness):
                found.seen.append(word)
                if raw.FPDFText_HasUnicodeMapError(self._text, word.order):
                    found.unmapped.append(word)
            else:
                found.hidden.append(word)
        return found

    def _words(self) -> Iterator[tuple[Word, _Look]]:
        for indexes in self._unspaced():
            first, last = indexes[0], indexes[-1]
            text_object = self._text_object(first)
            key = bytes(text_object)
            if first == last or key == bytes(self._text_object(last)):
                # What is printed at one go has one look and one baseline.
                if key not in self._baselines:
                    self._baselines[key] = self._origin(first)[1]
                look = self._look(first, text_object)
                yield self._word(indexes, self._baselines[key], look), look
                continue
            for stretch, baseline in self._by_baseline(indexes):
                for part, look in self._by_look(stretch):
                    yield self._word(part, baseline, look), look

    def _unspaced(self) -> Iterator[Sequence[int]]:
        """The indexes of each stretch of characters that has no space in it."""
        used_up = self._attach_accents()
        for stretch in _UNSPACED.finditer(self._printed):
            indexes = range(*stretch.span())
            if used_up.isdisjoint(indexes):
                yield indexes
            elif rest := [index for index in indexes if index not in used_up]:
                yield rest

    def _by_baseline(self, indexes: Sequence[int]) -> Iterator[tuple[list[int], float]]:
        """The characters that follow each other closely on one baseline, and that baseline."""
        stretch: list[int] = []
        baseline = last_across = 0.0
        for index in indexes:
            across, down = self._origin(index)
            if stretch and (abs(down - baseline) > 0.5 or not -3 < across - last_across < 30):
                yield stretch, baseline
                stretch = []
            stretch.append(index)
            baseline, last_across = down, across
        yield stretch, baseline

    def _attach_accents(self) -> set[int]:
        """LaTeX prints "é" as "´" and "e" in one place. This joins them, and gives the indexes that are used up."""
        used: set[int] = set()
        characters = self._characters
        for index in (accent.start() for accent in _ACCENT.finditer(self._printed)):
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
        for look, alike in groupby(indexes, lambda index: self._look(index, self._text_object(index))):
            yield list(alike), look

    def _word(self, indexes: Sequence[int], baseline: float, look: _Look) -> Word:
        first = indexes[0]
        text = spelt("".join(map(self._characters.__getitem__, indexes)), look.font)
        left, right = self._span(first)[0], self._span(indexes[-1])[1]
        word = word_at(text, min(left, right), max(left, right), baseline, look.size, look.style, first)
        follows_space = first > 0 and self._characters[first - 1] in " \xa0"
        word.after_space = follows_space and not raw.FPDFText_IsGenerated(self._text, first - 1)
        return word

    def _origin(self, index: int) -> tuple[float, float]:
        """Where a character starts on its baseline."""
        raw.FPDFText_GetCharOrigin(self._text, index, self._x, self._y)
        across, down = self._upright.on_point(self._x.value, self._y.value)
        return across, down

    def _span(self, index: int) -> tuple[float, float]:
        """The left and the right of a character."""
        box, upright = self._box, self._upright
        raw.FPDFText_GetLooseCharBox(self._text, index, box)
        one = upright.a * box.left + upright.c * box.top + upright.e
        other = upright.a * box.right + upright.c * box.bottom + upright.e
        return (one, other) if one < other else (other, one)

    def _text_object(self, index: int) -> raw.FPDF_PAGEOBJECT:
        return raw.FPDFText_GetTextObject(self._text, index)

    def _look(self, index: int, text_object: raw.FPDF_PAGEOBJECT) -> _Look:
        key = bytes(text_object)
        if key not in self._looks:
            self._looks[key] = self._look_of(text_object, index)
        return self._looks[key]

    def _look_of(self, text_object: raw.FPDF_PAGEOBJECT, index: int) -> _Look:
        font = raw.FPDFTextObj_GetFont(text_object)
        if bytes(font) not in self._fonts:
            self._fonts[bytes(font)] = _name_and_style(font)
        name, style = self._fonts[bytes(font)]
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


def _name_and_style(font: raw.FPDF_FONT) -> tuple[str, Style]:
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    is_italic = bool(_ITALIC_NAME.search(name) or max(raw.FPDFFont_GetFlags(font), 0) & _ITALIC_FLAG)
    return name, _style(bool(_BOLD_NAME.search(name)), is_italic, bool(_FIXED_NAME.search(name)))


@lru_cache
def _style(bold: bool, italic: bool, code: bool) -> Style:
    return Style(bold=bold, italic=italic, code=code)
