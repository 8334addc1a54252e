"""The engine and the verifier, which load in the background and then stay loaded."""

import logging
from collections.abc import Callable, Sequence
from threading import Event, Lock, Thread

from softgrade.engines.protocol import Engine, Request
from softgrade.errors import SoftgradeError
from softgrade.progress import OnProgress, Progress
from softgrade.verification.loading import load_verifier
from softgrade.verification.protocol import Verifier
from softgrade.web.schemas import ModelStatus
from softgrade.web.turns import Turns

_CLAUSE = "the river gradually carries sand and mud toward the sea"


class Models:
    """Loads the models once `load` is called. `status` says how far that has come.

    Args:
        load_engine: makes the writer, and reports any download.
        grades: those that it writes for, which the page needs before it has loaded.
        load_verifier: the same for the verifier.
        sends_text_to: the server that does the writing, if it is another program.

    Example:
        models = Models(lambda on_progress: load_engine("t5", on_progress=on_progress), range(2, 10))
        models.load()
        turns = models.wait()
    """

    def __init__(
        self,
        load_engine: Callable[[OnProgress], Engine],
        grades: Sequence[int],
        load_verifier: Callable[[OnProgress], Verifier] = load_verifier,
        sends_text_to: str | None = None,
    ) -> None:
        self.status = ModelStatus(state="failed", grades=list(grades), sends_text_to=sends_text_to)
        self.turns: Turns | None = None  # There are none until both models have loaded.
        self._load_engine = load_engine
        self._load_verifier = load_verifier
        self._engine: Engine | None = None
        self._loaded = Event()
        self._starting = Lock()

    def load(self) -> None:
        """Starts to load, unless that is under way or done. After a failure, it tries again."""
        with self._starting:
            if self.status.state == "failed":
                self._update(state="loading", stage="loading the models", message="", done=0, total=None)
                Thread(target=self._load_or_explain, name="models", daemon=True).start()

    def wait(self) -> Turns:
        """The models, as soon as some attempt to load them has succeeded."""
        self._loaded.wait()
        assert self.turns
        return self.turns

    def _load_or_explain(self) -> None:
        try:
            self._engine = self._engine or self._load_engine(self._report)
            verifier = self._verifier()
            self._report(Progress("warming up"))
            self._warm_up(self._engine, verifier)
        except Exception as error:  # This thread has no caller, so the page must be told of anything at all.
            self._update(state="failed", message=explained(error))
        else:
            self.turns = Turns(self._engine, verifier)
            self._update(state="ready", stage="", message="")
            self._loaded.set()

    def _verifier(self) -> Verifier:
        try:
            return self._load_verifier(self._report)
        except SoftgradeError as error:
            reason = "a rewrite is used only once its meaning has been checked, and the model for that is missing"
            raise SoftgradeError(f"{reason}: {error}") from error

    def _warm_up(self, engine: Engine, verifier: Verifier) -> None:
        """A first call compiles code for its lengths of text. No teacher should have to wait for that."""
        if not self.status.sends_text_to:
            engine.generate([Request(text=f"{_CLAUSE.capitalize()}.", grade=engine.grades[0])])
        sources = [", and ".join([_CLAUSE] * clauses).capitalize() + "." for clauses in (1, 2, 3, 5)]
        pairs = [(source, source.replace("gradually", "slowly")) for source in sources]
        verifier.verify(pairs)
        verifier.verify(pairs[:1])

    def _report(self, progress: Progress) -> None:
        is_same_stage = progress.stage == self.status.stage
        message = progress.message or (self.status.message if is_same_stage else "")
        self._update(stage=progress.stage, done=progress.done, total=progress.total, message=message)

    def _update(self, **changes: object) -> None:
        self.status = self.status.model_copy(update=changes)


def explained(error: Exception) -> str:
    """One line for the page about a failure in the background. A fault of softgrade's own is logged in full too."""
    if isinstance(error, SoftgradeError):
        return str(error)
    logging.getLogger(__name__).error("Work in the background failed.", exc_info=error)
    return f"something went wrong inside softgrade ({type(error).__name__}): its terminal has the details"
