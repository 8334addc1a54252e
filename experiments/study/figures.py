"""The notebooks' plots. Each gives a Matplotlib figure."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.study.plan import EVERY_GRADE
from experiments.study.report import Report
from softgrade.corpus.batches import Example, Widths, make_batch
from softgrade.engines.jax_engine import JaxEngine
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import WordCounts
from softgrade.lexical.table import weight_table
from softgrade.models.bilstm.model import BiLSTM
from softgrade.models.folder import load_model
from softgrade.simplifier import Simplifier


def _plot(width: float = 6, height: float = 4, **labels: Any) -> tuple[Figure, Axes]:
    figure, axes = plt.subplots(figsize=(width, height), dpi=80, layout="constrained")
    plt.close(figure)  # A notebook would show it twice.
    axes.set(**labels)
    return figure, axes


def _heat(axes: Axes, values: Any, rows: Sequence[str], columns: Sequence[str], label: str, **scale: float) -> None:
    axes.figure.colorbar(
        axes.imshow(values, cmap="Blues", aspect="auto", clim=(scale["low"], scale["high"])), label=label
    )
    axes.set_yticks(range(len(rows)), rows, parse_math=False)
    axes.set_xticks(range(len(columns)), columns, parse_math=False)


def weight_map(counts: WordCounts, words: Sequence[str], loss: str = "ppmi", **shaping: Any) -> Figure:
    """f for each word and grade. `shaping` goes to `weight_table`."""
    if absent := [word for word in words if word not in counts.rows]:
        raise SoftgradeError(f"the data lacks {', '.join(absent)}; its words are in lower case")
    table, grades = np.asarray(weight_table(counts.matrix, loss, **shaping)), list(counts.by_grade)
    weights = table[[counts.rows[word] for word in words]][:, grades]
    figure, axes = _plot(height=1 + 0.3 * len(words), xlabel="grade", title=loss.upper())
    _heat(axes, weights, words, list(map(str, grades)), "f", low=1, high=(high := max(weights.max(), 2)))
    for (row, column), weight in np.ndenumerate(weights):
        colour = "white" if weight > (1 + high) / 2 else "black"
        axes.text(column, row, f"{weight:.2f}", ha="center", va="center", color=colour, size=8)
    return figure


def weight_by_frequency(counts: WordCounts) -> Figure:
    """Each word's largest f − 1 under each loss, against its count."""
    figure, axes = _plot(xscale="log", yscale="log", xlabel="the word's count", ylabel="its largest f − 1")
    for loss in ("ppmi", "tfidf"):
        excess = np.asarray(weight_table(counts.matrix, loss)).max(1) - 1
        label = f"{loss.upper()}: {(excess == 0).sum():,} words at exactly 1 are not shown"
        axes.scatter(counts.matrix.sum(1)[excess > 0], excess[excess > 0], s=4, alpha=0.5, label=label)
    axes.legend(markerscale=3)
    return figure


def measured_against_requested(report: Report) -> Figure:
    results = report.results
    grades = results.sets[EVERY_GRADE].grades
    figure, axes = _plot(xlabel="requested grade", ylabel="FKGL, with its spread over seeds")
    axes.plot(grades, grades, ":", color="grey", label="on the grade")
    for system in results.study.systems:
        means = [results.mean(system, EVERY_GRADE, f"fkgl {grade}") for grade in grades]
        axes.errorbar(grades, [m.value for m in means], [m.spread or 0 for m in means], marker=".", label=system)
    axes.legend()
    return figure


def learning_curves(report: Report) -> Figure:
    """A line for each run."""
    figure, axes = _plot(xlabel="step", ylabel="validation perplexity, unweighted")
    trained = (name for name, system in report.results.study.systems.items() if not system.model_of)
    for number, system in enumerate(trained):
        for place, run in enumerate(report.results.runs(system)):
            steps, perplexities = ([row[key] for row in run.curve] for key in ("step", "valid_perplexity"))
            axes.plot(steps, perplexities, ".-", color=f"C{number}", linewidth=1, label=None if place else system)
    axes.legend()
    return figure


def attention(model: str | Path, source: str, grade: int) -> Figure:
    """Where a BiLSTM looks as it writes each token of its raw output."""
    trained = load_model(model)
    if not isinstance(network := trained.model, BiLSTM):
        raise SoftgradeError("only a BiLSTM has one attention to show")
    output = Simplifier(JaxEngine(trained)).rewrite([source], grade, raw=True)[0].output
    read, written = network.source_ids(network.tokenize(source), grade), [*network.tokenize(output), network.end_id]
    batch = make_batch([Example(read, written, grade)], 1, Widths(len(read), len(written)))
    rows, columns = (list(map(network.vocabulary.spelling, ids)) for ids in (written, read))
    figure, axes = _plot(2 + 0.22 * len(read), 1.5 + 0.2 * len(written), xlabel="source", ylabel="output")
    _heat(axes, network.attention(trained.params, batch)[0], rows, columns, "attention", low=0, high=1)
    axes.tick_params("x", rotation=90)
    return figure
