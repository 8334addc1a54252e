"""The HTML page: what it shows. `page.html` lays it out."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from softgrade.documents.conversion import as_html
from softgrade.documents.segments import Document
from softgrade.leveling.leveler import MISSED
from softgrade.leveling.records import Notice, Rewrite
from softgrade.text.readability import pooled_readability
from softgrade.text.words import TOKEN


class Version(NamedTuple):
    grade: int
    records: Sequence[Rewrite]
    fkgl: float | None
    hard_words: Sequence[str]


class _Stretch(NamedTuple):
    text: str
    changed: bool
    hard: bool


class _Row(NamedTuple):
    number: int
    opens_paragraph: bool
    is_prose: bool
    is_changed: bool
    source: list[_Stretch]
    output: list[_Stretch]
    flags: list[Notice]


def _stretches(text: str, same: set[int], hard: set[str]) -> list[_Stretch]:
    """A space is marked if the words on both sides of it are."""
    pieces, position, last = [], 0, False
    for place, token in enumerate(TOKEN.finditer(text)):
        changed = place not in same
        pieces += [(text[position : token.start()], changed and last, False)]
        pieces += [(token[0], changed, token[0].lower() in hard)]
        position, last = token.end(), changed
    groups = groupby((piece for piece in pieces if piece[0]), lambda piece: piece[1:])
    return [_Stretch("".join(piece[0] for piece in group), *marks) for marks, group in groups]


def _rows(document: Document, version: Version) -> Iterator[_Row]:
    paragraph, hard = None, set(version.hard_words)
    for segment, record in zip(document.segments, version.records, strict=True):
        before, after = (TOKEN.findall(text.lower()) for text in (record.source, record.output))
        blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        kept, copied = ({block[side] + n for block in blocks for n in range(block.size)} for side in (0, 1))
        if record.source:
            yield _Row(
                record.index + 1,
                segment.paragraph != paragraph,
                segment.is_prose,
                record.source != record.output,
                _stretches(record.source, kept, set()),
                _stretches(record.output, copied, hard),
                list(record.warnings),
            )
        paragraph = segment.paragraph


def page(document: Document, versions: Sequence[Version], kept: Sequence[str], file_name: str | None) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    heading = next((segment.text for segment in document.segments[:1] if not segment.is_prose), None)
    shown = [
        version._asdict()
        | {
            "rows": list(_rows(document, version)),
            "missed": version.fkgl is not None and version.fkgl > version.grade + MISSED,
            "handout": Markup(as_html(document.markdown([record.output for record in version.records]))),
        }
        for version in versions
    ]
    level = pooled_readability(segment.text for segment in document.segments if segment.is_prose).fkgl
    return (
        template.render(title=heading or file_name or "Leveled text", source_fkgl=level, versions=shown, kept=kept)
        + "\n"
    )
