"""The thread that levels drafts. The newest goes first, so that a handout never waits behind a chapter."""

from contextlib import suppress
from threading import Condition, Thread

from softgrade.errors import SoftgradeError
from softgrade.progress import Cancelled, Progress
from softgrade.web.models import Models, explained
from softgrade.web.open_draft import OpenDraft
from softgrade.web.turns import Turns


class Worker:
    """Levels each draft that is added, once the models have loaded.

    Example:
        worker = Worker(models)
        worker.add(draft)
    """

    def __init__(self, models: Models) -> None:
        self._models = models
        self._drafts: list[OpenDraft] = []  # The last is the one in hand.
        self._changed = Condition()
        Thread(target=self._work, name="leveling", daemon=True).start()

    def add(self, draft: OpenDraft) -> None:
        """Levels what is left of the draft, ahead of any others."""
        with self._changed:
            draft.set_state("leveling")
            self._drafts = [*self._without(draft), draft]
            self._changed.notify()

    def stop(self, draft: OpenDraft) -> None:
        """Takes the draft out of the queue. It keeps what it has."""
        with self._changed:
            if draft in self._drafts:
                self._drafts = self._without(draft)
                draft.set_state("stopped")

    def drop(self, draft: OpenDraft) -> None:
        """Forgets a draft that has been deleted."""
        with self._changed:
            self._drafts = self._without(draft)

    def close(self) -> None:
        """Drops all the work. The drafts stay marked as unfinished, and go on when they are next opened."""
        with self._changed:
            self._drafts = []

    def is_waiting(self, draft: OpenDraft) -> bool:
        """Whether another draft is ahead of this one."""
        return draft in self._drafts[:-1]

    def _without(self, draft: OpenDraft) -> list[OpenDraft]:
        return [other for other in self._drafts if other is not draft]

    def _work(self) -> None:
        turns = self._models.wait()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._drafts)
                draft = self._drafts[-1]
            try:
                self._level(draft, turns)
            except Cancelled:
                continue
            except Exception as error:  # The other drafts must still be leveled.
                self._end(draft, explained(error))
            else:
                self._end(draft, None)

    def _level(self, draft: OpenDraft, turns: Turns) -> None:
        def check() -> None:
            if self._drafts[-1:] != [draft]:
                raise Cancelled

        def save(progress: Progress) -> None:
            with draft.changing():
                draft.share_done = progress.done / progress.total if progress.total else 1.0
            check()

        turns.in_background(check).level(draft, save)

    def _end(self, draft: OpenDraft, problem: str | None) -> None:
        with self._changed:
            self._drafts = self._without(draft)
            with suppress(SoftgradeError):  # It has been deleted, or the disk is full, which `problem` then says.
                draft.set_state("failed" if problem else "done", problem)
