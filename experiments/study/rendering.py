"""One table as Markdown, LaTeX or CSV. In each, text stays text."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from experiments.study.results import Mean
from softgrade.metrics.significance import Interval

_LATEX = {mark: "\\" + mark for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a row's end, it would open an argument. So would a star.
    "*": "{*}",
    "±": r"$\pm$",
    "−": "$-$",
}
_PROSE = 60  # A column with a longer cell wraps in LaTeX.


class Figure(NamedTuple):
    number: Mean | Interval
    places: int = 2

    def __str__(self) -> str:
        value, *rest = self.number
        if math.isnan(value):
            return "–"
        if isinstance(self.number, Interval):
            text = "{1:+.{0}f} [{2:+.{0}f}, {3:+.{0}f}]".format(self.places, value, *rest)
        else:
            text = " ± ".join(f"{part:.{self.places}f}" for part in self.number if part is not None)
        return text.replace("-", "−")

    @property
    def is_clear(self) -> bool:
        return isinstance(self.number, Interval) and (self.number.low > 0 or self.number.high < 0)


Cell = str | Figure


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|$~&]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def _spreadsheet(text: str) -> str:
    """A spreadsheet would run it as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


@dataclass(frozen=True)
class Table:
    title: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def _columns(self) -> list[Sequence[Cell]]:
        return list(zip(*self.rows, strict=True))

    def _texts(self, escape: Callable[[str], str], number: Callable[[str], str], bold: str) -> list[list[str]]:
        def shown(cell: Cell) -> str:
            return escape(cell) if isinstance(cell, str) else (bold if cell.is_clear else "%s") % number(str(cell))

        return [list(map(shown, row)) for row in (self.header, *self.rows)]

    def markdown(self) -> str:
        header, *rows = self._texts(_markdown, str, "**%s**")
        rule = ["--:" if any(isinstance(cell, Figure) for cell in column) else "---" for column in self._columns()]
        lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
        return f"## {_markdown(self.title)}\n\n{_markdown(self.caption)}\n\n{lines}"

    _repr_markdown_ = markdown

    def latex(self) -> str:
        def alignment(column: Sequence[Cell]) -> str:
            if any(isinstance(cell, Figure) for cell in column):
                return "r"
            return r"p{0.8\linewidth}" if max(map(len, column)) > _PROSE else "l"

        header, *rows = (" & ".join(row) + r" \\" for row in self._texts(_latex, _latex, r"\textbf{%s}"))
        lines = [
            r"\begin{table*}\centering\small",
            rf"\caption{{{_latex(self.title)}. {_latex(self.caption)}}}",
            r"\begin{adjustbox}{max width=\linewidth,max totalheight=0.85\textheight}",
            rf"\begin{{tabular}}{{{''.join(map(alignment, self._columns()))}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}\end{adjustbox}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"

    def csv(self) -> str:
        """A figure's spread, or its interval's ends, have columns of their own."""
        columns: list[list[object]] = []
        for heading, cells in zip(self.header, self._columns(), strict=True):
            columns.append(
                [_spreadsheet(heading), *(_spreadsheet(c) if isinstance(c, str) else _part(c, "value") for c in cells)]
            )
            for part in ("spread", "low", "high"):
                if any(values := [_part(cell, part) for cell in cells]):
                    columns.append([_spreadsheet(f"{heading} {part}"), *values])
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(zip(*columns, strict=True))
        return text.getvalue()


def _part(cell: Cell, name: str) -> str:
    if isinstance(cell, str) or (value := getattr(cell.number, name, None)) is None or math.isnan(value):
        return ""
    return f"{value:.{cell.places + 2}f}"
