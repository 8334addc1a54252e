"""Warnings about what a conversion can't carry. Several versions of one document lose the same things."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from softgrade.errors import warn

_MOST_PLACES = 5
_gathered: ContextVar[dict[str, dict[str, None]] | None] = ContextVar("losses", default=None)


def note_loss(what: str, place: str) -> None:
    """Warns that something was lost at a place, such as a block's `opening_words`."""
    with gathering_losses():
        losses = _gathered.get()
        assert losses is not None
        losses.setdefault(what, {})[place] = None


@contextmanager
def gathering_losses(*, quietly: bool = False) -> Iterator[None]:
    """Holds the warnings back until it ends, and then gives one for each kind of loss, with its places.

    >>> with gathering_losses(quietly=True):
    ...     note_loss("a drawn shape was left out", '"Label the parts."')
    """
    if _gathered.get() is not None and not quietly:
        yield
        return
    losses: dict[str, dict[str, None]] = {}
    token = _gathered.set(losses)
    try:
        yield
    finally:
        _gathered.reset(token)
    for what, places in () if quietly else losses.items():
        more = f" and {len(places) - _MOST_PLACES:,} more" if len(places) > _MOST_PLACES else ""
        warn(f"{what}, at {', '.join(list(places)[:_MOST_PLACES])}{more}")
