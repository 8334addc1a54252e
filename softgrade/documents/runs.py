"""Stretches of formatted text, which every format's paragraphs are made of."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple


class Run(NamedTuple):
    """Text in one style, or something that can't be split, such as a link, a picture or a line break.

    >>> text_of([Run("See "), Run("the map", whole="[the map](map.png)")])
    'See the map'
    """

    text: str  # What a reader sees of it. A picture or a note's mark has none.
    style: Hashable = ()  # Whatever the format needs. Runs that look alike have equal styles.
    whole: Any = None  # The format's own object, if the run can't be split.
    is_code: bool = False  # It is not English, so engines are not shown it.

    @property
    def is_break(self) -> bool:
        """Whether it is a line break or a tab that the writer put there."""
        return bool(self.whole) and self.text in ("\n", "\t")


def text_of(runs: Iterable[Run]) -> str:
    """What a reader sees of the runs."""
    return "".join(run.text for run in runs)


def merged(runs: Iterable[Run]) -> Iterator[Run]:
    """The same text, with neighbours of one style joined."""
    for (is_whole, style), group in groupby(runs, lambda run: (bool(run.whole), run.style)):
        if is_whole:
            yield from group
        else:
            yield Run(text_of(group), style)
