"""Markdown: what a reader sees of it, and what stays when it is rewritten."""

import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from softgrade.documents.formats import parse_document, read_document
from softgrade.documents.markdown import Markdown
from softgrade.limits import LONGEST_LINE
from tests.drafts import lines_of, shrunk, written
from tests.word_files import PIXEL

MARKDOWN = """---
title: An enormous file.
---
# An enormous title.

The **enormous cell** has an
enormous [wall. See it](http://a.org/enormous "enormous") and `enormous()`.[^1] *It is an enormous thing to see.*

> - An enormous ![enormous](a.png) item &amp; \\$5.
>   Its end.

1. [ ] An enormous task, $e^x$, by <b>me</b>.\\
   An enormous [second][line].

| An enormous head. | b |
|---|---|
| An enormous a\\|b cell. | An enormous cell. |

```
An enormous program.
```

<div>An enormous block.</div>

[line]: http://a.org
"""


def test_markdown_changes_only_its_prose():
    document = Markdown(MARKDOWN)
    expected = MARKDOWN.replace("an\nenormous [", "an very big [")
    for word in ("thing", "!", "task", "[second", "a\\", "cell."):
        expected = expected.replace(f"n enormous {word}", f"n very big {word}")
    assert document.render(shrunk(document)) == expected
    assert document.segments[1].text == "The enormous cell has an enormous wall. See it and enormous().[^1]"


def test_markup_follows_its_words_when_they_move():
    document = Markdown("Because of **osmosis**, the [cell](x) swells, and the cell bursts.")
    moved = "The cell swells. The cell bursts. Osmosis is why."
    assert document.render([moved]) == "The [cell](x) swells. The cell bursts. **Osmosis** is why."


@pytest.mark.parametrize("typed", ["1990. It was *so* <b>big</b>.", "# of [cats](x)", "- 5 is `cold`."])
def test_a_rewrite_never_becomes_markup(typed):
    tokens = MarkdownIt().parse(Markdown("It was big.").render([typed]))
    assert tokens[0].type == "paragraph_open"
    assert [(child.type, child.content) for child in tokens[1].children] == [("text", typed)]


PIECES = ["A dog", " ran", ". ", "\n", "\n\n", "- ", "1. ", "> ", "# ", "*", "**", "`", "[a](b)", "![c](d)", "|", "\\"]
PIECES += ["&amp;", "&nbsp;", "<i>", "  ", "\t", "____", "\n|-|-|\n", "$", "[^1]", "[", "<a@b.org>", "===", "\xa0"]
PIECES += [
    "\n[^1]: ",
    "\n: ",
    "\n:::\n",
    "[!NOTE]\n",
    "<!--",
    "-->",
    "<details>",
    "</details>",
    "<br>",
    "$$",
    "!!! a\n",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markdown_comes_back_unchanged_and_keeps_its_links_when_changed(text):
    document = Markdown(text)
    assert document.render([segment.text for segment in document.segments]) == text
    changed = document.render([segment.text.replace("dog", "cat") for segment in document.segments])
    assert [changed.count(mark) for mark in ("(b)", "(d)", "^1")] == [text.count(m) for m in ("(b)", "(d)", "^1")]
    written(document, "text")


SHOWN = {
    "comments": ["The moon has no air. It has no rain."],
    "maths": ["The volume is l*w*h for each box.", r"The set is \{2, 4, 6\} today.", "V = 2*3*4"],
    "footnotes": ["Ants live in nests.[1] A nest has one queen.[2]", "[1] Colonies.", "[2] Some nests have more."],
    "blanks": ["What do bees make?", "____________", "Add the missing letters: ____ive and hone____."],
}


@pytest.mark.parametrize("name", SHOWN)
def test_the_sample_files_read_as_they_look(inputs, name):
    assert lines_of(read_document(inputs / "markdown" / f"{name}.md"))[1:] == SHOWN[name]


def test_alerts_containers_and_definitions_keep_their_lines_and_become_boxes(inputs):
    source = (inputs / "markdown" / "alerts_and_blocks.md").read_text("utf-8").replace("numerous", "enormous")
    document = Markdown(source.replace("constructed", "enormous"))
    assert document.render(shrunk(document)) == source.replace("enormous", "very big").replace(
        "constructed", "very big"
    )
    handout = written(document, "html")[0].partition("<article")[2]
    assert [part for part in ("[!", ":::", ": The") if part in handout] == []
    assert handout.count("<aside>") == 2 and "<strong>Old bridge</strong>" in handout


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Q <!-- a\nsecret --> here", ["Q here"]),
        ("Q\n\n<!--\nsecret\n\nsecret\n-->", ["Q"]),
        ("Q\n\n[//]: # (secret)", ["Q"]),
        ('Q <span style="display: none">**secret**</span>', ["Q"]),
        ("Q\n\n<div hidden>\n\n- secret\n\n</div>\n\nR", ["Q", "R"]),
        ("+++\nkey = 'secret'\n+++\nQ", ["Q"]),
        ("---\nQ is here\n\n---", ["-" * 20, "Q is here", "-" * 20]),
        (
            "Q <span hidden>secret\n\nFind <the hidden word>.\n\n<your name>",
            ["Q", "Find <the hidden word>.", "<your name>"],
        ),
        ("`<!-- shown -->`", ["<!-- shown -->"]),
        ("10<sup>3</sup> and H<sub>2</sub>O<br>next", ["10³ and H₂O", "next"]),
        ("Write <your name> and </s>.", ["Write <your name> and </s>."]),
        ("It is $5 or $6, and $5-$9.", ["It is $5 or $6, and $5-$9."]),
        (r"Add $2\frac{1}{2}$ cups and \(x^2\) to $a_1 * b_2$.", ["Add 2 1/2 cups and x² to a₁ * b₂."]),
        ("So 2*3*4 is l*w*h, but *2* is **1**a.", ["So 2*3*4 is l*w*h, but 2 is 1a."]),
        ("```math\n\\sqrt{16}\n```", ["√16"]),
        ("___at and do___ are __bold__", ["___at and do___ are bold"]),
        ("A[^z] B[^y]\n\n[^y]: Two.\n[^z]: One.", ["A[1] B[2]", "[1] One.", "[2] Two."]),
        ("7) a\n7) b\n   - c\n\n- [x] d", ["7) a", "8) b", "    - c", "☒ d"]),
        ("Pick one.\na) Fog\nb) Hail", ["Pick one.", "a) Fog", "b) Hail"]),
        ("> [!example] Try it\n> Go.", ["Try it", "Go."]),
        ('!!! warning "Hot"\n    Go.', ["Hot", "Go."]),
        ("<table><tr><td>a</td><td>b</td></tr><tr><td></td><td>c</td></tr></table>", ["a\tb", "\tc"]),
    ],
)
def test_what_markdown_shows(source, shown):
    document = parse_document(source, markdown=True)
    assert lines_of(document) == shown
    assert "secret" not in " ".join(segment.text for segment in document.segments)


def test_an_underlined_word_is_a_key_term():
    assert Markdown("The <u>enormous</u> dog is H<sub>2</sub>O.").segments[0].fixed == ("enormous", "H₂O")


def test_a_picture_in_the_file_may_be_longer_than_a_line():
    picture = base64.b64encode(PIXEL + bytes(LONGEST_LINE)).decode()
    document = parse_document(f"See it. ![][a]\n\n[a]: <data:image/png;base64,{picture}>", markdown=True)
    assert f'<img src="data:image/png;base64,{picture}"' in written(document, "html")[0]


def test_a_folded_answer_is_left_out_with_a_warning():
    document = Markdown("Q?\n\n<details><summary>Answer</summary>\n\nIt is **north**.\n\n</details>\n\nR?")
    assert written(document) == ("Q?\n\nR?\n", ['a section that is folded away was left out, at line 3 ("Answer")'])


def test_lines_between_sentences_stay_where_they_were():
    document = Markdown("> An enormous dog.\n> An enormous\\\n> cat ran.  \n> An owl.")
    assert document.render(shrunk(document)) == "> An very big dog.\n> An very big\\\n> cat ran.  \n> An owl."
