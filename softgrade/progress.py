"""How long work reports itself. The library never prints: a command or a page shows what the callback is given."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """Where a job stands.

    Attributes:
        stage: a few words for a progress bar, such as "downloading" or "rewriting".
        done: how much of this stage is done, in any unit.
        total: how much there is, in the same unit, if that is known.
        message: a sentence that the user should see once, even in a log. Most reports have none.
    """

    stage: str
    done: int = 0
    total: int | None = None
    message: str = ""


OnProgress = Callable[[Progress], None]


class Cancelled(Exception):
    """A progress callback raises this to stop the work. It reaches the caller, and nothing is left half written."""


def ignore_progress(progress: Progress) -> None:
    """The default callback."""
