"""What the commands show: text, tables, one-line messages and progress."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from softgrade.progress import OnProgress, Progress

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_text(text: str) -> None:
    """In a terminal, control characters are spelt out, since it would obey them. A pipe gets the text as it is."""
    shown = _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text) if sys.stdout.isatty() else text
    print(shown, end="", flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain and never cut to the terminal's width. The first column is set left, the others right."""
    cells = [header, *([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for label, *values in cells:
        print_text("  ".join([label.ljust(first), *map(str.rjust, values, widths)]).rstrip() + "\n")


def tell(kind: str, message: object) -> None:
    """One line on standard error, such as "warning: ..."."""
    print(f"{kind}: {printable(message)}", file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """Yields a callback for the library. Its messages are always shown; its counts are a bar, in a terminal only."""
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn())
    console = Console(stderr=True)
    hidden = not sys.stderr.isatty()
    with bars.Progress(*columns, bars.TimeRemainingColumn(), console=console, transient=True, disable=hidden) as shown:
        bar = shown.add_task("starting", total=None)

        def show(progress: Progress) -> None:
            if progress.message:
                print(printable(progress.message), file=sys.stderr, flush=True)
            shown.update(bar, description=progress.stage, completed=progress.done, total=progress.total)

        yield show


def printable(message: object) -> str:
    """One line, with nothing in it that a terminal would obey."""
    line = re.sub(r"\s*\n\s*", " ", str(message)).strip()
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in line)
