"""A Word paragraph as pieces: text that can be rewritten, and things that must be carried over whole."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle, groupby
from typing import NamedTuple

from softgrade.documents.blocks import Inline, LineBreak, NoteMark, Style, Text, plain_text
from softgrade.documents.symbols import UNKNOWN, decoded, is_symbol_font
from softgrade.documents.word import drawings, ink
from softgrade.documents.word.equations import equation_text, symbol_text
from softgrade.documents.word.fields import BLANK, Field, with_link
from softgrade.documents.word.markup import MC, NAMESPACES, Element, M, R, W, is_on, local_name, number
from softgrade.documents.word.package import Package, Relation
from softgrade.documents.word.styles import CellStyle, RunFormat, Styles

_HINTS = {W + name for name in ("pPr", "rPr", "proofErr", "lastRenderedPageBreak", "smartTagPr", "customXmlPr")}
_WRAPPERS = {W + name for name in ("sdt", "smartTag", "customXml", "dir", "bdo")}
# A content control with one of these holds a value, and not running text.
_VALUE_CONTROLS = {
    "showingPlcHdr",
    "dataBinding",
    "dropDownList",
    "comboBox",
    "date",
    "checkbox",
    "citation",
    "picture",
}
_SPACES = re.compile(r"[ \xa0\u2002\u2003]{3,}")
_LEADERS = {"underscore": BLANK, "heavy": BLANK, "hyphen": BLANK, "dot": "........", "middleDot": "........"}
_LOOKS_LIKE_CODE = re.compile(r"[{}=\\]|\w\(|;\s*$|\w_\w|</|^\s*[$#>]")
_UNSEEN_TEXT = "white text, or other text that a reader can't see, was left out"
_LEAST_SHIFT = 2  # Half-points. LibreOffice writes some subscripts so.
_LONGEST_SHIFTED_SCRIPT = 6  # Characters.
_LONGEST_CODE_PHRASE = 4  # Words.


@dataclass(frozen=True, slots=True)
class Look:
    """The style of a Word run, with what it takes to write more text like it."""

    key: tuple[object, ...] = ()
    wrappers: tuple[Element, ...] = ()  # The content controls and the like that it is in, from the outermost in.
    properties: Element | None = field(default=None, compare=False)


class Piece(NamedTuple):
    content: list[Inline]
    look: Look
    whole: list[Element] | None  # The elements that it stands for, unless it is only text.


class Source(NamedTuple):
    """What the paragraphs of one part of the file refer to."""

    package: Package
    styles: Styles
    relations: Mapping[str, Relation]
    note_label: Callable[[Element], str]
    applies_capitals: bool  # Whether All Caps text is given as it is printed, or as it was typed.


class ParagraphReader:
    """Reads one <w:p>, whose style is `style_id`, and which takes `cell` from a table.

    Attributes:
        pieces: all of it, in order.
        boxes: the <w:txbxContent> of each text box that hangs from it.
        losses: what it has that only a Word file can hold.
        is_code: whether it is a line of a program.
    """

    def __init__(self, paragraph: Element, style_id: str, cell: CellStyle, source: Source) -> None:
        self._paragraph, self._style_id, self._cell, self._source = paragraph, style_id, cell, source
        self._fields: list[Field] = []
        self.boxes: list[Element] = []
        self.losses: list[str] = []
        self.has_page_break = False
        self._fixed_width_is_code, self.is_code = self._find_code()
        self.pieces = list(self._pieces(paragraph, ()))

    def _format(self, run: Element) -> RunFormat:
        """A few characters that are moved off the line of those before them are a superscript or a subscript."""
        styles = self._source.styles
        format = styles.run_format(run.find(W + "rPr"), self._style_id, self._cell)
        before = next(run.itersiblings(W + "r", preceding=True), None) if format.shift else None
        if before is None or len("".join(run.itertext()).strip()) > _LONGEST_SHIFTED_SCRIPT:
            return format
        shift = format.shift - styles.run_format(before.find(W + "rPr"), self._style_id, self._cell).shift
        if abs(shift) < _LEAST_SHIFT:
            return format
        return format._replace(style=replace(format.style, script="super" if shift > 0 else "sub"))

    def _find_code(self) -> tuple[bool, bool]:
        """A fixed-width font marks code, unless it is used for plain sentences, as in a typed letter."""
        fixed = other = ""
        in_code_style = self._source.styles.is_for_code(self._style_id)
        for run in self._paragraph.iterchildren(W + "r"):
            text = _text_in(run)
            if in_code_style or self._format(run).is_fixed_width:
                fixed += text
            else:
                other += text
        looks_like_code = bool(_LOOKS_LIKE_CODE.search(fixed))
        if other.strip():
            return looks_like_code or len(fixed.split()) <= _LONGEST_CODE_PHRASE, False
        return False, looks_like_code and not fixed.rstrip().endswith((".", "?", "!"))

    def _pieces(self, parent: Element, wrappers: tuple[Element, ...]) -> Iterator[Piece]:
        held: list[Element] = []  # A field is spread over several runs.
        content: list[Inline] = []
        for child in parent:
            if child.tag in _HINTS:
                continue
            if held or (child.tag == W + "r" and child.find(W + "fldChar") is not None):
                held.append(child)
                content += self._shown(child)
                if not self._fields:
                    yield Piece(content, Look(wrappers=wrappers), held)
                    held, content = [], []
            elif child.tag == W + "r":
                yield from self._run_pieces(child, wrappers)
            elif child.tag in _WRAPPERS and _holds_running_text(child):
                yield from self._pieces(inside(child), (*wrappers, child))
            else:
                yield Piece(self._shown(child), Look(wrappers=wrappers), [child])
        if held:  # The field goes on in the next paragraph, as a table of contents does.
            content += [inline for unclosed in self._fields for inline in unclosed.result]
            self._fields = []
            yield Piece(content, Look(wrappers=wrappers), held)

    def _run_pieces(self, run: Element, wrappers: tuple[Element, ...]) -> Iterator[Piece]:
        format = self._format(run)
        look = Look(format.key, wrappers, run.find(W + "rPr"))
        for part in run:
            if part.tag not in _HINTS:
                content = self._part(part, format)
                is_special = format.style.script or is_symbol_font(format.font) or self._style(format).code
                is_text = part.tag == W + "t" and not is_special and plain_text(content) == (part.text or "")
                yield Piece(content, look, None if is_text else [part])

    def _style(self, format: RunFormat) -> Style:
        return replace(format.style, code=True) if format.is_fixed_width and self._fixed_width_is_code else format.style

    def _shown(self, element: Element) -> list[Inline]:
        """What a reader sees of a run, or of an element that holds runs."""
        if element.tag == W + "r":
            return self._run(element)
        if element.tag == M + "oMath":
            return self._in_field(self._equation(element))
        if element.tag == M + "oMathPara":
            lines = [inline for line in element.findall(M + "oMath") for inline in (LineBreak(), *self._shown(line))]
            return lines[1:]
        if element.tag in _HINTS or element.tag in (W + "sdtPr", W + "sdtEndPr", W + "del", W + "moveFrom"):
            return []
        children = _chosen(element) if element.tag == MC + "AlternateContent" else element
        content = [inline for child in children for inline in self._shown(child)]
        if element.tag == W + "fldSimple":
            return self._in_field(Field(element.get(W + "instr", ""), result=content).shown())
        if element.tag == W + "hyperlink":
            relation = self._source.relations.get(element.get(R + "id"))
            return with_link(content, relation.target if relation and relation.is_external else "")
        return content

    def _equation(self, equation: Element) -> list[Inline]:
        formats = {run: self._format(run) for run in equation.iter(M + "r")}
        unseen = {run for run, format in formats.items() if self._is_unseen(format)}
        if unseen:
            self.losses.append(_UNSEEN_TEXT)
        unseen |= {run for run, format in formats.items() if format.is_hidden}
        if formats and len(unseen) == len(formats):
            return []
        text = equation_text(equation, unseen)
        before = equation.getprevious()
        space = " " if before is not None and before.tag == M + "oMath" else ""
        return [Text(space + text, Style(maths=True))] if text else []

    def _run(self, run: Element) -> list[Inline]:
        format = self._format(run)
        content: list[Inline] = []
        for part in run:
            mark = part.get(W + "fldCharType") if part.tag == W + "fldChar" else None
            if mark == "begin":
                self._fields.append(Field(form=part.find(W + "ffData")))
            elif mark == "separate" and self._fields:
                self._fields[-1].in_result = True
            elif mark == "end" and self._fields:
                shown = self._fields.pop().shown()
                content += [] if format.is_hidden else self._in_field(shown)
            elif part.tag == W + "instrText" and self._fields:
                self._fields[-1].instruction += part.text or ""
            else:
                content += self._in_field(self._part(part, format))
        return content

    def _in_field(self, content: list[Inline]) -> list[Inline]:
        """Inside a field, content is held until the field ends. That of its instruction is never shown."""
        if not self._fields:
            return content
        if self._fields[-1].in_result:
            self._fields[-1].result += content
        return []

    def _part(self, part: Element, format: RunFormat) -> list[Inline]:
        """What a reader sees of one child of a run."""
        if format.is_hidden:
            return []
        style = self._style(format)
        match local_name(part):
            case "t" if part.getparent() in self._prompt_runs:
                self.losses.append("the prompt in an unfilled form field is shown as a blank")
                return [Text(self._prompt_runs[part.getparent()])]
            case "t" if _is_lined(format) and part.getparent() in self._blank_runs:
                return [Text(self._blank_runs[part.getparent()], replace(style, underline=False))]
            case "t":
                return self._text(part.text or "", format)
            case "tab" | "ptab":
                blank = self._leader(part) or (BLANK if style.underline else "")
                return [Text(blank, replace(style, underline=False)) if blank else Text("\t", style)]
            case "br" | "cr":
                self.has_page_break |= part.get(W + "type") == "page"
                return [LineBreak()]
            case "noBreakHyphen":
                return [Text("-", style)]
            case "sym":
                return self._signs(symbol_text(part), style)
            case "footnoteReference" | "endnoteReference":
                label = self._source.note_label(part)
                return [NoteMark(label)] if label else []
            case "ruby":
                base = [inline for half in part.findall(W + "rubyBase") for inline in self._shown(half)]
                guide = [inline for half in part.findall(W + "rt") for inline in self._shown(half)]
                return [*base, Text(f"({plain_text(guide)})", style)]
            case "AlternateContent":
                return [inline for child in _chosen(part) for inline in self._part(child, format)]
            case "drawing" | "pict" | "object":
                return self._drawing(part)
        return []

    def _text(self, text: str, format: RunFormat) -> list[Inline]:
        style = self._style(format)
        if text.strip() and self._is_unseen(format):
            self.losses.append(_UNSEEN_TEXT)
            is_blacked_out = format.is_highlighted
            return [Text(BLANK)] if _is_lined(format) or is_blacked_out else []
        if text.strip() and format.is_highlighted:
            self.losses.append("highlighting was left out")
        if format.is_in_capitals and self._source.applies_capitals and not is_symbol_font(format.font):
            text = _in_capitals(text)
        if style.underline and _SPACES.search(text):
            return [Text(_SPACES.sub(BLANK, text), replace(style, underline=bool(text.strip())))]
        if is_symbol_font(format.font):
            return self._signs(decoded(text, format.font), style)
        return [Text(text.replace("\n", " "), style)] if text else []

    def _signs(self, text: str, style: Style) -> list[Inline]:
        if UNKNOWN in text:
            self.losses.append(f"a sign in a picture font is shown as {UNKNOWN}")
        return [Text(text, style)]

    def _is_unseen(self, format: RunFormat) -> bool:
        return ink.is_unseen(format, self._paragraph, self._style_id, self._cell, self._source.styles)

    @cached_property
    def _prompt_runs(self) -> dict[Element, str]:
        """What to show for each run of a prompt such as "Click here to enter text": one blank for them all."""
        shown: dict[Element, str] = {}
        for control, group in groupby(self._paragraph.iter(W + "r"), _control_around):
            if control is not None and is_on(control.find("w:sdtPr/w:showingPlcHdr", NAMESPACES)):
                prompt = [run for run in group if _text_in(run) and not self._format(run).is_hidden]
                shown |= dict.fromkeys(prompt, "") | dict.fromkeys(prompt[:1], BLANK)
        return shown

    @cached_property
    def _blank_runs(self) -> dict[Element, str]:
        """What to show for each run of a row of underlined or boxed spaces, which Word may have split anywhere."""
        runs = [run for run in self._paragraph.iter(W + "r") if _text_in(run) and not self._format(run).is_hidden]
        shown: dict[Element, str] = {}
        for is_lined, stretch in groupby(runs, lambda run: _is_lined(self._format(run))):
            alike = list(stretch) if is_lined else []
            for is_space, group in groupby(alike, lambda run: _text_in(run).isspace()):
                row = list(group)
                # Two spaces between underlined words are only spaces.
                if is_space and sum(len(_text_in(run)) for run in row) >= (2 if row == alike else 3):
                    shown |= dict.fromkeys(row, "") | {row[0]: BLANK}
        return shown

    def _leader(self, tab: Element) -> str:
        """The line or the dots that a tab draws on its way, if any."""
        if tab.tag == W + "ptab":
            return _LEADERS.get(tab.get(W + "leader"), "")
        return _LEADERS.get(next(self._tab_leaders, ""), "")

    @cached_property
    def _tab_leaders(self) -> Iterator[str]:
        """We don't know the text's width. With fewer tabs than stops, we take it that the text runs past the first."""
        stops = {}
        inherited = self._source.styles.inherited(self._style_id, "w:pPr/w:tabs")
        for stop in [
            *([] if inherited is None else inherited),
            *self._paragraph.iterfind("w:pPr/w:tabs/*", NAMESPACES),
        ]:
            stops[number(stop.get(W + "pos"))] = stop
        kept = [stop for _, stop in sorted(stops.items()) if stop.get(W + "val") not in ("clear", "num", "bar")]
        tabs = len(self._paragraph.findall(".//w:r/w:tab", NAMESPACES))
        return cycle([stop.get(W + "leader", "") for stop in kept[-tabs:]])

    def _drawing(self, drawing: Element) -> list[Inline]:
        parts = list(drawings.parts_of(drawing))
        if drawings.is_hidden(parts):
            return []
        boxes = [part for part in parts if part.tag == W + "txbxContent"]
        self.boxes += boxes
        content = drawings.shown(parts, self._source.relations, self._source.package)
        if not content and not boxes:
            self.losses.append("a drawn shape or line was left out")
        return content


def inside(wrapper: Element) -> Element:
    """The element that holds a wrapper's content."""
    content = wrapper.find(W + "sdtContent")
    return wrapper if content is None else content


def _text_in(run: Element) -> str:
    return "".join(part.text or "" for part in run.iterchildren(W + "t"))


def _is_lined(format: RunFormat) -> bool:
    return format.style.underline or format.is_boxed


def _in_capitals(text: str) -> str:
    """The sign for micro stays, since its capital looks like that for mega. So does ß, which has no single capital."""
    return "".join(letter if letter in "µμ" or len(letter.upper()) > 1 else letter.upper() for letter in text)


def _control_around(run: Element) -> Element | None:
    return next(run.iterancestors(W + "sdt"), None)


def _holds_running_text(wrapper: Element) -> bool:
    is_value = any(local_name(setting) in _VALUE_CONTROLS for setting in wrapper.iterfind("w:sdtPr/*", NAMESPACES))
    return not is_value and wrapper.find(".//w:t", NAMESPACES) is not None


def _chosen(alternatives: Element) -> list[Element]:
    """Word offers new features twice. We know its new drawings, and otherwise read what is for older programs."""
    choice, fallback = alternatives.find(MC + "Choice"), alternatives.find(MC + "Fallback")
    if choice is not None and (fallback is None or choice.find(".//w:drawing", NAMESPACES) is not None):
        return list(choice)
    return [] if fallback is None else list(fallback)
