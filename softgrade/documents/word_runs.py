"""The runs of a Word paragraph. A run's `whole` is a list of the elements that it stands for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from docx.oxml.ns import qn

from softgrade.documents.runs import Run

_HINTS = tuple(map(qn, ("w:pPr", "w:rPr", "w:proofErr", "w:lastRenderedPageBreak")))
_UNSEEN_PROPERTIES = tuple(map(qn, ("w:lang", "w:noProof")))
_BREAKS = tuple(map(qn, ("w:br", "w:cr", "w:tab", "w:ptab")))
_CODE = re.compile(r"courier|consolas|menlo|mono(?!type)|(?<!uni)code|verbatim", re.IGNORECASE)
_BLANK = "____"


@dataclass(frozen=True)
class Style:
    """Word splits runs for reasons that a reader never sees, so styles compare by their look alone."""

    look: tuple[object, ...]
    properties: Any = field(compare=False)


def style_names(opened: Any) -> dict[str, str]:
    """In lower case, by their ids."""
    return {style.style_id: (style.name or "").lower() for style in opened.styles}


def is_break(run: Run) -> bool:
    return bool(run.whole) and run.whole[0].tag in _BREAKS


def seen_text(element: Any) -> str:
    """Without that of any text box in it."""
    boxed = {text for box in element.iter(qn("w:txbxContent")) for text in box.iter(qn("w:t"))}
    return "".join(text.text or "" for text in element.iter(qn("w:t"), qn("m:t")) if text not in boxed)


def runs_of(paragraph: Any, names: Mapping[str, str]) -> list[Run]:
    runs: list[Run] = []
    held, open_fields = [], 0  # A field, such as a cross-reference, is spread over several runs.
    for child in paragraph:
        marks = [mark.get(qn("w:fldCharType")) for mark in child.findall(qn("w:fldChar"))]
        if open_fields or "begin" in marks:
            held.append(child)
            open_fields += marks.count("begin") - marks.count("end")
            if not open_fields:
                runs.append(_whole(held))
                held = []
        elif child.tag == qn("w:r"):
            runs += _parts(child, names)
        elif child.tag not in _HINTS:
            runs.append(_whole([child]))
    return [*runs, _whole(held)] if held else runs


def _whole(elements: list[Any]) -> Run:
    text = "".join(map(seen_text, elements))
    return Run(text.strip(), Style((), None), elements, is_code=bool(text) and elements[0].tag.endswith("oMath"))


def _parts(run: Any, names: Mapping[str, str]) -> Iterator[Run]:
    properties = run.find(qn("w:rPr"))
    settings = [] if properties is None else [p for p in properties if p.tag not in _UNSEEN_PROPERTIES]
    style = Style(tuple((setting.tag, *sorted(setting.attrib.items())) for setting in settings), properties)
    is_code = _CODE.search(" ".join([*run.xpath("w:rPr/w:rFonts/@w:ascii"), names.get(run.style, "")]))
    is_underlined = run.xpath("w:rPr/w:u[not(@w:val = 'none')]")
    for part in run:
        text = part.text or ""
        if part.tag == qn("w:noBreakHyphen"):
            yield Run("-", style, [part])
        elif part.tag != qn("w:t"):
            yield from () if part.tag in _HINTS else [Run("", style, [part])]
        elif is_underlined and text.isspace() and len(text) > 2:
            yield Run(_BLANK, style, [part])
        elif is_code and text.strip() == text != "":
            yield Run(text, style, [part], is_code=True)
        else:
            yield Run(text, style)
