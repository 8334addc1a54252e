"""Opens a PDF, and gives what a reader sees on each page. It refuses a file that has no text to read."""

import random
import re
import threading
from collections import defaultdict
from contextlib import closing, suppress

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from softgrade import limits
from softgrade.documents.pdf.drawings import add_figures, add_marks, drawings_on, has_picture_behind_text
from softgrade.documents.pdf.geometry import Area, Page, Word
from softgrade.documents.pdf.line_numbers import remove_line_numbers
from softgrade.documents.pdf.sight import Sight
from softgrade.documents.pdf.words import WordReader, turn_of
from softgrade.documents.symbols import UNKNOWN
from softgrade.errors import SoftgradeError, warn
from softgrade.text.files import check_words, count_words
from softgrade.text.syllables import in_dictionary

_ONE_AT_A_TIME = threading.Lock()  # PDFium must not be called from two threads, even for different files.
_SAMPLED_PAGES = 100
_RECOGNISE = "run text recognition (OCR) on it, or use the file that it was made from"

_SCANNED = "is a picture with no text in it, so its words were not read"
_RECOGNISED = "is a scan, and its text comes from text recognition (OCR), so check it for misread words"
_GARBLED = "has a font that does not say which letters it shows, so that text was left out"
_UNKNOWN_CHARACTERS = f"has characters that its font does not name, which are shown as {UNKNOWN}"
_HIDDEN = "has text that cannot be seen, such as white text or text under a shape, which was left out"
_TURNED = "has text that is sideways or slanting, which was left out"
_TYPED_OVER = "has text that was typed into a form or a comment box, which was left out"
_BACKDROP = "has a picture behind its text, and the picture was left out"
_NUMBERED = "has line numbers, which were left out, so check any question that refers to them"
_DAMAGED = "is damaged, and was left out"


def read_pages(data: bytes, name: str) -> list[Page]:
    """The pages of the PDF in `data`. Warnings and errors call it `name`."""
    pages = []
    troubles: defaultdict[str, list[int]] = defaultdict(list)
    word_count = 0
    with _ONE_AT_A_TIME, closing(_opened(data, name)) as document:
        if len(document) > limits.MOST_PAGES:
            raise SoftgradeError(
                f"{name} has {len(document):,} pages, and the limit is {limits.MOST_PAGES:,}: split it into parts"
            )
        if len(document) > _SAMPLED_PAGES:
            check_words(_estimated_words(document), name)
        for number in range(1, len(document) + 1):
            try:
                with closing(document[number - 1]) as source:
                    page, its_troubles = _read_page(source, number)
            except pdfium.PdfiumError:
                troubles[_DAMAGED].append(number)
                continue
            pages.append(page)
            for trouble in its_troubles:
                troubles[trouble].append(number)
            word_count += len(page.words)
            check_words(word_count, name)
    _report(pages, troubles, name)
    return pages


def _opened(data: bytes, name: str) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise SoftgradeError(
                f"{name} is locked: open it with its password, and save a copy that has none"
            ) from None
        problem = "is damaged or incomplete" if b"%PDF" in data[:1024] else "is not a PDF, despite its name"
        raise SoftgradeError(f"{name} {problem}: download it or save it as a PDF again") from None


def _estimated_words(document: pdfium.PdfDocument) -> int:
    """From a sample of the pages, so that a file of too many words is refused without waiting for them all."""
    words = 0
    for index in random.Random(0).sample(range(len(document)), _SAMPLED_PAGES):
        with suppress(pdfium.PdfiumError), closing(document[index]) as page:
            words += count_words(page.get_textpage().get_text_range())
    return words * len(document) // _SAMPLED_PAGES


def _read_page(source: pdfium.PdfPage, number: int) -> tuple[Page, list[str]]:
    characters = source.get_textpage()
    turn = turn_of(characters) if characters.count_chars() else source.get_rotation()
    if turn != source.get_rotation():
        source.set_rotation(turn)
        characters = source.get_textpage()
    upright = _upright(source, turn)
    sight = Sight(source)
    text = WordReader(characters, upright, sight).read()
    drawings = drawings_on(source, upright, sight.ground)
    width, height = source.get_size()
    page = Page(number, width, height, text.seen, drawings.rules)

    troubles = []
    pictured = sum(image.width * image.height for image in drawings.images) / (page.width * page.height)
    if pictured > 0.5 and len(text.unpainted) > len(text.seen):
        page.words, drawings.images = text.unpainted, []
        troubles.append(_RECOGNISED)
    elif (pictured > 0.5 and len(text.seen) < 15) or (not text.seen and (drawings.images or drawings.shapes)):
        troubles.append(_SCANNED)
    if text.hidden or (text.unpainted and _RECOGNISED not in troubles):
        troubles.append(_HIDDEN)
    if garbled := _garbled(page.words, text.unmapped):
        page.words = [word for word in page.words if word not in garbled]
        troubles.append(_GARBLED)
    if any(UNKNOWN in word.text for word in page.words):
        troubles.append(_UNKNOWN_CHARACTERS)
    if remove_line_numbers(page):
        troubles.append(_NUMBERED)
    if text.turned:
        troubles.append(_TURNED)
    if _add_form_fields(page, source, upright):
        troubles.append(_TYPED_OVER)
    if has_picture_behind_text(page, drawings):
        troubles.append(_BACKDROP)
    add_figures(page, source, drawings)
    add_marks(page, drawings)
    return page, troubles


def _upright(source: pdfium.PdfPage, turn: int) -> pdfium.PdfMatrix:
    """From the file's coordinates, which start at the bottom left of the unturned page, to those of `geometry`."""
    left, bottom, right, top = source.get_bbox()
    matrices = {
        0: (1, 0, 0, -1, -left, top),
        90: (0, 1, 1, 0, -bottom, -left),
        180: (-1, 0, 0, 1, right, -bottom),
        270: (0, -1, -1, 0, top, right),
    }
    return pdfium.PdfMatrix(*matrices[turn])


def _garbled(words: list[Word], unmapped: list[Word]) -> set[Word]:
    """The words that are nonsense. Where a font does not name its letters PDFium guesses them, and may be right."""
    suspects = {*unmapped, *(word for word in words if word.text.count(UNKNOWN) > len(word.text) / 2)}
    if sum(len(word.text) for word in suspects) < 20:
        return set()
    spellings = [re.sub(r"^[“\"(]|[.,;:!?”\")]+$", "", word.text) for word in suspects if len(word.text) > 2]
    english = sum(map(in_dictionary, spellings))
    return suspects if english < 0.4 * len(spellings) else set()


def _add_form_fields(page: Page, source: pdfium.PdfPage, upright: pdfium.PdfMatrix) -> bool:
    """Gives each field of a form a line to write on. The result is whether any text was typed over the page."""
    has_typing = False
    for index in range(raw.FPDFPage_GetAnnotCount(source)):
        annotation = raw.FPDFPage_GetAnnot(source, index)
        kind, box = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        area = Area(*upright.on_rect(box.left, box.bottom, box.right, box.top))
        is_shown = not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if is_shown and kind == raw.FPDF_ANNOT_WIDGET and area.width > 2 * area.height:
            # The length is in bytes, and counts the two that end the text.
            has_typing |= raw.FPDFAnnot_GetStringValue(annotation, b"V", None, 0) > 2
            if not any(area.touches(drawn, -1) for drawn in page.words) and not any(map(area.touches, page.rules)):
                page.rules.append(Area(area.left, area.bottom - 2, area.right, area.bottom - 2))
        has_typing |= is_shown and kind == raw.FPDF_ANNOT_FREETEXT
        raw.FPDFPage_CloseAnnot(annotation)
    return has_typing


def _report(pages: list[Page], troubles: dict[str, list[int]], name: str) -> None:
    unread = {*troubles[_SCANNED], *troubles[_GARBLED]}
    if not any(len(page.words) >= (15 if page.number in unread else 1) for page in pages):
        if troubles[_GARBLED]:
            raise SoftgradeError(f"the fonts in {name} do not say which letters they show: {_RECOGNISE}")
        if troubles[_SCANNED]:
            raise SoftgradeError(f"{name} is a scan or a picture, with no text to read: {_RECOGNISE}")
        if troubles[_DAMAGED]:
            raise SoftgradeError(f"{name} is damaged or incomplete: download it or save it as a PDF again")
        if not any(page.figures for page in pages):
            raise SoftgradeError(f"{name} has no text")
    for trouble, numbers in troubles.items():
        if numbers:
            warn(f"in {name}, {page_list(numbers)} {trouble}")


def page_list(numbers: list[int]) -> str:
    """
    >>> page_list([2]), page_list([1, 2, 3, 7])
    ('page 2', 'each of pages 1-3, 7')
    """
    present = set(numbers)
    firsts = [number for number in numbers if number - 1 not in present]
    lasts = [number for number in numbers if number + 1 not in present]
    ranges = (str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True))
    return ("page " if len(numbers) == 1 else "each of pages ") + ", ".join(ranges)
