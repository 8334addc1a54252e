"""Blocks as ReportLab's flowables, which it pours into pages."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import PIL.Image
from reportlab import platypus
from reportlab.lib.colors import HexColor, black
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable

from softgrade.documents import blocks as model
from softgrade.documents.blocks import Block, Inline, LineBreak, Picture, Style, Text, opening_words
from softgrade.documents.losses import note_loss
from softgrade.export.pdf import tables
from softgrade.export.pdf.fonts import BODY_FONT, BOLD_FONT, CODE_FONT, Lettering
from softgrade.export.pdf.grid import LINE_COLOUR

_BODY_SIZE = 11.5
_LEADING = 1.5
_HEADING_SCALES = (1.75, 1.3, 1.14, 1, 1, 1)
_HEADING_COLOUR = HexColor("#1c3552")
_LIST_INDENT = 2.2  # In ems.
_LONGEST_STRETCH = 12_000  # Characters. ReportLab lays out all that is left of a paragraph again on every page.


@dataclass(frozen=True)
class Setting:
    """The room that blocks are set in, and their type."""

    width: float
    size: float = _BODY_SIZE
    font: str = BODY_FONT
    spacing: float = 0.75  # After a paragraph, in ems.


class Typesetter:
    """`page_height` is the height in points that text may fill."""

    def __init__(self, lettering: Lettering, page_height: float) -> None:
        self._lettering = lettering
        self._page_height = page_height
        self._styles: dict[object, ParagraphStyle] = {}

    def handout(self, blocks: Sequence[Block], width: float) -> list[Flowable]:
        """One handout's flowables. An empty one still has its page."""
        story: list[Flowable] = []
        for is_break, group in groupby(blocks, key=lambda block: isinstance(block, model.PageBreak)):
            if not is_break:
                story += [platypus.PageBreak()] if story else []
                story += self._flowables(list(group), Setting(width))
        return story or [platypus.Spacer(1, 1)]

    def _flowables(self, blocks: Sequence[Block], setting: Setting) -> list[Flowable]:
        flowables: list[Flowable] = []
        for before, block in zip([None, *blocks], blocks, strict=False):
            if isinstance(block, model.Note) and not isinstance(before, model.Note):
                flowables.append(_rule("30%"))
            flowables += self._block(block, setting)
        return flowables

    def _block(self, block: Block, setting: Setting) -> Iterator[Flowable]:
        match block:
            case model.Heading(_, level):
                size = setting.size * _HEADING_SCALES[min(level, 6) - 1]
                look = {"leading": 1.25 * size, "spaceBefore": size, "spaceAfter": 0.5 * size}
                yield platypus.CondPageBreak(4 * size + 50)  # A heading does not end a page.
                heading = replace(setting, size=size, font=BOLD_FONT)
                yield from self._text(block, heading, "", 0, textColor=_HEADING_COLOUR, **look)
            case model.Paragraph():
                yield from self._text(block, setting)
            case model.ListItem(_, label, depth):
                step = _LIST_INDENT * setting.size
                yield from self._text(block, setting, label, indent=min(step * (depth + 1), setting.width / 2))
            case model.Code(text):
                code = replace(setting, size=0.85 * setting.size, font=CODE_FONT)
                yield from self._text(model.Paragraph(_code_content(text)), code, indent=setting.size)
            case model.Rule():
                yield _rule("100%")
            case model.Note(inner, label):
                small = replace(setting, size=0.85 * setting.size)
                first, *others = inner or [model.Paragraph([])]
                if not isinstance(first, model.Paragraph):
                    first, others = model.Paragraph([]), list(inner)
                marked = model.Paragraph([model.NoteMark(label), Text(" "), *first.content])
                yield from self._flowables([marked, *others], small)
            case model.Quote(inner) | model.Box(inner):
                inside = replace(setting, width=max(setting.width - 2 * tables.BOX_PADDING, setting.width / 2))
                if flowables := self._flowables(inner, inside):
                    yield tables.boxed(flowables, setting.width, inside.width, is_quote=isinstance(block, model.Quote))
            case model.Table():

                def set_cell(cell: model.Cell, width: float, size: float) -> list[Flowable]:
                    font = BOLD_FONT if cell.is_header else BODY_FONT
                    return self._flowables(cell.blocks, Setting(width, size, font, spacing=0.4))

                yield from tables.set_table(block, setting.width, min(setting.size, 0.9 * _BODY_SIZE), set_cell)

    def _text(
        self, block: model.TextBlock, setting: Setting, label: str = "", indent: float = 0, **look: object
    ) -> Iterator[Flowable]:
        """The block's text, with each of its pictures on a line of its own."""
        stretch: list[Inline] = []
        for inline in block.content:
            image = self._image(inline, setting.width - indent, block) if isinstance(inline, Picture) else None
            if image is None:
                stretch.append(inline)
                continue
            yield from self._paragraphs(stretch, setting, label, indent, look)
            yield image
            stretch, label = [], ""
        yield from self._paragraphs(stretch, setting, label, indent, look)

    def _paragraphs(
        self, content: list[Inline], setting: Setting, label: str, indent: float, look: dict[str, object]
    ) -> Iterator[Flowable]:
        size = setting.size
        look = {"leading": _LEADING * size, "spaceAfter": setting.spacing * size, "leftIndent": indent} | look
        if label:
            # The label hangs in the indent. Spaces that cannot break fill the rest of it.
            hang = min(indent, _LIST_INDENT * size)
            gap = max(0.4 * size, hang - stringWidth(label, setting.font, size))
            spacer = f'<font size="{size * gap / stringWidth(" ", setting.font, size) / 4:.2f}">{"&nbsp;" * 4}</font>'
            label = self._lettering.markup([Text(label)], setting.font, size) + spacer
        for stretch in _stretches(content):
            markup = label + self._lettering.markup(stretch, setting.font, size)
            if markup.strip():
                yield platypus.Paragraph(
                    markup, self._style(setting, look | {"firstLineIndent": -hang if label else 0})
                )
            label = ""

    def _style(self, setting: Setting, look: dict[str, object]) -> ParagraphStyle:
        key = (setting.font, setting.size, *look.items())
        if key not in self._styles:
            look = {"textColor": black, "allowWidows": False} | look
            self._styles[key] = ParagraphStyle("", fontName=setting.font, fontSize=setting.size, **look)
        return self._styles[key]

    def _image(self, picture: Picture, room: float, block: Block) -> Flowable | None:
        try:
            with PIL.Image.open(io.BytesIO(picture.data)) as opened:
                opened.load()
                pixels_across, pixels_down = opened.size
        except (OSError, PIL.Image.DecompressionBombError):
            note_loss("a picture is given only by its description", opening_words(block))
            return None
        tallest = 0.7 * self._page_height
        width = min(picture.width or 0.75 * pixels_across, room, tallest * pixels_across / pixels_down)
        image = platypus.Image(io.BytesIO(picture.data), width, width * pixels_down / pixels_across, hAlign="CENTER")
        image.spaceBefore, image.spaceAfter = 4, 10
        return image


def _rule(width: str) -> Flowable:
    return platypus.HRFlowable(width, thickness=0.6, color=LINE_COLOUR, spaceBefore=16, spaceAfter=8, hAlign="LEFT")


def _code_content(text: str) -> list[Inline]:
    content: list[Inline] = []
    for line in text.expandtabs(4).rstrip("\n").split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        content += [Text("\xa0" * indent + line[indent:].replace("  ", "\xa0 "), Style(code=True)), LineBreak()]
    return content[:-1]


def _stretches(content: list[Inline]) -> Iterator[list[Inline]]:
    """The content, cut at a space or a line's end every few pages."""
    stretch: list[Inline] = []
    length = 0
    for inline in content:
        while isinstance(inline, Text) and (cut := inline.text.find(" ", max(0, _LONGEST_STRETCH - length))) >= 0:
            yield [*stretch, Text(inline.text[:cut], inline.style)]
            stretch, length, inline = [], 0, Text(inline.text[cut + 1 :], inline.style)
        if isinstance(inline, LineBreak) and length > _LONGEST_STRETCH:
            yield stretch
            stretch, length = [], 0
            continue
        stretch.append(inline)
        length += len(inline.text) if isinstance(inline, Text) else 60  # A line break takes up to a line's room.
    yield stretch
