"""The warnings of one request, kept apart from those of the requests in other threads.

`warnings.catch_warnings` changes the whole process, so the server enters it once, and each request has its own list.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from softgrade.errors import SoftgradeWarning

_caught: ContextVar[list[str] | None] = ContextVar("caught", default=None)


@contextmanager
def routing_warnings() -> Iterator[None]:
    """While this is open, softgrade's warnings go to the innermost `caught_warnings` of their own thread."""
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        caught = _caught.get()
        if caught is None or not issubclass(category, SoftgradeWarning):
            show_as_usual(message, category, *place, **more)
        elif str(message) not in caught:
            caught.append(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", SoftgradeWarning)
        warnings.showwarning = show
        yield


@contextmanager
def caught_warnings() -> Iterator[list[str]]:
    """Yields a list, which receives each message once.

    >>> from softgrade.errors import warn
    >>> with routing_warnings(), caught_warnings() as caught:
    ...     warn("a picture was left out")
    >>> caught
    ['a picture was left out']
    """
    caught: list[str] = []
    token = _caught.set(caught)
    try:
        yield caught
    finally:
        _caught.reset(token)
