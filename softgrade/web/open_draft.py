"""A draft that leveling and several tabs change at once. Every change is on disk before anybody is told of it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from threading import RLock

from softgrade.documents.segments import Document
from softgrade.leveling.draft import Draft
from softgrade.leveling.options import Option
from softgrade.leveling.settings import Settings
from softgrade.notices import Notice
from softgrade.text.terms import Terms
from softgrade.web.draft_file import About, DraftFile, State
from softgrade.web.problems import NotFound
from softgrade.web.restoring import restore, stored_sentence


class OpenDraft(Draft):
    """A `Draft` with its file. Change it inside `with draft.changing():`. Reading it needs no lock.

    Args:
        file: where it is stored.
        about: its grades and terms, among the rest.
        document: its source.
    """

    def __init__(self, file: DraftFile, about: About, document: Document) -> None:
        settings = Settings(keep=Terms(about.keep), avoid=Terms(about.avoid), keep_quotes=about.keep_quotes)
        super().__init__(document, about.grades, settings)
        self.id = file.path.stem
        self.file = file
        self.about = about
        self.definitions = about.definitions
        self.revision = about.revision  # That of the last change that is on disk.
        self.share_done = 0.0  # Of the leveling, as it last reported.
        self._lock = RLock()
        self._unsaved: set[int] = set()
        self._changed_in = [about.revision] * len(self.segments)
        self._is_deleted = False

    def load_sentences(self) -> None:
        """Brings back what is stored. If the file's sentences aren't those of the source, they are written anew."""
        stored = self.file.sentences()
        notes = restore(self, stored)
        if [sentence.source for sentence in stored] != [segment.text for segment in self.segments]:
            with self.changing(range(len(self.segments))):
                self.about.notes = self.about.notes + notes

    @contextmanager
    def changing(self, indexes: Iterable[int] = ()) -> Iterator[None]:
        """Keeps other threads out, and then saves `about`, the glossary and the sentences at `indexes`.

        If that fails, the user's choices and glossary are as they were, so the page never shows what is not on disk.
        """
        with self._lock:
            if self._is_deleted:
                raise NotFound("this draft has been deleted")
            slots = {index: self.slots[index] for index in indexes}
            before = [(slot, dict(slot.picked), set(slot.approved)) for slot in slots.values()]
            definitions = self.definitions
            try:
                yield
                self._unsaved.update(slots)
                self._save()
            except Exception:
                for slot, picked, approved in before:
                    slot.picked, slot.approved = picked, approved
                self.definitions = definitions
                raise

    def set_state(self, state: State, problem: str | None = None) -> None:
        """Records where leveling stands."""
        with self.changing():
            self.about.state, self.about.problem = state, problem

    def changed_since(self, revision: int) -> list[int]:
        """The sentences that may look different from how they did at that revision."""
        return [index for index, changed_in in enumerate(self._changed_in) if changed_in > revision]

    def check_index(self, index: int) -> None:
        """Refuses the place of a sentence that isn't there."""
        if not 0 <= index < len(self.segments):
            raise NotFound(f"there is no sentence at index {index}: the draft has {len(self.segments)}")

    def delete(self) -> None:
        """Removes the file. Any later change is refused."""
        with self._lock:
            self.file.path.unlink(missing_ok=True)
            self._is_deleted = True

    # Leveling calls these three. What they change is saved when it next reports its progress.

    def add_alternatives(self, index: int, options: Iterable[Option]) -> None:
        with self._lock:
            super().add_alternatives(index, options)
            self._unsaved.add(index)

    def settle(self, index: int, chosen: Mapping[int, Option]) -> None:
        with self._lock:
            super().settle(index, chosen)
            self._unsaved.add(index)

    def finish(self, index: int, obstacle: Notice | None = None) -> None:
        with self._lock:
            super().finish(index, obstacle)
            self._unsaved.add(index)

    def _save(self) -> None:
        self.about.revision = self.revision + 1
        self.about.changed = datetime.now(UTC)
        self.about.definitions = self.definitions
        self.file.save(self.about, {index: stored_sentence(self, index) for index in self._unsaved}, len(self.segments))
        # Whether a sentence is still hard depends on the rest of its passage.
        for index in {other for changed in self._unsaved for other in self.passage_of(changed)}:
            self._changed_in[index] = self.about.revision
        self._unsaved.clear()
        self.revision = self.about.revision
