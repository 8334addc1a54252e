"""Word files. One that is made from a Word file keeps all of its formatting. Any other starts from a plain template."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.image.exceptions import InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.shape import CT_Inline
from docx.shared import Inches, Mm, Pt, RGBColor, Twips
from lxml import etree

from softgrade.documents.blocks import Paragraph, Picture, opening_words
from softgrade.documents.losses import note_loss
from softgrade.documents.word import Word
from softgrade.documents.word.from_blocks import BodyWriter
from softgrade.documents.word.markup import xml_safe
from softgrade.errors import SoftgradeError
from softgrade.export.handouts import SIGN_SIZE, Handout, glossary_blocks, handout, is_safe_address, is_sign, label_of
from softgrade.export.options import Options, Paper
from softgrade.leveling.draft import Draft

_PAPERS = {"letter": (Inches(8.5), Inches(11)), "a4": (Mm(210), Mm(297))}
_MARGIN = Inches(1)
_HEADING_SIZES = (20, 15, 13, 12, 12, 12)  # Points.
_DAMAGED_PICTURE = (InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError, ZeroDivisionError)


def write(draft: Draft, grades: Sequence[int], options: Options) -> bytes:
    """The version at one grade as a .docx file."""
    if len(grades) != 1:
        raise SoftgradeError("a Word file holds one grade: name one, or save them all to a folder")
    (grade,) = grades
    if isinstance(draft.document, Word):
        glossary, label = glossary_blocks(draft, grade, options), label_of(draft, grade, options)
        return draft.document.render(draft.outputs(grade), glossary, label, SIGN_SIZE if is_sign(label) else 0)
    return _NewFile(options.paper).filled(handout(draft, grade, options))


class _NewFile:
    def __init__(self, paper: Paper) -> None:
        self._document = docx.Document()
        self._section = section = self._document.sections[0]
        section.page_width, section.page_height = _PAPERS[paper]
        section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _MARGIN
        self._width = (_PAPERS[paper][0] - 2 * _MARGIN) // Twips(1)
        self._links: dict[str, str] = {}
        self._picture_ids = count(1)
        styles = self._document.styles
        styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(12)
        styles["Quote"].paragraph_format.left_indent, styles["Quote"].font.italic = Inches(0.5), False
        self._style_ids = {"quote": styles["Quote"].style_id}
        for level, size in enumerate(_HEADING_SIZES, 1):
            heading = styles[f"Heading {level}"]
            heading.font.size, heading.font.bold, heading.font.color.rgb = Pt(size), True, RGBColor(0, 0, 0)
            heading.paragraph_format.space_after = Pt(6)
            self._style_ids[f"heading {level}"] = heading.style_id

    def filled(self, version: Handout) -> bytes:
        properties = self._document.core_properties
        properties.author = properties.comments = ""
        properties.title = xml_safe(version.title)[:255]
        properties.created = properties.modified = datetime.now(UTC)
        if version.label:
            footer = self._section.footer.paragraphs[0]
            footer.text, footer.alignment = version.label, WD_ALIGN_PARAGRAPH.RIGHT
            if is_sign(version.label):
                footer.runs[0].font.size = Pt(SIGN_SIZE)
        writer = BodyWriter(self._style_ids, width=self._width, link_id=self._link_id, drawing=self._drawing)
        self._document.element.body[:0] = writer.elements(version.blocks)
        self._document.save(saved := io.BytesIO())
        return saved.getvalue()

    def _link_id(self, address: str) -> str:
        if is_safe_address(address) and address not in self._links:
            # With ids of our own, since the library's search for a free one takes longer with each link.
            self._links[address] = f"link{len(self._links)}"
            self._document.part.rels.add_relationship(
                RELATIONSHIP_TYPE.HYPERLINK, xml_safe(address), self._links[address], is_external=True
            )
        return self._links.get(address, "")

    def _drawing(self, picture: Picture, most_width: int) -> str:
        try:
            part_id, image = self._document.part.get_or_add_image(io.BytesIO(picture.data))
            width = min(Pt(picture.width) if picture.width else image.width, Twips(most_width))
            size = image.scaled_dimensions(width, None)
        except _DAMAGED_PICTURE:
            note_loss("a picture is given only by its description", opening_words(Paragraph([picture])))
            return ""
        inline = CT_Inline.new_pic_inline(next(self._picture_ids), part_id, image.filename, *size)
        inline.docPr.set("descr", xml_safe(picture.description))
        return f"<w:drawing>{etree.tostring(inline, encoding='unicode')}</w:drawing>"
