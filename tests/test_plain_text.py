"""Plain text: which line ends are the writer's, and how files are decoded."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from softgrade import SoftgradeWarning
from softgrade.documents.formats import read_document
from softgrade.documents.plain import Prose
from softgrade.text.wrapping import unwrapped
from tests.drafts import lines_of, shrunk, written

WRITERS_LINES = [
    "Mole: Who has been digging up my enormous door\nHare: It was not me, for I was asleep all day",
    "the rain came down on the enormous shed,\nthe snail woke up and left his bed,\nand crossed the path.",
    "1.Mix the enormous bowl of flour with the sugar and the salt\n2.Add the eggs one at a time and beat them",
    "tom: hi there, how are you on this enormous day\nann: fine, thanks.",
    "o an enormous coat that keeps out the rain\no a lunch in a box.",
    "Buy these:\neggs\nan enormous loaf\nmilk",
    "Ms. Ada Lane\n12 Mill Road\nDayton, Ohio 45402",
    "It is an enormous bridge over the river, and it is old.\nIt was built by the town, which still owns it today.",
    "◦ an enormous coat that keeps out the wind and all of the rain\n◦ a lunch in a box with your name on the lid",
]


@pytest.mark.parametrize("text", [*WRITERS_LINES, "dialogue", "poem", "bullets", "paragraph_per_line"])
def test_the_writers_lines_stay_lines(inputs, text):
    if "\n" not in text:
        text = (inputs / "text" / f"{text}.txt").read_text("utf-8").replace("numerous", "enormous").strip()
    document = Prose(text)
    assert document.render(shrunk(document)).replace("very big", "enormous") == text
    assert len(lines_of(document, "md")) == text.count("\n") + 1
    handout = written(document, "html")[0].partition("<article")[2]
    assert sum(map(handout.count, ("<p>", "<li>", "<br>"))) == text.count("\n") + 1


@pytest.mark.parametrize(
    "text",
    [
        "An enormous river carries sand to a\nwell-known sea, where it settles. It\nstays there.",
        "The enormous bridge over the river was opened in May by President\nLane, who walked across it.",
        "An enormous river runs past the town and down to the sea.\n"
        "It is slow, and it carries so much mud that it is as\nbrown as tea.",
        "1. An enormous river carries sand and mud down\n   to the sea.",
    ],
)
def test_a_margins_lines_are_joined(text):
    document = Prose(text)
    assert document.render(shrunk(document)) == " ".join(text.replace("enormous", "very big").split())


def test_a_paragraph_that_does_not_change_keeps_its_lines():
    document = Prose("An enormous river carries sedi-\nment to the sea.\n\nA dog ran over the hill\nand far away.\n")
    assert document.render(shrunk(document)) == (
        "An very big river carries sediment to the sea.\n\nA dog ran over the hill\nand far away.\n"
    )


def test_bullets_are_items_and_sentences_of_their_own(inputs, cli):
    assert written(read_document(inputs / "text" / "bullets.txt"), "html")[0].count("<li>") == 3
    assert json.loads(cli("grade", "--json", "--input", inputs / "text" / "bullets.txt").out)["sentences"] == 4


def test_a_minus_sign_is_no_bullet():
    assert '<span class="label">-</span> 5' in written(Prose("  12\n-  5\n____"), "html")[0]


def test_headings_are_told_from_labels_and_verse():
    document = Prose("Rivers\n\nThey flow.\n\nName: ____\n\nRoses are red\nViolets are blue\n\nDeltas\n\nThey grow.")
    assert [segment.text for segment in document.segments if segment.is_heading] == ["Rivers", "Deltas"]


@pytest.mark.parametrize("word", ["re-sign", "re-cover", "Re-creation", "re-formed", "co-op"])
def test_a_hyphen_that_changes_the_meaning_stays_with_a_warning(word):
    with pytest.warns(SoftgradeWarning, match=word):
        assert unwrapped(word.replace("-", "-\n")) == word


@pytest.mark.parametrize(
    "pair", ["sedi-\nment|sediment", "re-\nturn|return", "non-\nEnglish|non-English", "5-\n10|5-10", "x-\nray|x-ray"]
)
def test_other_hyphens_at_the_margin(pair):
    broken, whole = pair.split("|")
    assert unwrapped(broken) == whole


@given(st.text("aB1 .)*_#<>&;[]|`~\\-+=!$:", min_size=1, max_size=20))
def test_plain_text_stays_text_in_markdown(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(written(Prose(f"Say {text}\n{text}x"), "md")[0])
    first = next(token for token in tokens if token.type == "inline").children[0]
    assert (first.type, first.content.split()[:2]) == ("text", f"Say {text}".split()[:2])
    assert {child.type for token in tokens for child in token.children or []} <= {"text", "hardbreak"}


@pytest.mark.parametrize(("encoding", "flag"), [("utf-16", "utf-16"), ("utf-16-le", "utf-16"), ("cp1252", "cp1252")])
def test_another_encoding_is_named_and_then_read(cli, tmp_path, encoding, flag):
    (path := tmp_path / "a.txt").write_bytes("The dog ran.\r\nZoë’s cat hid.".encode(encoding))
    refusal = cli("grade", "--input", path)
    assert refusal.status == 2 and "UTF-8" in refusal.err and f"--encoding {flag}" in refusal.err
    assert "words: 6, sentences: 2" in cli("grade", "--input", path, "--encoding", flag).out
