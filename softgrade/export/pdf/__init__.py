"""Handouts as one PDF, ready to print. Each starts on a new page."""

import io
import threading
from collections.abc import Sequence
from typing import Any

from reportlab.lib import pagesizes
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, NextPageTemplate, PageBreak, PageTemplate

from softgrade.export.handouts import SIGN_SIZE, Handout, handout, is_sign
from softgrade.export.options import Options
from softgrade.export.pdf.flowables import Typesetter
from softgrade.export.pdf.fonts import BODY_FONT, GREY, Lettering
from softgrade.leveling.draft import Draft

_PAPERS = {"letter": pagesizes.LETTER, "a4": pagesizes.A4}
_MARGIN = 66  # Points.
_ONE_AT_A_TIME = threading.Lock()  # ReportLab's fonts are shared, and are read while a file is written.


def write(draft: Draft, grades: Sequence[int], options: Options) -> bytes:
    """A PDF with the draft's handout for each of the grades."""
    return pdf_of([handout(draft, grade, options) for grade in grades], options.paper)


def pdf_of(handouts: Sequence[Handout], paper: str = "letter") -> bytes:
    """The handouts on "letter" or "a4" paper. A character that the font lacks is named in a warning.

    >>> from softgrade.documents.blocks import Paragraph, Text
    >>> pdf_of([Handout([Paragraph([Text("Rivers flow.")])], label="Grade 3", title="Rivers")])[:5]
    b'%PDF-'
    """
    width, height = _PAPERS[paper]
    text_width, text_height = width - 2 * _MARGIN, height - 2 * _MARGIN
    file = io.BytesIO()
    with _ONE_AT_A_TIME:
        lettering = Lettering()
        typesetter = Typesetter(lettering, text_height)
        templates = []
        story: list[Flowable] = []
        for index, sheet in enumerate(handouts):
            frame = Frame(_MARGIN, _MARGIN, text_width, text_height, 0, 0, 0, 0)
            templates.append(
                PageTemplate(str(index), [frame], onPageEnd=_Footer(sheet.label), pagesize=(width, height))
            )
            if index:
                story += [NextPageTemplate(str(index)), PageBreak()]
            story += typesetter.handout(sheet.blocks, text_width)
        document = BaseDocTemplate(
            file,
            pagesize=(width, height),
            pageTemplates=templates,
            title=handouts[0].title,
            author="",
            subject="",
            creator="softgrade",
            lang="en",
            initialFontName=BODY_FONT,
            invariant=True,  # The same handout gives the same bytes.
        )
        document.build(story)
    lettering.warn_of_missing()
    return file.getvalue()


class _Footer:
    """Prints a handout's label, and the page's number within that handout."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._page = 0

    def __call__(self, canvas: Canvas, document: Any) -> None:
        self._page += 1
        canvas.saveState()
        canvas.setFont(BODY_FONT, 8)
        canvas.setFillColor(GREY)
        canvas.drawRightString(document.pagesize[0] - _MARGIN, _MARGIN / 2, str(self._page))
        if is_sign(self._label):
            canvas.setFont(BODY_FONT, SIGN_SIZE)
            canvas.setFillGray(0)
        canvas.drawString(_MARGIN, _MARGIN / 2, self._label)
        canvas.restoreState()
