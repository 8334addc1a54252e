"""Work on a thread of its own. Python interrupts only the main thread, so such work is never left half done."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

_NAME = "softgrade-training"
_Result = TypeVar("_Result")


class Job(Generic[_Result]):
    """One action. Unlike an executor's work, it does not keep Python from exiting.

    >>> job = Job(lambda: 2 + 2)
    >>> job.run(meanwhile=lambda: None)
    4
    """

    def __init__(self, action: Callable[[], _Result]) -> None:
        self._action = action
        self._outcome: Future[_Result] = Future()
        self._thread = threading.Thread(target=self._act, name=_NAME, daemon=True)

    def run(self, meanwhile: Callable[[], object]) -> _Result:
        """Starts the action, and calls `meanwhile` a few times a second until it is done."""
        self._thread.start()
        self._thread.join(0.2)
        while not self._outcome.done():
            meanwhile()
            self._thread.join(0.2)
        self._thread.join()
        return self._outcome.result()

    def settle(self) -> None:
        """After `run` was interrupted: waits for the action if it has begun, and otherwise calls it off."""
        if not self._outcome.cancel():
            self._outcome.result()

    def _act(self) -> None:
        if self._outcome.set_running_or_notify_cancel():
            try:
                self._outcome.set_result(self._action())
            except BaseException as error:
                self._outcome.set_exception(error)


def any_job_is_running() -> bool:
    """Whether one was left behind, such as a compilation that nobody waits for any more."""
    return any(thread.name == _NAME for thread in threading.enumerate())
