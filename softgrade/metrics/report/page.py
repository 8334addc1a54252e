"""Fills the report's template."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from softgrade.metrics.comparison import Comparison, figure
from softgrade.metrics.report import plots
from softgrade.metrics.scores import LABELS
from softgrade.metrics.significance import RESAMPLES
from softgrade.text.alignment import edits_between

GENERATOR = "softgrade evaluate"  # Each report names it, so that a later one may take its place.
_EXAMPLES = 20


class _Output(NamedTuple):
    sari: float
    stretches: list[tuple[str, bool]]  # Its text, in parts that are new or are the source's.


class _Example(NamedTuple):
    number: int
    grade: int | None
    source: str
    references: list[str]
    outputs: list[_Output]


def report_page(comparison: Comparison) -> str:
    """The whole page: scores, intervals, differences, plots by grade and example sentences.

    For example, `Path("report.html").write_text(report_page(compare(outputs, benchmark)), encoding="utf-8")`.
    """
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    systems = comparison.systems
    by_grade = {metric: [system.by_grade[metric] for system in systems] for metric in systems[0].by_grade}
    return templates.get_template("page.html").render(
        generator=GENERATOR,
        comparison=comparison,
        systems=systems,
        distinct_sources=len(set(comparison.benchmark.sources)),
        resamples=RESAMPLES,
        labels=LABELS,
        figure=figure,
        axes=plots,
        plots=[plots.plot(metric, scores) for metric, scores in by_grade.items() if any(scores)],
        examples=[_example(comparison, line) for line in _lines_to_show(comparison)],
    )


def _lines_to_show(comparison: Comparison) -> list[int]:
    """Those where the systems' SARI differs most or, for one system, where it is lowest. One for each source.

    The grades take turns, so that the one with the widest gaps does not fill the page.
    """
    systems, sources = comparison.systems, comparison.benchmark.sources
    saris = list(zip(*(system.line_saris for system in systems), strict=True))
    if len(systems) == 1:
        ranked = sorted(range(len(sources)), key=saris.__getitem__)
    else:
        differing = [line for line in range(len(sources)) if len({system.outputs[line] for system in systems}) > 1]
        ranked = sorted(differing, key=lambda line: min(saris[line]) - max(saris[line]))
    if grades := comparison.benchmark.grades:
        ranked = _grades_in_turn(ranked, grades)
    first_of_source: dict[str, int] = {}
    for line in ranked:
        first_of_source.setdefault(sources[line], line)
    return list(first_of_source.values())[:_EXAMPLES]


def _grades_in_turn(lines: Sequence[int], grades: Sequence[int]) -> list[int]:
    """Each grade's first line, then each one's second, and so on.

    >>> _grades_in_turn([0, 1, 2, 3], grades=[8, 8, 3, 3])
    [0, 2, 1, 3]
    """
    taken: Counter[int] = Counter()
    turns = {}
    for line in lines:
        turns[line] = taken[grades[line]]
        taken[grades[line]] += 1
    return sorted(lines, key=turns.__getitem__)


def _example(comparison: Comparison, line: int) -> _Example:
    benchmark = comparison.benchmark
    source = benchmark.sources[line]
    return _Example(
        number=line + 1,
        grade=None if benchmark.grades is None else benchmark.grades[line],
        source=source,
        references=[stream[line] for stream in benchmark.references],
        outputs=[_Output(each.line_saris[line], _stretches(source, each.outputs[line])) for each in comparison.systems],
    )


def _stretches(source: str, output: str) -> list[tuple[str, bool]]:
    stretches, position = [], 0
    for edit in edits_between(source, output):
        start = edit.output_end - len(edit.new.lstrip())
        stretches += [(output[position:start], False), (output[start : edit.output_end], True)]
        position = edit.output_end
    return [(text, is_new) for text, is_new in [*stretches, (output[position:], False)] if text]
