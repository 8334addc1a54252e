"""The teacher's changes to a draft. Each set of changes comes back with the set that undoes it.

So the server keeps no history: each tab undoes its own work, and can still do so after a restart.
"""

from pydantic import TypeAdapter, ValidationError

from softgrade.errors import SoftgradeError
from softgrade.leveling.flags import CHECK_MEANING
from softgrade.leveling.options import Option
from softgrade.notices import Notice
from softgrade.web.models import Models
from softgrade.web.open_draft import OpenDraft
from softgrade.web.problems import Conflict
from softgrade.web.schemas import Changes, GlossaryChange, Line, SentenceChange

_LINE = TypeAdapter(Line)
_UNCHECKED = Notice(CHECK_MEANING, "softgrade could not check this, since its models had not loaded")


def apply_changes(draft: OpenDraft, changes: Changes, models: Models) -> Changes:
    """Makes all of the changes, or none, and saves them.

    Args:
        draft: one that has been started.
        changes: to its sentences and its glossary.
        models: they judge any text that is new. If they haven't loaded, it is flagged as unchecked.

    Returns:
        The changes that undo these.

    Raises:
        Conflict: if somebody else has chosen another text for one of the sentences.
    """
    if any(not change.term for change in changes.glossary):
        raise SoftgradeError("a glossary entry needs a word")
    # Judging takes a moment, in which leveling and other tabs need not wait.
    options = [_option_for(draft, change, models) for change in changes.sentences]
    with draft.changing(change.index for change in changes.sentences):
        for change in changes.sentences:
            _check_is_as_seen(draft, change)
        sentences = []
        for change, option in zip(changes.sentences, options, strict=True):
            sentences += _change_sentence(draft, change, option)
        glossary = [_change_glossary(draft, change) for change in changes.glossary]
        for undo in sentences:
            undo.seen = draft.choice(undo.index, undo.grade).text
    return Changes(sentences=sentences[::-1], glossary=glossary[::-1])


def find_easier(draft: OpenDraft, index: int, grade: int, models: Models) -> None:
    """Asks the models for more alternatives to one sentence, ahead of any leveling."""
    if models.turns is None:
        raise Conflict("the models have not loaded yet")
    with models.turns.at_once() as leveler:
        found = leveler.find_easier(draft, index, grade)
    with draft.changing():
        draft.add_alternatives(index, found)


def _option_for(draft: OpenDraft, change: SentenceChange, models: Models) -> Option | None:
    draft.check_index(change.index)
    draft.choice(change.index, change.grade)  # This refuses a grade that the draft doesn't have.
    if change.text is None:
        return None
    if known := _known_option(draft, change.index, change.text):
        return known
    text = _as_sentence(change.text)
    if known := _known_option(draft, change.index, text):
        return known
    if models.turns is None:
        return Option(text, refusal=_UNCHECKED, cautions=(_UNCHECKED,))  # Leveling must not use it at another grade.
    with models.turns.at_once() as leveler:
        return leveler.judge_typed(draft, change.index, text)


def _known_option(draft: OpenDraft, index: int, text: str) -> Option | None:
    unchanged = draft.unchanged(index)
    return unchanged if text == unchanged.text else draft.slots[index].rewrites.get(text)


def _as_sentence(typed: str) -> str:
    try:
        text = _LINE.validate_python(typed)
    except ValidationError as error:
        raise SoftgradeError(f"that can't be used: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
    if not text:
        raise SoftgradeError("the sentence is empty: type something, or go back to the original")
    return text


def _check_is_as_seen(draft: OpenDraft, change: SentenceChange) -> None:
    """Leveling may have improved on what the teacher saw, and then the teacher wins. Another person's choice stays."""
    if change.seen is None:
        return
    picked = draft.slots[change.index].picked.get(change.grade)
    if (picked and picked.text != change.seen) or not _known_option(draft, change.index, change.seen):
        raise Conflict("this sentence has been changed in another tab: look at it as it is now, and try again")


def _change_sentence(draft: OpenDraft, change: SentenceChange, option: Option | None) -> list[SentenceChange]:
    """Gives the changes that undo this one, the last first."""
    index, grade, slot = change.index, change.grade, draft.slots[change.index]
    before = draft.choice(index, grade).text
    picked_before = before if grade in slot.picked else None
    undo = [SentenceChange(index=index, grade=grade, text=picked_before, approved=before in slot.approved)]

    if option is None:
        slot.picked.pop(grade, None)
    else:
        draft.write(index, grade, option)

    after = draft.choice(index, grade).text
    if after != before and change.approved != (after in slot.approved):
        # An approval holds at every grade that has the text, so it needs undoing too.
        undo.append(SentenceChange(index=index, grade=grade, text=after, approved=not change.approved))
    if change.approved:
        draft.approve(index, grade)
    else:
        slot.approved.discard(after)
    return undo


def _change_glossary(draft: OpenDraft, change: GlossaryChange) -> GlossaryChange:
    undo = GlossaryChange(term=change.term, action="reset")
    others = {}
    for term, definition in draft.definitions.items():
        if term.lower() != change.term.lower():
            others[term] = definition
        elif definition is None:
            undo = GlossaryChange(term=term, action="remove")
        else:
            undo = GlossaryChange(term=term, action="define", definition=definition)

    if change.action == "reset":
        draft.definitions = others
    else:
        draft.define(change.term, change.definition if change.action == "define" else None)
    return undo
