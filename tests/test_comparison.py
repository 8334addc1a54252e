"""`evaluate` with several systems, and its report."""

import json
import shutil
from math import log

import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

from softgrade.corpus.starter import starter_pairs
from softgrade.lexical.counts import WordCounts, graded_texts
from softgrade.metrics.comparison import compare
from softgrade.metrics.report.page import report_page
from softgrade.metrics.scores import Benchmark
from softgrade.metrics.significance import p_value

PAIRS = starter_pairs("valid")[:60]
SOURCES, TARGETS, GRADES = ([pair[column] for pair in PAIRS] for column in range(3))
HALF = [target if number % 2 else source for number, (source, target, *_) in enumerate(PAIRS)]


@pytest.fixture(scope="module")
def comparison():
    counts = WordCounts.of(graded_texts(PAIRS), "target")
    benchmark = Benchmark(sources=SOURCES, references=[TARGETS], grades=GRADES, counts=counts)
    return compare({"copy": SOURCES, "half": HALF, "copy again": SOURCES}, benchmark)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"source": SOURCES, "reference": TARGETS, "half": HALF, "grades": GRADES}.items():
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return ["evaluate", "--source", "source", "--references", "reference"]


def test_intervals_are_around_the_corpus_scores(comparison):
    assert comparison.metrics == ["sari", "bleu", "bleu_st", "length_mae", "fkgl", "grade_mae", "mpmi"]
    half = comparison.systems[1]
    for metric, found in half.intervals.items():
        assert found.value == pytest.approx(half.scores[metric]), metric
        assert found.low < found.value < found.high
    assert {grade: found.value for grade, found in half.by_grade["fkgl"].items()} == half.scores["fkgl_by_grade"]


def test_a_better_system_is_significant_and_the_same_one_is_not(comparison):
    copy, half, again = comparison.systems
    gain = half.differences["sari"]
    assert gain.value == pytest.approx(half.scores["sari"] - copy.scores["sari"])
    assert gain.low > 0 and gain.p < 0.01
    assert set(again.differences.values()) == {(0, 0, 0, 1)}


def test_p_is_that_of_a_normal_difference():
    draws = np.random.default_rng(0).normal(1.96, 1, 100_001)
    assert p_value(draws) == p_value(-draws) == pytest.approx(0.05, abs=0.003)


def test_repeating_every_line_does_not_narrow_an_interval():
    once, thrice = (
        compare({"half": HALF * times}, Benchmark(sources=SOURCES * times, references=[TARGETS * times])).systems[0]
        for times in (1, 3)
    )
    assert thrice.intervals["sari"] == pytest.approx(once.intervals["sari"])


def test_the_report_plots_each_grade_and_shows_the_largest_gap_first(comparison):
    page, (copy, half, _) = LexborHTMLParser(report_page(comparison)), comparison.systems
    assert [len(plot.css("circle")) for plot in page.css("figure")] == [3 * len(set(GRADES))] * 3
    heights = [float(dot.attributes["cy"]) for dot in page.css_first("figure .s1").css("circle")]
    assert np.corrcoef(heights, list(half.scores["fkgl_by_grade"].values()))[0, 1] < -0.999
    widest = int(np.argmax(np.subtract(half.line_saris, copy.line_saris)))
    shown = [row.css("td")[0].text() for row in page.css_first(".example").css("tr")]
    assert shown == [SOURCES[widest], TARGETS[widest], SOURCES[widest], HALF[widest], SOURCES[widest]]


def test_a_low_grade_has_its_turn_among_the_examples_although_its_gaps_are_smaller():
    sources = [f"The colossal dog number {number} ran home." for number in range(60)]
    targets = [source.replace("colossal", "big") for source in sources]
    outputs = targets[:30] + [source.replace("home", "off") for source in sources[30:]]
    benchmark = Benchmark(sources=sources, references=[targets], grades=[8] * 30 + [2] * 30)
    page = LexborHTMLParser(report_page(compare({"copy": sources, "edited": outputs}, benchmark)))
    assert [caption.text()[-1] for caption in page.css(".example caption")] == ["8", "2"] * 10


def test_text_stays_text_and_blank_outputs_have_a_report():
    text = '<script>alert(1)</script> <img src="x"> {{ 1 + 1 }} &amp;'
    benchmark = Benchmark(sources=[text], references=[[text]], grades=[4], lowercase=True)
    page = LexborHTMLParser(report_page(compare({"blank": [""], "</title><b>x": [text + " More."]}, benchmark)))
    assert page.css("script, img, link, [src], [href]") == []
    assert page.css(".example tr")[-1].text(separator="").split("SARI")[0].split() == [
        "</title><b>x",
        *text.split(),
        "More.",
    ]


def test_the_command_gives_each_system_what_it_gets_alone(cli, files):
    alone = json.loads(cli(*files, "--hypothesis", "half", "--json").out)
    both = json.loads(cli(*files, "--hypothesis", "source", "half", "--json").out)
    assert both["baseline"] == "source"
    assert both["systems"]["half"].items() >= alone.items()
    gain = both["systems"]["half"]["differences"]["sari"]["value"]
    table = cli(*files, "--hypothesis", "source", "half", "--grade-file", "grades").out
    assert f"{gain:+.2f}" in table.partition("half less source")[2]


def test_a_report_replaces_only_an_earlier_report(cli, files, tmp_path):
    command = [*files, "--hypothesis", "half", "--report"]
    assert [cli(*command, "new/report.html").status for _ in range(2)] == [0, 0]
    (tmp_path / "mine.html").write_text("mine")
    assert "not an earlier report" in cli(*command, "mine.html").err
    assert "must end in .html" in cli(*command, "half").err
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_models_are_compared_on_the_first_ones_counts(cli, toy_run, toy_data, tmp_path):
    other = shutil.copytree(toy_run / "model", tmp_path / "other")
    (other / "word_counts.json").write_text('{"2": {"dog": 1}}')
    found = json.loads(cli("evaluate", "--model", toy_run, other, "--data", toy_data, "--json").out)
    assert found["systems"][str(other)]["mpmi"] == pytest.approx(log(3) / 5, abs=1e-6)
    assert "mpmi:target" in found["signature"]
