"""How `evaluate` shows its scores in a terminal."""

from typing import Any

from softgrade.cli.terminal import print_table, print_text, printable
from softgrade.metrics.comparison import Comparison, Difference, figure
from softgrade.metrics.scores import LABELS


def show_scores(scores_by_name: dict[str, dict[str, Any]], sari: str) -> None:
    """A row for each metric, and a column for each system. The scores are those of `all_scores`."""
    columns = list(scores_by_name.values())
    labels = LABELS | {"sari": f"SARI ({sari})"}
    rows = [[labels[key], *(_cell(key, scores[key]) for scores in columns)] for key in labels if key in columns[0]]
    for grade in columns[0].get("fkgl_by_grade", ()):
        rows.append([f"FKGL at grade {grade}", *(_cell("fkgl", scores["fkgl_by_grade"][grade]) for scores in columns)])
    print_table(["metric", *map(printable, scores_by_name)], rows)


def show_differences(comparison: Comparison) -> None:
    """A table for each system after the first."""
    baseline, *others = comparison.systems
    for system in others:
        print_text(f"\n{printable(system.name)} less {printable(baseline.name)}:\n")
        rows = [_difference_row(metric, found) for metric, found in system.differences.items()]
        print_table(["metric", "difference", "95% interval", "p", ""], rows)
    print_text("\n* The interval excludes zero. It is over sources, and leaves out the spread between training runs.\n")


def _cell(metric: str, value: float | None) -> str:
    return "-" if value is None else figure(metric, value)


def _difference_row(metric: str, found: Difference) -> list[str]:
    value, low, high = (figure(metric, number, signed=True) for number in (found.value, found.low, found.high))
    return [LABELS[metric], value, f"[{low}, {high}]", f"{found.p:.3f}", "*" if found.is_clear else ""]
