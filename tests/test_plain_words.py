"""The table of plain equals: where it swaps, where it must not, and that its swaps are verified."""

import pytest

from softgrade.leveling import plain_words, rounds
from softgrade.leveling.plain_words import TABLE, plain_swaps, table, with_swaps, written_out
from softgrade.text.words import TOKEN

ROWS = """enormous > huge
immense > huge
purchased > bought
purchasing > buying
difficult > hard
more difficult > harder
truthful > honest
rapid > fast
rapid transit > rapid transit
in order to > to
^ however , > but
{is,was} located > {} found
"""


@pytest.fixture
def few_rows(tmp_path, monkeypatch):
    (tmp_path / "swaps.txt").write_text(ROWS)
    monkeypatch.setattr(plain_words, "TABLE", tmp_path / "swaps.txt")
    monkeypatch.setattr(rounds, "plain_swaps", plain_swaps)
    table.cache_clear()
    yield
    table.cache_clear()


def plain(text, kept=()):
    return with_swaps(text, plain_swaps(text, kept))


@pytest.mark.usefixtures("few_rows")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She purchased an enormous hat.", "She bought a huge hat."),
        ("A truthful man came. Enormous crowds met him.", "An honest man came. Huge crowds met him."),
        ("Was vitamin A truthful?", "Was vitamin A honest?"),
        ("It is immense and enormous.", "It is huge and enormous."),
        ("An enormous dog met an enormous cat.", "A huge dog met a huge cat."),
        ("It got more difficult.", "It got harder."),
        ("We ran in order to win.", "We ran to win."),
        ("We ran. However, Lee won.", "We ran. But Lee won."),
        (
            "It was located in a rapid stream, by the rapid transit line.",
            "It was found in a fast stream, by the rapid transit line.",
        ),
    ],
)
def test_a_swap_fits_its_place(text, expected):
    assert plain(text) == expected


@pytest.mark.usefixtures("few_rows")
@pytest.mark.parametrize(
    "text",
    [
        "We drove to Rapid City.",
        "Rapid City is cold.",
        "THE ENORMOUS TURNIP",
        "He said, “It is enormous.”",
        "It was a rapid-fire talk.",
        "It was the most difficult one.",
        "That water is called a rapid.",
        "The word enormous has eight letters.",
        "Circle the words enormous, rapid and difficult.",
        "Find a synonym for enormous.",
        "Enormous means very big.",
        "It was huge, even enormous.",
        "We, however, stayed.",
        "They located it.",
        "See www.example.org/a?b=enormous&c now.",
        "",
    ],
)
def test_what_must_stay_stays(text):
    assert plain(text) == text


@pytest.mark.usefixtures("few_rows")
def test_leveling_swaps_where_the_model_only_copies_but_not_a_term_to_keep(scripted):
    source = "Everybody purchased enormous bananas."
    assert scripted({}).rewrite(source, 2)[0].output == "Everybody bought huge bananas."
    assert scripted({}).rewrite(source, 2, keep=["enormous"])[0].output == "Everybody bought enormous bananas."
    assert scripted({}).rewrite(source, 2, raw=True)[0].output == source


@pytest.mark.usefixtures("few_rows")
def test_a_term_to_keep_stays_in_every_form(scripted):
    source = "Everybody purchased bananas yesterday, and everybody is purchasing enormous vegetables."
    assert scripted({}).rewrite(source, 2, keep=["purchase"])[0].output == source.replace("enormous", "huge")


@pytest.mark.usefixtures("few_rows")
def test_a_term_to_avoid_bars_only_its_own_swap(scripted):
    (record,) = scripted({}).rewrite("Everybody purchased enormous bananas.", 2, avoid=["huge"])
    assert record.output == "Everybody bought enormous bananas."
    assert "avoid" not in [notice.code for notice in record.warnings]


@pytest.mark.usefixtures("few_rows")
def test_a_swap_that_saves_a_word_is_not_taken_for_condensing(scripted):
    source = "Farmers plant beans in order to feed the soil, which is often worn out after years of corn."
    short = "Farmers plant beans to feed the soil."
    assert scripted({source: [short]}, {"soil.": 0.05}).rewrite(source, 8, condense=True)[0].output == short


@pytest.mark.usefixtures("few_rows")
def test_a_swap_that_the_verifier_doubts_is_undone(scripted):
    model = scripted({}, {"huge": 0.9})
    assert model.rewrite("Everybody purchased enormous bananas.", 2)[0].output == "Everybody bought enormous bananas."


@pytest.mark.usefixtures("few_rows")
def test_the_models_own_rewrite_gets_plain_words_too(scripted):
    source = "Everybody acquired gigantic bananas, and everybody ate them."
    model = scripted({source: ["Everybody purchased enormous bananas. Everybody ate them."]})
    assert model.rewrite(source, 2)[0].output == "Everybody bought huge bananas. Everybody ate them."


@pytest.mark.usefixtures("few_rows")
def test_each_grades_own_choice_gets_plain_words(scripted):
    source = "Everybody immediately acquired gigantic yellow bananas."
    mild, bold = "Everyone then purchased big bananas.", "They all got big yellow bananas."
    model = scripted({(source, 8): [mild], (source, 2): [bold]}, {"They all": 0.19})
    outputs = [record.output for record in model.rewrite(source, [2, 8])]
    assert outputs == [bold, "Everyone then bought big bananas."]


def test_every_shipped_row_can_match_and_is_there_once():
    rows = [row.split(" > ") for line in TABLE.read_text("utf-8").splitlines() for row in written_out(line)]
    assert len(rows) == len(table())
    for left, right in rows:
        assert TOKEN.findall(left.lower()) == left.split(), left
        assert len(left.split()) <= plain_words.LONGEST_ROW
        assert right.strip()
        assert not set("{}^") & set(right), right
