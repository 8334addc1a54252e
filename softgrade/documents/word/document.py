"""A Word file as a document. Only the paragraphs that change are written anew."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy

from lxml import etree

from softgrade.documents.blocks import Block, LineBreak, Paragraph, Text, plain_text
from softgrade.documents.losses import note_loss
from softgrade.documents.runs import Run
from softgrade.documents.segmenting import segments_of, split_paragraphs
from softgrade.documents.word.body import Body
from softgrade.documents.word.fields import part_fields_from_text
from softgrade.documents.word.from_blocks import BodyWriter
from softgrade.documents.word.markup import Element, W
from softgrade.documents.word.package import Package
from softgrade.documents.word.pieces import Look, Piece
from softgrade.documents.word.refilling import copy_text_boxes, refill, without_drop_cap
from softgrade.documents.word.styles import Styles
from softgrade.errors import SoftgradeError
from softgrade.limits import LONGEST_LINE
from softgrade.text.files import check_words, count_words

_TRACKED_CHANGES = [W + name for name in ("ins", "del", "moveFrom", "moveTo")]


def read(data: bytes, name: str, encoding: str | None) -> "Word":
    """The document in a .docx file, which names its own encoding."""
    return Word(data, name)


class Word:
    """The Word file whose bytes are `data`. Messages call it `name`."""

    format = "docx"

    def __init__(self, data: bytes, name: str) -> None:
        self._package = Package(data, name)
        self._root: Element = self._package.root
        _check(self._root, name)
        part_fields_from_text(self._root)
        self._styles = Styles(self._package.xml(self._package.related("styles")))
        self._body = Body(self._root, self._package, self._styles)
        self._paragraphs = split_paragraphs((_runs(found.pieces), found.kind) for found in self._body.paragraphs)
        self.segments = segments_of(self._paragraphs)

    def render(
        self, outputs: Sequence[str], appendix: Sequence[Block] = (), label: str = "", label_size: int = 0
    ) -> bytes:
        """The file with the outputs in place. An `appendix`, such as a glossary, is set in the file's own styles.

        A `label` is the last line. It is `label_size` points high, or else as high as the text.
        """
        root = self._rewritten(outputs)
        body = root.find(W + "body")
        end = len(body) - (len(body) > 0 and body[-1].tag == W + "sectPr")
        if appendix or label:
            writer = self._writer()
            added = writer.elements(appendix)
            if label_size:
                writer.body_font = ("", f'<w:sz w:val="{2 * label_size}"/>')
            body[end:end] = added + writer.elements([Paragraph([Text(label)])] if label else [])
        return self._package.with_body(root)

    def blocks(self, outputs: Sequence[str]) -> list[Block]:
        for what, place in self._body.losses:
            note_loss(what, place)
        return Body(self._rewritten(outputs), self._package, self._styles, applies_capitals=True).blocks

    def _rewritten(self, outputs: Sequence[str]) -> Element:
        remaining = iter(outputs)
        pairs = zip(self._body.paragraphs, self._paragraphs, strict=True)
        changed = [(found, runs) for found, split in pairs if (runs := split.rewritten(remaining)) is not None]
        root = deepcopy(self._root)
        if not changed:
            return root
        twins = dict(zip(self._root.iter(), root.iter(), strict=True))
        for found, runs in changed:
            if found.drop_cap is not None:
                runs = without_drop_cap(runs, twins[found.drop_cap])
            refill([found.element, *found.continuations], runs, twins)
        copy_text_boxes(root)
        return root

    def _writer(self) -> BodyWriter:
        """One for the style, typeface and size that most of the running text has."""
        styles: Counter[str] = Counter()
        looks: Counter[Look] = Counter()
        for found in self._body.paragraphs:
            style_id = self._styles.of(found.element)
            is_list = self._styles.setting(found.element, style_id, "w:pPr/w:numPr") is not None
            for piece in found.pieces if found.kind == "body" else ():
                length = 0 if piece.whole else len(plain_text(piece.content))
                styles[style_id] += 0 if is_list else length
                looks[piece.look] += length
        numbered = (i for i in self._styles.names if self._styles.inherited(i, "w:pPr/w:numPr") is not None)
        unfit = set(numbered)  # The glossary is not one of the numbered chapters.
        style_ids = {name: style_id for style_id, name in self._styles.names.items() if style_id not in unfit}
        if usual := next((style_id for style_id, length in styles.most_common(1) if length), ""):
            style_ids["body"] = usual
        properties = looks.most_common(1)[0][0].properties if looks else None
        typeface, size = (None if properties is None else properties.find(W + name) for name in ("rFonts", "sz"))
        return BodyWriter(style_ids, (_xml(typeface), _xml(size)))


def _xml(element: Element | None) -> str:
    return "" if element is None else str(etree.tostring(element, encoding="unicode", with_tail=False))


def _check(root: Element, name: str) -> None:
    if next(root.iter(*_TRACKED_CHANGES), None) is not None:
        raise SoftgradeError(f"{name} has tracked changes: accept or reject them in Word first")
    words = 0
    for paragraph in root.iter(W + "p"):
        text = "".join(part.text or "" for part in paragraph.iter(W + "t"))
        if len(text) > LONGEST_LINE:
            raise SoftgradeError(f"{name} has a paragraph that is over the limit of {LONGEST_LINE:,} characters")
        words += count_words(text)
        check_words(words, name)


def _runs(pieces: Sequence[Piece]) -> Iterator[Run]:
    before = ""
    for content, look, whole in pieces:
        texts = [inline for inline in content if isinstance(inline, Text | LineBreak)]
        text = plain_text(texts)
        is_code = any(isinstance(inline, Text) and (inline.style.code or inline.style.maths) for inline in texts)
        if is_code and before[-1:].isdigit() and text[:1].isdigit():  # As in 2½.
            text = f" {text}"
        yield Run(text, look, whole, is_code)
        before = text or before
