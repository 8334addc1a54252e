"""A draft's slots to and from their stored form, even if the source is now split into sentences differently."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from softgrade.leveling.draft import Draft, Slot
from softgrade.leveling.flags import CHECK_MEANING
from softgrade.leveling.options import Option
from softgrade.notices import Notice
from softgrade.text.alignment import edits_between
from softgrade.text.sentences import sentences
from softgrade.web.draft_file import StoredSentence

_SPLIT_ANEW = Notice(CHECK_MEANING, "check the meaning: an upgrade moved the place where this sentence begins or ends")


def stored_sentence(draft: Draft, index: int) -> StoredSentence:
    """The slot at `index`, as it is stored."""
    slot = draft.slots[index]
    return StoredSentence(
        source=draft.segments[index].text,
        rewrites=draft.rewrites(index),
        settled={grade: options[0].text for grade, options in slot.settled.items()},
        picked={grade: option.text for grade, option in slot.picked.items()},
        approved=sorted(slot.approved),
        obstacle=slot.obstacle,
        finished=slot.finished,
    )


def restore(draft: Draft, stored: Sequence[StoredSentence]) -> list[str]:
    """Fills a new draft's slots. A stored sentence goes only to text that has the same letters.

    Args:
        draft: of the same source file, as this release reads it.
        stored: the sentences as some release stored them.

    Returns:
        A note, which quotes it, for each of the teacher's edits that has no place any more.
    """
    notes = []
    old_letters = [_letters(sentence.source) for sentence in stored]
    new_letters = [_letters(segment.text) for segment in draft.segments]
    for old, new in _corresponding(old_letters, new_letters):
        run = [stored[index] for index in old]
        if len(old) == len(new) == 1 and run[0].source == draft.segments[new[0]].text:
            draft.slots[new[0]] = _slot(run[0], draft.unchanged(new[0]))
            continue
        for index in new:
            draft.slots[index].finished = all(sentence.finished for sentence in run)
        for grade in draft.grades:
            if not _carry_over(draft, grade, run, new):
                notes += [_note(sentence, grade) for sentence in run if grade in sentence.picked]
    # Leveling takes a passage as a whole, so one that is only partly finished is to be done again.
    for passage in draft.passages:
        is_finished = all(draft.slots[index].finished for index in passage)
        for index in passage:
            draft.slots[index].finished = is_finished
    return notes


def _slot(stored: StoredSentence, unchanged: Option) -> Slot:
    rewrites = {option.text: option for option in stored.rewrites}
    known = rewrites | {unchanged.text: unchanged}
    return Slot(
        rewrites=rewrites,
        settled={grade: [known[text]] for grade, text in stored.settled.items()},
        picked={grade: known[text] for grade, text in stored.picked.items()},
        approved=set(stored.approved),
        obstacle=stored.obstacle,
        finished=stored.finished,
    )


def _letters(text: str) -> str:
    return "".join(text.split())


def _corresponding(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    """Every old sentence, in the shortest runs that have the letters of a run of new ones, or else with none."""
    if "".join(old) == "".join(new):
        stretches = [(0, len(old), 0, len(new))]
    else:
        stretches = [step[1:] for step in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()]
    for old_start, old_stop, new_start, new_stop in stretches:
        old_part, new_part = old[old_start:old_stop], new[new_start:new_stop]
        if "".join(old_part) != "".join(new_part):
            yield range(old_start, old_stop), range(0)
            continue
        old_at, new_at = _boundaries(old_part, old_start), _boundaries(new_part, new_start)
        for start, stop in pairwise(sorted(old_at.keys() & new_at.keys())):
            yield range(old_at[start], old_at[stop]), range(new_at[start], new_at[stop])


def _boundaries(texts: Sequence[str], first_index: int) -> dict[int, int]:
    """For each count of letters at which a sentence begins, or the last one ends, that sentence's index."""
    return {offset: index for index, offset in enumerate(accumulate(map(len, texts), initial=0), first_index)}


def _carry_over(draft: Draft, grade: int, old: Sequence[StoredSentence], new: range) -> bool:
    """Shares out what the old sentences said among the new ones, so that the version reads as before, if it can."""
    if all(sentence.chosen(grade) == sentence.source for sentence in old):
        return True
    if len({draft.segments[index].paragraph for index in new}) != 1:
        return False
    sources = [draft.segments[index].text for index in new]
    pieces = _cut_like(sources, " ".join(sentence.chosen(grade) for sentence in old))
    if not all(pieces):
        return False
    for index, piece in zip(new, pieces, strict=True):
        draft.write(index, grade, Option(piece, refusal=_SPLIT_ANEW, cautions=(_SPLIT_ANEW,)))
    return True


def _cut_like(sources: Sequence[str], rewrite: str) -> list[str]:
    """The rewrite of all the sources together, cut between words where one source gives way to the next.

    >>> _cut_like(["Ask the physician.", "Lee is wise and kind."], "Ask the doctor. Lee is wise. Lee is kind.")
    ['Ask the doctor.', 'Lee is wise. Lee is kind.']
    """
    if len(own_sentences := sentences(rewrite)) == len(sources):
        return own_sentences
    edits, words = edits_between(" ".join(sources), rewrite), rewrite.split()
    cuts, source_end = [0], -1  # The cuts count words.
    for number, source in enumerate(sources[:-1], 1):
        source_end += len(source) + 1
        earlier = [edit for edit in edits if edit.start < source_end]
        place = earlier[-1].output_end + max(source_end - earlier[-1].end, 0) if earlier else source_end
        leaves_a_word_each = len(words) - (len(sources) - number)
        cuts.append(max(min(len(rewrite[:place].split()), leaves_a_word_each), cuts[-1] + 1))
    return [" ".join(words[start:stop]) for start, stop in pairwise([*cuts, len(words)])]


def _note(sentence: StoredSentence, grade: int) -> str:
    return (
        f"softgrade now reads “{sentence.source}” differently, so your edit for grade {grade} could not be put back. "
        f"It was: “{sentence.picked[grade]}”"
    )
