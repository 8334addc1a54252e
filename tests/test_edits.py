import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade.metrics.edits import Edits, count_edits
from softgrade.metrics.statistics import reference_scores, reference_statistics

SOURCE = "Yesterday the physician quickly examined the enormous wound and purchased a bandage downtown ."
REFERENCE = "The doctor quickly checked the huge wound and bought a bandage downtown ."
OUTPUT = "Yesterday the doctor quickly examined the big wound and bought a dressing ."
TEXTS = st.lists(st.sampled_from("abcdef"), max_size=9).map(" ".join)


def test_the_worked_example_has_each_kind_of_edit():
    expected = Edits(deletions_missed=1, deletions_in_excess=1, right=2, wrong=1, missed=1, in_excess=1)
    assert count_edits(SOURCE, OUTPUT, REFERENCE) == expected


@pytest.mark.parametrize(
    ("source", "output", "reference", "expected"),
    [
        ("He left, as we all know.", "He left, as we all know.", "He left.", Edits(deletions_missed=1)),
        ("Today we swim here.", "We swim here today.", "Today we swim here.", Edits()),
        ("Rain erodes rock.", "Rain wears away rock.", "Rain wears away rock.", Edits(right=1)),
        ("Rain erodes rock.", "Rain wears rock.", "Rain wears away rock.", Edits(wrong=1)),
        ("It is very large.", "It is large.", "It is so large.", Edits(deletions_in_excess=1)),
    ],
)
def test_spans_moves_and_phrases(source, output, reference, expected):
    assert count_edits(source, output, reference) == expected


@given(TEXTS, TEXTS)
def test_the_reference_makes_no_error_and_the_source_only_misses(source, reference):
    perfect, idle = count_edits(source, reference, reference), count_edits(source, source, reference)
    assert perfect == Edits(right=perfect.right)
    assert idle == Edits(deletions_missed=idle.deletions_missed, missed=perfect.right)


def test_the_papers_counts_give_its_shares():
    found = reference_statistics(["a"], ["a"], [["a"]], sari="easse", lowercase=False)
    found["edits"][0] = Edits(11, 15, 4, 23, 21, 19)
    scores = reference_scores({name: values[0] for name, values in found.items()})
    shares = [scores[name] for name in ("to_substitute", "recall", "precision", "coverage")]
    assert shares == pytest.approx([48, 8.3, 8.7, 56.3], abs=0.051)
