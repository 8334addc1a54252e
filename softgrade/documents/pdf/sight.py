"""Whether a reader can see a word.

Text hides in many ways: it is white on white, under a box, cropped, or on a layer that is switched off. Looking at a
picture of the page catches them all.
"""

import numpy as np
import pypdfium2 as pdfium

from softgrade.documents.pdf.geometry import Area, Word

_LONGEST_SIDE = 1000  # Pixels.
_LEAST_CONTRAST = 12  # Out of 255.
_PALE = 235


class Sight:
    """A grey picture of a page."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._scale = min(1.0, _LONGEST_SIDE / max(page.get_size()))
        self._bitmap = page.render(scale=self._scale, grayscale=True)
        self._pixels = self._bitmap.to_numpy()
        self._rows = [row.tobytes() for row in self._pixels]
        self.ground = float(np.median(self._pixels[::8, ::8]))  # The lightness of the paper.

    def shows(self, word: Word, lightness: float) -> bool:
        """Whether there is ink where the word is. `lightness` is the word's own, from 0 for black to 255."""
        if lightness <= _PALE and word.text[0].isalnum() and self._has_strokes(word):
            return True
        # Letters are sought above the baseline, so that a line under a hidden answer does not count as ink.
        has_letters = word.text[0].isalnum() or word.text[-1].isalnum()
        top = word.top if has_letters else word.top - 0.2 * word.size
        bottom = word.baseline - 0.15 * word.size if has_letters else word.bottom + 0.6 * word.size
        # A thin sign may fill its pixels evenly, so the paper beside it is looked at too.
        inset = 1 if word.width > 6 else -1.2
        pixels = self._pixels[self._slices(Area(word.left + inset, top, word.right - inset, bottom))]
        if not pixels.size:
            return False
        if lightness > _PALE:
            # White words show only on a dark ground, whatever other ink crosses them.
            return bool((pixels < lightness - _LEAST_CONTRAST).mean() > 0.25 and pixels.max() > pixels.min())
        if not has_letters:
            return bool(pixels.max() - pixels.min() > _LEAST_CONTRAST)
        # Strokes make a row of pixels uneven. The level edge of a box that covers the word does not.
        middle = pixels[len(pixels) // 2 :]
        return bool((middle.max(axis=1) - middle.min(axis=1)).max() > _LEAST_CONTRAST)

    def _has_strokes(self, word: Word) -> bool:
        """A quick look along one row of pixels through the small letters, which settles nearly every word."""
        scale = self._scale
        row = int((word.baseline - 0.3 * word.size) * scale)
        if word.left < 0 or not 0 <= row < len(self._rows):
            return False
        pixels = self._rows[row][round((word.left + 1) * scale) : round((word.right - 1) * scale)]
        return bool(pixels) and max(pixels) - min(pixels) > _LEAST_CONTRAST

    def _slices(self, area: Area) -> tuple[slice, slice]:
        scale = self._scale
        rows = slice(max(0, round(area.top * scale)), max(0, round(area.bottom * scale)))
        return rows, slice(max(0, round(area.left * scale)), max(0, round(area.right * scale)))
