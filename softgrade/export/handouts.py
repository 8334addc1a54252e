"""One version of a draft as pupils get it: its text, its glossary and its label."""

import re
from typing import NamedTuple

from softgrade.documents.blocks import Block, Heading, Paragraph, Style, Text
from softgrade.export.options import Options
from softgrade.leveling.draft import Draft

SIGNS = "●▲■◆★○△□◇☆▼▽"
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
    """The signs go to the draft's grades from the lowest up, so a version has the same one in every file."""
    if options.label == "sign":
        return SIGNS[sorted(draft.grades).index(grade)]
    return f"Grade {grade}" if options.label == "grade" else ""


def is_sign(label: str) -> bool:
    """Whether a label is one of the neutral signs, which are printed large."""
    return len(label) == 1 and label in SIGNS


def title_of(draft: Draft) -> str:
    """The opening heading, or else the source file's name."""
    opening = next((segment.text for segment in draft.document.segments[:1] if not segment.is_prose), "")
    return opening or (draft.origin.name if draft.origin else "Leveled text")


def is_safe_address(address: str) -> bool:
    """Whether a link leads to a web page or a mailbox. Any other kind could run something, so it is not written."""
    return bool(_SAFE_ADDRESS.match(address))
