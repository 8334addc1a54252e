import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade.leveling.checks import check
from softgrade.text.quantities import quantities
from softgrade.text.terms import Terms


@pytest.mark.parametrize(
    ("source", "output", "code"),
    [
        ("It weighs 1,200 tons.", "It weighs 120 tons.", "number"),
        ("Three boats sank.", "Two boats sank.", "number"),
        ("A third of them left.", "A fourth of them left.", "number"),
        ("Two-thirds agreed.", "Two agreed.", "number"),
        ("It is twice as long.", "It is just as long.", "number"),
        ("It cost $5 million.", "It cost $5 billion.", "number"),
        ("It fell to -5 degrees.", "It fell to 5 degrees.", "number"),
        ("It went from 5 to 9.", "It went from 9 to 5.", "number"),
        ("Thousands came.", "Many came.", "number"),
        ("It cost €5 there.", "It cost 5 there.", "unit"),
        ("It is 5 km long.", "It is 5 miles long.", "unit"),
        ("It took 2 days and 3 hours.", "It took 3 days and 2 hours.", "unit"),
        ("The sign 水 is old.", "The sign is old.", "symbol"),
        ("They met Ada in Oslo.", "They met Ada in town.", "name"),
        ("They met her there.", "They met Mary there.", "name"),
        ("Obama spoke at length.", "He spoke at length.", "name"),
        ("It isn’t safe.", "It is safe.", "negation"),
        ("It is not big and not red.", "It is not big. It is red.", "negation"),
        ("It is not dangerous.", "It is not safe.", "qualifier"),
        ("It may rain.", "It will rain.", "qualifier"),
        ("At least 5 came.", "About 5 came.", "qualifier"),
        ("They ate before the game.", "They ate after the game.", "qualifier"),
        ("The tide eroded it.", "The tide erodled it.", "made_up_word"),
        ("The dog ran home fast.", "The dog ran home. The dog ran home.", "repetition"),
        ("It is big and large.", "It is big and big.", "repetition"),
        ("The dog ran to the barn.", "The dog ran to the", "unfinished"),
        ("If it rains, we stay.", "If it rains. We stay.", "unfinished"),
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
        ("Approximately 25% walked 3 km.", "About twenty-five percent walked three kilometers."),
        ("It lasted two decades and cost $3m.", "It lasted 20 years and cost 3 million dollars."),
        ("They were unable to attend.", "They were not able to come."),
        ("It is 5 to 10 miles wide.", "It is 5 miles to 10 miles wide."),
    ],
)
def test_a_fair_rewrite_passes(source, output):
    assert check(source, output) == []


def test_a_condensed_rewrite_may_lose_a_number_but_not_change_one():
    source = "The old bridge, which opened in 1932, carries 8 lanes of traffic."
    assert check(source, "The bridge carries 8 lanes.", condensed=True) == []
    assert [notice.code for notice in check(source, "The bridge carries 6 lanes.", condensed=True)] == ["number"]


PIECES = [
    "1",
    "0",
    "/",
    ".",
    ",",
    "-",
    " ",
    " ",
    "$",
    "m",
    "a",
    "third",
    "half",
    "two",
    "hundred",
    "decades",
    "İ",
    "٣",
    "%",
]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_differs_from_itself(text):
    assert check(text, text) == []


@pytest.mark.parametrize(
    ("text", "value"),
    [("three hundred and twelve thousand", "312000"), ("the twenty-third day", "23"), ("three quarters", "3/4")],
)
def test_numbers_in_words_have_their_values(text, value):
    assert [found.value for found in quantities(text)] == [value]


def test_terms_are_whole_words_in_any_form_and_lists_are_read_as_typed():
    terms = Terms('- Art\n2. "cell wall";  chloroplasts,\n\n1,000 years\tgo')
    assert terms.listed == ("Art", "cell wall", "chloroplasts", "1,000 years", "go")
    assert list(terms.found_in("The artist went past a chloroplast’s cell-walls.")) == [
        "go",
        "chloroplasts",
        "cell wall",
    ]
