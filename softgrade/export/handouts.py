"""One version of a draft as pupils get it: its text, its glossary and its label."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from softgrade.documents.blocks import Block, Heading, Paragraph, Style, Text
from softgrade.export.options import Options
from softgrade.leveling.draft import Draft

SIGNS = {
    "●": "circle",
    "▲": "triangle",
    "■": "square",
    "◆": "diamond",
    "★": "star",
    "○": "open-circle",
    "△": "open-triangle",
    "□": "open-square",
    "◇": "open-diamond",
    "☆": "open-star",
    "▼": "down-triangle",
    "▽": "open-down-triangle",
}
SIGN_SIZE = 32  # Points. A teacher sorts a pile of copies by the sign, at arm's length.
_BLANK = "_" * 30
_SAFE_ADDRESS = re.compile(r"(?:https?://|mailto:)[^\x00-\x1f]+\Z", re.IGNORECASE)


class Handout(NamedTuple):
    blocks: list[Block]  # They end with the glossary, if that was asked for.
    label: str  # Empty, "Grade 3", or a sign.
    title: str  # For the file's properties.


def handout(draft: Draft, grade: int, options: Options) -> Handout:
    """The version at one grade.

    >>> from softgrade.documents.formats import parse_document
    >>> handout(Draft(parse_document("Ants\\n\\nAnts dig."), [3, 5]), 5, Options(label="sign"))[1:]
    ('▲', 'Ants')
    """
    blocks = [*draft.document.blocks(draft.outputs(grade)), *glossary_blocks(draft, grade, options)]
    return Handout(blocks, label_of(draft, grade, options), title_of(draft))


def glossary_blocks(draft: Draft, grade: int, options: Options) -> list[Block]:
    """None unless it was asked for and has entries. A term with no definition gets a line to write one on."""
    entries = draft.glossary(grade) if options.glossary else []
    lines = [Paragraph([Text(e.term, Style(bold=True)), Text(f": {e.definition or _BLANK}")]) for e in entries]
    return [Heading([Text("Glossary")], level=2), *lines] if lines else []


def appendix(draft: Draft, grade: int, options: Options) -> list[Block]:
    """What follows the text in a format that has no footer: the glossary, and then the label."""
    label = label_of(draft, grade, options)
    return [*glossary_blocks(draft, grade, options), *([Paragraph([Text(label)])] if label else [])]


def label_of(draft: Draft, grade: int, options: Options) -> str:
    """What is printed on a version's copies, if anything."""
    if options.label == "sign":
        return _sign_of(grade, draft.grades)
    return f"Grade {grade}" if options.label == "grade" else ""


def is_sign(label: str) -> bool:
    """Whether a label is one of the neutral signs, which are printed large."""
    return label in SIGNS


def file_name_ending(grades: Sequence[int], all_grades: Sequence[int], options: Options) -> str:
    """What tells apart the files of a draft's versions. Copies that hide the grade hide it in their names too.

    >>> [file_name_ending([5, 3], [3, 5, 7], Options(label=label)) for label in ("grade", "sign")]
    ['grade-5-3', 'triangle-circle']
    """
    if options.label == "sign":
        return "-".join(SIGNS[_sign_of(grade, all_grades)] for grade in grades)
    return "-".join(["grade", *map(str, grades)])


def _sign_of(grade: int, all_grades: Sequence[int]) -> str:
    """The signs go to the grades from the lowest up, so a version has the same one in every file."""
    return list(SIGNS)[sorted(all_grades).index(grade)]


def title_of(draft: Draft) -> str:
    """The opening heading, or else the source file's name."""
    opening = next((segment.text for segment in draft.document.segments[:1] if not segment.is_prose), "")
    return opening or (draft.origin.name if draft.origin else "Leveled text")


def is_safe_address(address: str) -> bool:
    """Whether a link leads to a web page or a mailbox. Any other kind could run something, so it is not written."""
    return bool(_SAFE_ADDRESS.match(address))
