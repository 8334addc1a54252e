"""A draft as the JSON API shows it."""

from collections.abc import Container, Iterator
from itertools import groupby
from typing import Literal
from weakref import WeakKeyDictionary

from softgrade.export.handouts import label_of
from softgrade.export.options import Options
from softgrade.leveling import flags
from softgrade.leveling.difficulty import hard_words
from softgrade.leveling.draft import Draft
from softgrade.leveling.options import Option
from softgrade.leveling.requests import usual_grades
from softgrade.leveling.suggestions import suggestions
from softgrade.web import schemas
from softgrade.web.marks import marked
from softgrade.web.open_draft import OpenDraft

_LONGEST_OPENING = 400  # Characters.
_MOST_HARD_WORDS = 12
_ABOVE_GRADE = 0.05  # What rounds to the grade itself is not above it.

# Tabs ask for the summary every second, and it takes a pass over the whole draft. It is kept with its revision.
_known_versions: WeakKeyDictionary[OpenDraft, tuple[int, list[schemas.Version]]] = WeakKeyDictionary()


def summary(draft: OpenDraft, *, since: int | None = None, is_waiting: bool = False) -> schemas.Summary:
    """The draft without its text, and which sentences have changed after the revision `since`."""
    revision = draft.revision  # It is read first: a change that comes during this call is then told again next time.
    shown = {"name", "changed", "state", "problem", "grades", "keep", "avoid", "keep_quotes", "notes"}
    about = draft.about.model_dump(include=shown)
    known = _known_versions.get(draft)
    if known is None or known[0] != revision:
        known = _known_versions[draft] = revision, [_version(draft, grade) for grade in draft.grades]
    return schemas.Summary(
        id=draft.id,
        revision=revision,
        changed_sentences=[] if since is None else draft.changed_since(since),
        share_done=max(draft.share_done, _share_finished(draft)),
        is_waiting=is_waiting,
        level=draft.source_fkgl() or 0,
        versions=known[1],
        **about,
    )


def outline(draft: Draft, known_grades: list[int]) -> schemas.Outline:
    """The source's shape, and what to offer a teacher who has yet to choose from `known_grades`."""
    prose = [
        source.masked(source.text) for source, each in zip(draft.sources, draft.segments, strict=True) if each.is_prose
    ]
    grades = usual_grades(draft.source_fkgl(), known_grades)
    paragraphs = list(_paragraphs(draft))
    opening = " ".join(segment.text for segment in draft.segments[:40] if segment.is_prose)
    if len(opening) > _LONGEST_OPENING:
        opening = opening[:_LONGEST_OPENING].rsplit(" ", 1)[0] + " …"
    return schemas.Outline(
        format=draft.document.format,
        words=sum(paragraph.words for paragraph in paragraphs),
        opening=opening,
        paragraphs=paragraphs,
        usual_grades=grades,
        hard_words=hard_words(prose, min(grades or known_grades))[:_MOST_HARD_WORDS],
    )


def sentence(draft: Draft, index: int) -> schemas.Sentence:
    """The sentence at `index`, with its choice at each grade."""
    state: Literal["waiting", "improving", "finished"] = "finished"
    if not draft.is_finished(index):
        state = "improving" if draft.slots[index].settled else "waiting"
    return schemas.Sentence(
        index=index,
        source=draft.unchanged(index).text,
        is_prose=draft.segments[index].is_prose,
        state=state,
        choices={grade: _choice(draft, index, grade) for grade in draft.grades},
    )


def sentence_detail(draft: Draft, index: int, grade: int) -> schemas.SentenceDetail:
    """The same, with its alternatives at one grade."""
    alternatives = [wording(draft, index, option) for option in draft.alternatives(index, grade)]
    return schemas.SentenceDetail(alternatives=alternatives, **dict(sentence(draft, index)))


def next_suggestion(draft: Draft, grade: int, skipped: Container[int]) -> schemas.Suggestion | None:
    """The one with the biggest gain, among the sentences whose indexes are not `skipped`."""
    left = [suggestion for suggestion in suggestions(draft, grade) if suggestion.index not in skipped]
    if not left:
        return None
    index = left[0].index
    wordings = [wording(draft, index, option) for option in left[0].options]
    return schemas.Suggestion(sentence=sentence(draft, index), wordings=wordings, remaining=len(left))


def wording(draft: Draft, index: int, option: Option) -> schemas.Wording:
    """One of the sentence's options. Doubtful words are marked only if the doubt is worth a teacher's time."""
    is_original = option.text == draft.unchanged(index).text
    is_doubted = bool(flags.check_meaning(option, draft.settings.most_risk))
    faults = option.verdict.faults if option.verdict and is_doubted else ()
    cautions = [caution.message for caution in option.cautions if caution.code in flags.TO_CHECK]
    source = option.text if is_original else draft.sources[index].text
    source_pieces, pieces = marked(source, option.text, faults)

    verdict: Literal["original", "sound", "doubtful", "faulty"] = "sound"
    if is_original:
        verdict = "original"
    elif option.verdict and not option.verdict.intact:
        verdict = "faulty"
    elif is_doubted or cautions:
        verdict = "doubtful"
    return schemas.Wording(
        text=option.text,
        pieces=pieces,
        source_pieces=source_pieces,
        level=option.level,
        risk=option.verdict.risk if option.verdict else None,
        verdict=verdict,
        doubts=[*(fault.message for fault in faults), *cautions],
    )


def _choice(draft: Draft, index: int, grade: int) -> schemas.Choice:
    option, slot = draft.choice(index, grade), draft.slots[index]
    return schemas.Choice(
        to_check=_is_to_check(draft, index, grade),
        is_still_hard=draft.is_still_hard(index, grade),
        is_picked=grade in slot.picked,
        is_approved=option.text in slot.approved,
        notices=list(draft.notices(index, grade)),
        **dict(wording(draft, index, option)),
    )


def _is_to_check(draft: Draft, index: int, grade: int) -> bool:
    if draft.choice(index, grade) is draft.unchanged(index):
        return False
    return any(notice.code in flags.TO_CHECK for notice in draft.notices(index, grade))


def _version(draft: Draft, grade: int) -> schemas.Version:
    indexes = range(len(draft.segments))
    level = draft.fkgl(grade) or 0
    alike = next((grades for grades in draft.same_versions() if grade in grades), [])
    return schemas.Version(
        grade=grade,
        level=level,
        is_above_grade=level >= grade + _ABOVE_GRADE,
        to_check=[index for index in indexes if _is_to_check(draft, index, grade)],
        still_hard=[index for index in indexes if draft.is_still_hard(index, grade)],
        same_as=[other for other in alike if other != grade],
        sign=label_of(draft, grade, Options(label="sign")),
    )


def _share_finished(draft: Draft) -> float:
    finished = sum(len(passage) for passage in draft.passages if draft.is_finished(passage[0]))
    return finished / max(sum(map(len, draft.passages)), 1)


def _paragraphs(draft: Draft) -> Iterator[schemas.Paragraph]:
    """A paragraph is cut where a passage begins within it, so that none is too long to draw at once."""
    passage_starts = {passage[0] for passage in draft.passages}
    for _, group in groupby(range(len(draft.segments)), lambda index: draft.segments[index].paragraph):
        indexes = list(group)
        starts = [index for index in indexes if index == indexes[0] or index in passage_starts]
        for start, stop in zip(starts, [*starts[1:], indexes[-1] + 1], strict=True):
            segments = draft.segments[start:stop]
            words = sum(len(segment.text.split()) for segment in segments)
            yield schemas.Paragraph(start=start, stop=stop, words=words, is_heading=segments[0].is_heading)
