"""Fields (17.16): text that Word works out from an instruction, such as a cross-reference or a form's tick box."""

import re
from copy import deepcopy
from dataclasses import dataclass, field, replace

from softgrade.documents.blocks import Inline, Style, Text, plain_text
from softgrade.documents.maths import fraction, root
from softgrade.documents.scripts import lowered, raised
from softgrade.documents.symbols import decoded
from softgrade.documents.word.markup import NAMESPACES, Element, W, is_on, number, value

BLANK = "________"
_LINK = re.compile(r'\s*HYPERLINK\s+"?([^"\s\\][^"\s]*)')
_SYMBOL = re.compile(r'\s*SYMBOL\s+(\d{1,5})\b(?:.*?\\f\s+"([^"]*)")?')
_EQUATION_PART = re.compile(r"\\(f|r|s\s*\\up|s\s*\\do)\s*\d*\s*\(([^(),;]*)(?:[,;]([^(),;]*))?\)", re.IGNORECASE)


@dataclass
class Field:
    """One that is being read. `form` is its <w:ffData>, if it is part of a form."""

    instruction: str = ""
    form: Element | None = None
    in_result: bool = False
    result: list[Inline] = field(default_factory=list)

    def shown(self) -> list[Inline]:
        """What a reader sees of it.

        >>> plain_text(Field(r"EQ \\f(3,4)").shown())
        '3/4'
        """
        kind = next(iter(self.instruction.upper().split()), "")
        is_empty = not plain_text(self.result).strip()
        if link := _LINK.match(self.instruction):
            return with_link(self.result, link[1])
        if kind == "FORMCHECKBOX" and self.form is not None:
            states = (self.form.find(f"w:checkBox/w:{name}", NAMESPACES) for name in ("checked", "default"))
            return [Text("☒" if is_on(next((state for state in states if state is not None), None)) else "☐")]
        if kind == "FORMDROPDOWN" and self.form is not None:
            entries = [entry.get(W + "val", "") for entry in self.form.iter(W + "listEntry")]
            return [Text(entry) for entry in entries[number(value(self.form, "w:ddList/w:result")) :][:1]]
        if not is_empty:
            return self.result
        if kind == "FORMTEXT":
            return [Text(BLANK)]
        if kind == "EQ":
            return [Text(_EQUATION_PART.sub(_equation_part, self.instruction.strip()[2:].strip()), Style(maths=True))]
        if symbol := _SYMBOL.match(self.instruction):
            return [Text(decoded(chr(int(symbol[1])), symbol[2] or ""))]
        if kind == "MACROBUTTON":
            return [Text(text) for text in self.instruction.strip().split(maxsplit=2)[2:]]
        return self.result


def part_fields_from_text(root: Element) -> None:
    """Gives each mark of a field its own run. Some programs put one in the same run as the sentence around it."""
    for run in root.xpath("//w:r[w:fldChar and w:t]", namespaces=NAMESPACES):
        properties = run.findall(W + "rPr")
        for part in reversed([part for part in run if part not in properties][1:]):
            own_run = run.makeelement(run.tag)
            own_run.extend([*map(deepcopy, properties), part])
            run.addnext(own_run)


def with_link(content: list[Inline], address: str) -> list[Inline]:
    """The content as the words of a link. Its underline only says that it is one, so that goes."""
    return [
        Text(inline.text, replace(inline.style, link=address, underline=False)) if isinstance(inline, Text) else inline
        for inline in content
    ]


def _equation_part(match: re.Match[str]) -> str:
    switch, first, second = match[1].lower(), match[2], match[3]
    if switch == "f":
        space = " " if match.string[: match.start()][-1:].isdigit() else ""
        return space + fraction(first, second or "")
    if switch == "r":
        return root(first) if second is None else root(second, first)
    return raised(first) if switch.endswith("up") else lowered(first)
