import pytest

from softgrade.leveling.checks import check
from softgrade.leveling.choice import choose
from softgrade.search.generation import Candidate


@pytest.mark.parametrize(
    ("source", "output", "code"),
    [
        ("It weighs 1,200 tons.", "It weighs 120 tons.", "number"),
        ("Three boats sank.", "Two boats sank.", "number"),
        ("It cost €5 there.", "It cost 5 there.", "symbol"),
        ("They met Ada in Oslo.", "They met Ada in town.", "name"),
        ("They met her there.", "They met Mary there.", "name"),
        ("It isn’t safe.", "It is safe.", "negation"),
        ("The tide eroded it.", "The tide erodled it.", "made_up_word"),
        ("The dog ran home fast.", "The dog ran home. The dog ran home.", "repetition"),
        ("He said, “Go home.”", "He said, “Go home.", "punctuation"),
        ("Is it big?", "It is big.", "punctuation"),
        ("The old dog ran home when the rain began to fall.", "The dog ran home.", "too_short"),
        ("See https://example.org/a now.", "See https://example.org now.", "address"),
    ],
)
def test_each_fault_is_caught(source, output, code):
    assert [notice.code for notice in check(source, output)] == [code]


@pytest.mark.parametrize(
    ("source", "output"),
    [
        (
            "Although Oslo's port isn't large, it handles 1,200 ships.",
            "Oslo has a port that is not big. But it takes 1200 ships.",
        ),
        ('She said, "Depart immediately."', 'She said, "Go right now."'),
    ],
)
def test_a_fair_rewrite_passes(source, output):
    assert check(source, output) == []


def test_a_condensed_rewrite_may_lose_a_number_but_not_change_one():
    source = "The old bridge, which opened in 1932, carries 8 lanes of traffic."
    assert check(source, "The bridge carries 8 lanes.", condensed=True) == []
    assert [notice.code for notice in check(source, "The bridge carries 6 lanes.", condensed=True)] == ["number"]


def test_the_best_candidate_that_passes_is_chosen():
    source = "It cost 5 dollars."
    wrong, right = Candidate("It cost 6 dollars.", -0.1, True), Candidate("It was 5 dollars.", -0.2, True)
    assert [option.text for option in choose(source, [wrong, right], already_easy=False)] == [right.text, wrong.text]
    kept = choose(source, [wrong], already_easy=False)[0]
    assert (kept.text, kept.notices[0].message) == (source, "kept as written: the rewrite turns 5 into 6")
    assert choose(source, [right], already_easy=True)[0] == (source, None, ())


def test_a_guess_is_given_with_a_warning():
    def codes(text, confidence):
        (first, *_) = choose("It is enormous.", [Candidate(text, -0.1, True, confidence)], already_easy=False)
        return first.text, [notice.code for notice in first.notices]

    assert codes("It is huge.", 0.9) == ("It is huge.", [])
    assert codes("It is huge.", 0.1) == ("It is huge.", ["unsure"])
    assert codes("It is enormous.", 0.1) == ("It is enormous.", [])
