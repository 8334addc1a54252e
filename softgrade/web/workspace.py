"""The teacher's drafts: a folder of files, of which the few in use are open."""

import re
import secrets
from collections import deque
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from threading import RLock
from weakref import WeakValueDictionary

from softgrade.documents.formats import parse_bytes
from softgrade.errors import SoftgradeError
from softgrade.leveling.leveler import needs_rewriting
from softgrade.text.grades import format_grades
from softgrade.text.terms import Terms
from softgrade.web.caught import caught_warnings
from softgrade.web.draft_file import SUFFIX, About, DraftFile
from softgrade.web.models import Models
from softgrade.web.open_draft import OpenDraft
from softgrade.web.problems import Conflict, NotFound
from softgrade.web.schemas import ListedDraft, Plan
from softgrade.web.worker import Worker

_ID = re.compile(r"[\w -]{1,100}")  # A copy that a file manager made of a draft opens too.
_KEPT_OPEN = 8


class Workspace:
    """The drafts in one folder. Only one process may use a folder at a time: `server.serve` sees to that.

    Example:
        workspace = Workspace(folder, models)
        draft = workspace.create("rivers.txt", data)
        workspace.start(draft.id, Plan(grades=[3, 5]))
    """

    def __init__(self, folder: Path, models: Models) -> None:
        self.folder = folder
        self.models = models
        self.worker = Worker(models)
        # A draft is never open twice: it stays here for as long as anything uses it.
        self._open: WeakValueDictionary[str, OpenDraft] = WeakValueDictionary()
        self._recent: deque[OpenDraft] = deque(maxlen=_KEPT_OPEN)
        self._opening = RLock()

    def listed(self) -> list[ListedDraft]:
        """Every draft, the latest first. One that can't be read is listed with the reason."""
        drafts = [_listed(DraftFile(path)) for path in self.folder.glob(f"*{SUFFIX}") if _ID.fullmatch(path.stem)]
        return sorted(filter(None, drafts), key=lambda draft: draft.changed, reverse=True)

    def create(self, name: str, data: bytes, like: About | None = None) -> OpenDraft:
        """A new draft of a file, whose `name` tells its format. It has the terms of `like`, but no grades yet."""
        with caught_warnings() as notes:
            document = parse_bytes(data, name)
        about = About(name=name, changed=datetime.now(UTC), notes=notes)
        if like:
            about.keep, about.avoid, about.keep_quotes = like.keep, like.avoid, like.keep_quotes
        draft = OpenDraft(self._file(secrets.token_hex(8)), about, document)
        if draft.source_fkgl() is None:
            raise SoftgradeError("; ".join([f"{name} has no English sentences to rewrite", *notes]))
        draft.file.create(about, data)
        return self._keep_open(draft)

    def get(self, draft_id: str) -> OpenDraft:
        """The draft. If a server was stopped in the middle of leveling it, the leveling goes on."""
        if draft := self._open.get(draft_id):
            return draft
        with self._opening:
            return self._open.get(draft_id) or self._load(self._existing_file(draft_id))

    def start(self, draft_id: str, plan: Plan) -> OpenDraft:
        """Gives a new draft its grades and terms, and begins to level it."""
        known = self.models.status.grades
        if unknown := set(plan.grades) - set(known):
            raise SoftgradeError(f"the model writes for grades {format_grades(known)}, not {format_grades(unknown)}")
        with self._opening:
            new = self.get(draft_id)
            if new.about.state != "new":
                raise Conflict("this draft has already been started")
            about = new.about.model_copy()
            about.grades = sorted(set(plan.grades), reverse=True)
            about.keep, about.avoid = list(Terms(plan.keep).listed), list(Terms(plan.avoid).listed)
            about.keep_quotes = plan.keep_quotes
            about.state = "leveling"
            draft = OpenDraft(new.file, about, new.document)
            about.notes = about.notes + _absent_terms(draft)
            draft.load_sentences()
            self.level(draft)
            return self._keep_open(draft)

    def level(self, draft: OpenDraft) -> None:
        """Goes on with a draft. One that is easy enough as it stands needs no models."""
        if draft.about.state == "new":
            raise Conflict("this draft has no grades yet")
        if needs_rewriting(draft):
            self.worker.add(draft)
            return
        with draft.changing():
            for index in chain.from_iterable(draft.passages):
                draft.finish(index)
            draft.about.state = "done"

    def delete(self, draft_id: str) -> None:
        """Removes a draft for good, even one that can't be read."""
        with self._opening:
            file = self._existing_file(draft_id)
            if draft := self._open.pop(draft_id, None):
                draft.delete()
                self.worker.drop(draft)
            file.path.unlink(missing_ok=True)

    def _load(self, file: DraftFile) -> OpenDraft:
        about = file.about()
        with caught_warnings():  # They have been among the draft's notes since it was made.
            draft = OpenDraft(file, about, parse_bytes(file.source(), about.name))
        if about.state != "new":
            draft.load_sentences()
        # A draft that was done may have new sentences, if this release reads its source differently.
        is_unfinished = not all(draft.is_finished(passage[0]) for passage in draft.passages)
        if about.state == "leveling" or (about.state == "done" and is_unfinished):
            self.level(draft)
        return self._keep_open(draft)

    def _keep_open(self, draft: OpenDraft) -> OpenDraft:
        self._open[draft.id] = draft
        self._recent.append(draft)
        return draft

    def _file(self, draft_id: str) -> DraftFile:
        return DraftFile(self.folder / f"{draft_id}{SUFFIX}")

    def _existing_file(self, draft_id: str) -> DraftFile:
        if not _ID.fullmatch(draft_id) or not self._file(draft_id).path.is_file():
            raise NotFound("there is no such draft: it may have been deleted")
        return self._file(draft_id)


def _listed(file: DraftFile) -> ListedDraft | None:
    try:
        changed = datetime.fromtimestamp(file.path.stat().st_mtime, UTC)
        about = file.about()
    except FileNotFoundError:  # Another tab has just deleted it.
        return None
    except SoftgradeError as error:
        return ListedDraft(id=file.path.stem, name=file.path.name, changed=changed, state="failed", problem=str(error))
    return ListedDraft(id=file.path.stem, **about.model_dump(include={"name", "changed", "state", "problem", "grades"}))


def _absent_terms(draft: OpenDraft) -> list[str]:
    keep = draft.settings.keep
    present = {term for source in draft.sources for term in keep.found_in(source.text)}
    absent = [term for term in keep.listed if term not in present]
    return [f"the text does not have these words to keep: {', '.join(absent)}"] if absent else []
