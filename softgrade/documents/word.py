"""A Word file as a document. Only the paragraphs that change are written anew."""

import io
import zlib
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any
from zipfile import BadZipFile

import docx
from docx.opc.exceptions import OpcError
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from lxml import etree

from softgrade.documents.paragraphs import Paragraph, segments_of
from softgrade.documents.runs import Run, merged
from softgrade.documents.word_markdown import as_markdown
from softgrade.documents.word_runs import Style, is_break, runs_of, style_names
from softgrade.errors import SoftgradeError
from softgrade.limits import LONGEST_LINE
from softgrade.text.files import check_size

_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_HEADINGS = ("heading", "title", "subtitle", "toc", "code", "preformatted", "macro")  # In a style's name.

Line = tuple[list[Run], Paragraph | None]  # A break or a tab has no paragraph.


class Word:
    format = "docx"

    def __init__(self, data: bytes, name: str) -> None:
        self._data = data
        try:
            opened = self._open()
        except (BadZipFile, zlib.error, KeyError, ValueError, OpcError, etree.XMLSyntaxError):
            raise SoftgradeError(
                f"{name} is damaged, has a password, or is not a Word file: save it again as .docx"
            ) from None
        if opened.element.xpath("//w:ins | //w:del | //w:moveFrom | //w:moveTo"):
            raise SoftgradeError(f"{name} has tracked changes: accept or reject them in Word first")
        lengths = [
            sum(len(text.text or "") for text in found.iter(qn("w:t"))) for found in opened.element.iter(qn("w:p"))
        ]
        check_size(sum(lengths), f"the text of {name}")
        if max(lengths, default=0) > LONGEST_LINE:
            raise SoftgradeError(f"{name} has a paragraph that is over the limit of {LONGEST_LINE:,} characters")
        self.segments = segments_of([found for _, lines in _paragraphs(opened) for _, found in lines if found])

    def _open(self) -> Any:
        return docx.Document(io.BytesIO(self._data))

    def _rewritten(self, outputs: Sequence[str]) -> Any:
        opened, remaining = self._open(), iter(outputs)
        for element, lines in _paragraphs(opened):
            changed = [paragraph.rewritten(remaining) if paragraph else None for _, paragraph in lines]
            if any(changed):
                _refill(element, [run for (old, _), new in zip(lines, changed, strict=True) for run in new or old])
        # Word stores a text box twice: once for itself, and once for older programs.
        for both in opened.element.iter(f"{_COMPATIBILITY}AlternateContent"):
            boxes = (both.findall(f"{_COMPATIBILITY}{n}//{qn('w:txbxContent')}") for n in ("Choice", "Fallback"))
            for own, older in zip(*boxes, strict=False):
                older[:] = map(deepcopy, own)
        return opened

    def render(self, outputs: Sequence[str]) -> bytes:
        self._rewritten(outputs).save(saved := io.BytesIO())
        return saved.getvalue()

    def markdown(self, outputs: Sequence[str]) -> str:
        return as_markdown(self._rewritten(outputs))


def _paragraphs(opened: Any) -> list[tuple[Any, list[Line]]]:
    """Those of the body, with its tables and text boxes."""
    found: list[tuple[Any, list[Line]]] = []
    elements = opened.element.xpath("w:body//w:p[not(ancestor::*[local-name() = 'Fallback'])]")
    names = style_names(opened)
    number = 0
    for element in elements:
        name = names.get(element.style, "")
        kind = "quotation" if "quote" in name else "alone" if len(elements) == 1 else "body"
        kind = "heading" if any(word in name for word in _HEADINGS) else kind
        found.append((element, []))
        for runs in _lines(runs_of(element, names)):
            paragraph = None if is_break(runs[0]) else Paragraph(runs, number, kind=kind)
            found[-1][1].append((runs, paragraph))
            number += bool(paragraph and paragraph.segments)
    return found


def _lines(runs: Sequence[Run]) -> Iterator[list[Run]]:
    start = 0
    for position, run in enumerate([*runs, None]):
        if run is None or is_break(run):
            yield from filter(None, (list(runs[start:position]), list(runs[position : position + 1])))
            start = position + 1


def _refill(paragraph: Any, runs: Sequence[Run]) -> None:
    children = paragraph.findall(qn("w:pPr"))
    for run in merged(runs):
        if run.whole and run.whole[0].getparent().tag != qn("w:r"):
            children += run.whole
            continue
        children.append(element := OxmlElement("w:r"))
        if isinstance(run.style, Style) and run.style.properties is not None:
            element.append(deepcopy(run.style.properties))
        if run.whole:
            element.extend(run.whole)
        else:
            element.append(text := OxmlElement("w:t", {qn("xml:space"): "preserve"}))
            text.text = run.text
    paragraph[:] = children


def read(data: bytes, name: str, encoding: str | None) -> Word:
    return Word(data, name)
