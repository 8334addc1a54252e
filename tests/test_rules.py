import pytest
from hypothesis import given
from hypothesis import strategies as st

from softgrade.text.quantities import quantities
from softgrade.text.terms import Terms
from softgrade.verification.rules import Rules


def check(source, output):
    return list(Rules().verify([(source, output)])[0].faults)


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
        ("Thousands came.", "Many came.", "number"),
        ("It cost €5 there.", "It cost 5 there.", "unit"),
        ("It is 5 km long.", "It is 5 miles long.", "unit"),
        ("It took 2 days and 3 hours.", "It took 3 days and 2 hours.", "unit"),
        ("The sign 水 is old.", "The sign is old.", "symbol"),
        ("They met Ada in Oslo.", "They met Ada in town.", "name"),
        ("They met her there.", "They met Mary there.", "name"),
        ("Obama spoke at length.", "He spoke at length.", "name"),
        ("He said, “Go home.”", "He said, “Go home.", "punctuation"),
        ("Is it big?", "It is big.", "punctuation"),
        ("Do they hide, and is that why we miss them?", "Do they hide. Is that why we miss them?", "punctuation"),
        ("Or are they shy because we are loud?", "Or are they shy? Are they shy because we are loud.", "punctuation"),
        ("See https://example.org/a now.", "See https://example.org now.", "address"),
        ("A frog is an ____.", "A frog is an animal.", "blank"),
        ("Officials claim the dam is safe.", "The dam is safe.", "attribution"),
        ("They claim vaccines cause autism.", "Vaccines cause autism.", "attribution"),
        ("He claimed the land is dry.", "The land is dry.", "attribution"),
        ("She claimed to be a doctor.", "She was a doctor.", "attribution"),
        ("He allegedly robbed the station.", "He robbed the station.", "attribution"),
        ("Some 20% of the eggs hatched.", "A quarter of the eggs hatched.", "number"),
        ("It met at the UN.", "It met in the United States.", "name"),
        ("It was allegedly stolen.", "It was stolen.", "attribution"),
        ("It is big.", " ", "empty"),
        ("They met Gen. Grant.", "They met Gen. Lee.", "name"),
        ("They met George W. Bush there.", "They met George W. there.", "name"),
        ("The U.S. Congress met.", "The U.S. met.", "name"),
        ("It is of the nineteenth century.", "It is of the eighteenth century.", "number"),
        ("It is her twenty-first year.", "It is her twenty-second year.", "number"),
        ("It was built in the 1800s.", "It was built in 1800.", "number"),
        ("Between 2 and 3 million died.", "At least 2 died. At most 3 million died.", "number"),
        ("It took one year.", "It took one day.", "unit"),
        ("Add 1 cup of sugar to one of the bowls.", "Add sugar to one of the bowls.", "unit"),
        ("He allegedly stole the car and went home.", "He stole the car. He went home.", "attribution"),
    ],
)
def test_each_fault_is_caught(source, output, code):
    assert [notice.code for notice in check(source, output)] == [code]


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("Can you solve it, and then do the next one?", "Can you solve it? Do the next one."),
        ("He claimed the throne.", "He took the throne."),
        ("Why do the bees, which are small, need to hide?", "The bees are small. Why do they need to hide?"),
        (
            "Although Oslo's port isn't large, it handles 1,200 ships.",
            "Oslo has a port that is not big. But it takes 1200 ships.",
        ),
        ('She said, "Depart immediately."', 'She said, "Go right now."'),
        ("Approximately 25% walked 3 km.", "About twenty-five percent walked three kilometers."),
        ("It lasted two decades and cost $3m.", "It lasted 20 years and cost 3 million dollars."),
        ("They were unable to attend.", "They were not able to come."),
        ("It is 5 to 10 miles wide.", "It is 5 miles to 10 miles wide."),
        ("It is 1 mile long.", "It is one mile long."),
        ("A path of 1 mile is there.", "There is one path. It is 1 mile long."),
        ("Some 25% of the eggs hatched.", "A quarter of the eggs hatched."),
        ("She stayed a fortnight.", "She stayed for two weeks."),
        ("It met at the UN on Sept. 4.", "It met at the United Nations on September 4."),
        ("Add salt & pepper.", "Add salt and pepper."),
        ("It is of the 19th or the 20th century.", "It is of the nineteenth or the twentieth century."),
        ("It is the 21st century.", "It is the twenty-first century."),
        ("Between 2 and 3 million died.", "Between 2 million and 3 million died."),
        ("One year later, one day, it fell.", "It fell the next year."),
        ("It was allegedly stolen.", "The story goes that it was stolen."),
        ("They live in the U.S., where it is cold.", "They live in the U.S. It is cold there."),
        ("The hall seats eighteen.", "The hall seats 18."),
        ("The house was not occupied.", "The house was empty."),
        ("It rained for six consecutive days.", "It rained for six days in a row."),
        ("Officials claim the dam is safe.", "Officials say the dam is safe."),
        ("Nevertheless, rabbits thrive.", "Still, rabbits do well. Lots do."),
    ],
)
def test_a_fair_rewrite_passes(source, output):
    assert check(source, output) == []


def test_a_fault_has_its_place_in_both_texts():
    source, output = "Ada sold forty-two eggs.", "In all, Ada sold 24 eggs."
    (fault,) = check(source, output)
    assert (source[slice(*fault.source)], output[slice(*fault.output)]) == ("forty-two", "24")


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
