"""Ctrl-C and SIGTERM during training: the first is put off until the run is saved, and a second acts at once."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from softgrade.progress import Cancelled
from softgrade.training.background import any_job_is_running

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def cancelling_on_signals() -> Iterator[Callable[[], None]]:
    """Yields a function for a progress callback to call. It raises `Cancelled` once a signal has come.

    Until its first call there is nothing to save, so signals act as usual. At the end, the signal takes effect.

    Example:
        with cancelling_on_signals() as cancel_if_signalled:
            fit(config, on_progress=lambda progress: cancel_if_signalled())
    """
    usual_handlers = {number: signal.getsignal(number) for number in _SIGNALS}
    received: list[int] = []

    def restore_handlers() -> None:
        for number, handler in usual_handlers.items():
            signal.signal(number, handler)

    def note(number: int, _: FrameType | None) -> None:
        received.append(number)
        restore_handlers()

    def cancel_if_signalled() -> None:
        for number in _SIGNALS:
            signal.signal(number, note)
        if received:
            restore_handlers()
            raise Cancelled

    try:
        yield cancel_if_signalled
    except (Cancelled, KeyboardInterrupt):
        received.append(signal.SIGINT)  # The signal may have come to another host, or before the first call.
    finally:
        restore_handlers()
    if not received:
        return
    if received[0] == signal.SIGTERM:
        signal.raise_signal(signal.SIGTERM)
    if any_job_is_running():
        os._exit(130)  # An orderly exit would take XLA apart while it is still at work.
    raise KeyboardInterrupt
