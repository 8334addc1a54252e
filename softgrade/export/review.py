"""The review page: the source beside each version on screen, and clean handouts in print. It has no script."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from softgrade.export.handouts import handout, title_of
from softgrade.export.html_blocks import html_of
from softgrade.export.marking import Stretch, marked
from softgrade.export.options import Options
from softgrade.leveling import flags
from softgrade.leveling.draft import Draft
from softgrade.leveling.glossary import Entry
from softgrade.verification.protocol import Span


class _Row(NamedTuple):
    number: int
    opens_paragraph: bool
    is_heading: bool
    is_prose: bool
    is_changed: bool
    is_still_hard: bool
    source: list[Stretch]
    output: list[Stretch]
    to_check: list[str]  # Why it should be read beside its source.
    remarks: list[str]


class _Version(NamedTuple):
    grade: int
    fkgl: float | None
    is_missed: bool
    hard_words: list[str]
    glossary: list[Entry]
    rows: list[_Row]
    handout: Markup
    label: str


def write(draft: Draft, grades: Sequence[int], options: Options) -> bytes:
    """One page that fetches nothing. `review.html` lays it out."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("review.html").render(
        title=title_of(draft),
        source_fkgl=draft.source_fkgl(),
        versions=[_version(draft, grade, options) for grade in grades],
        same_versions=[same for same in draft.same_versions() if set(same) <= set(grades)],
        kept=draft.settings.keep.listed,
    )
    return f"{page}\n".encode()


def _version(draft: Draft, grade: int, options: Options) -> _Version:
    fkgl, hard_words, printed = draft.fkgl(grade), draft.hard_words(grade), handout(draft, grade, options)
    return _Version(
        grade=grade,
        fkgl=fkgl,
        is_missed=fkgl is not None and fkgl > grade + flags.MISSED,
        hard_words=hard_words,
        glossary=draft.glossary(grade) if options.glossary else [],
        rows=list(_rows(draft, grade, set(hard_words))),
        handout=Markup(html_of(printed.blocks)),
        label=printed.label,
    )


def _rows(draft: Draft, grade: int, hard_words: set[str]) -> Iterator[_Row]:
    paragraph = None
    for index, segment in enumerate(draft.segments):
        if not segment.text:
            continue
        choice, notices = draft.choice(index, grade), draft.notices(index, grade)
        is_changed = choice.text != segment.text
        source = draft.sources[index].text if is_changed else segment.text  # The verifier's places are in this.
        doubts: tuple[Span | None, Span | None] = (None, None)
        if choice.verdict and choice.verdict.faults and any(notice.code in flags.TO_CHECK for notice in notices):
            doubts = (choice.verdict.faults[0].source, choice.verdict.faults[0].output)
        source_stretches, output_stretches = marked(source, choice.text, doubts, hard_words)
        yield _Row(
            number=index + 1,
            opens_paragraph=segment.paragraph != paragraph,
            is_heading=segment.is_heading,
            is_prose=segment.is_prose,
            is_changed=is_changed,
            is_still_hard=draft.is_still_hard(index, grade),
            source=source_stretches,
            output=output_stretches,
            to_check=[_reason(notice.message) for notice in notices if notice.code in flags.TO_CHECK],
            remarks=[notice.message for notice in notices if notice.code not in flags.TO_CHECK],
        )
        paragraph = segment.paragraph


def _reason(message: str) -> str:
    """Without the words that the page's own label says already."""
    return message.removeprefix("check the meaning").removeprefix(": ")
