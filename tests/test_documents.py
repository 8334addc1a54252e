"""Each format comes back as it went in, but for the sentences that changed."""

import base64
import io
import re
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from softgrade import SoftgradeError
from softgrade.documents.conversion import as_html
from softgrade.documents.formats import read_document, written_as
from softgrade.documents.markdown import Markdown
from softgrade.documents.plain import Prose
from softgrade.documents.word import Word

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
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


def shrunk(document):
    """As a rewrite that passed the checks: it leaves the fixed phrases alone."""

    def shrink(segment):
        pattern = "|".join([*map(re.escape, segment.fixed), "(enormous)"])
        return re.sub(pattern, lambda match: "very big" if match[1] else match[0], segment.text)

    return [shrink(segment) if segment.is_prose else segment.text for segment in document.segments]


def test_markdown_changes_only_its_prose():
    document = Markdown(MARKDOWN)
    expected = MARKDOWN.replace("an\nenormous [", "an very big [").replace("\n>   Its", " Its")
    for word in ("thing", "!", "task", "[second", "a\\", "cell."):
        expected = expected.replace(f"n enormous {word}", f"n very big {word}")
    assert document.render(shrunk(document)) == expected
    assert document.segments[1].text == "The enormous cell has an enormous wall. See it and enormous()."


def test_markup_follows_its_words_when_they_move():
    document = Markdown("Because of **osmosis**, the [cell](x) swells, and the cell bursts.")
    moved = "The cell swells. The cell bursts. Osmosis is why."
    assert document.render([moved]) == "The [cell](x) swells. The cell bursts. **Osmosis** is why."


PIECES = ["A dog", " ran", ". ", "\n", "\n\n", "- ", "1. ", "> ", "# ", "*", "**", "`", "[a](b)", "![c](d)", "|", "\\"]
PIECES += ["&amp;", "&nbsp;", "<i>", "  ", "\t", "____", "\n|-|-|\n", "$", "[^1]", "[", "<a@b.org>", "===", "\xa0"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markdown_comes_back_unchanged_and_keeps_its_links_when_changed(text):
    document = Markdown(text)
    assert document.render([segment.text for segment in document.segments]) == text
    changed = document.render([segment.text.replace("dog", "cat") for segment in document.segments])
    assert [changed.count(mark) for mark in ("(b)", "(d)", "[^1]")] == [text.count(m) for m in ("(b)", "(d)", "[^1]")]


def test_text_pasted_from_a_pdf_reads_as_paragraphs():
    wrapped = "An enormous river carries sedi-\nment to a well-\nknown sea, where it\nsettles. It stays\nthere."
    document = Prose(wrapped + "\n\nA dog\nran.\n")
    assert document.render(shrunk(document)) == (
        "An very big river carries sediment to a well-known sea, where it settles. It stays there.\n\nA dog\nran.\n"
    )


@given(st.text("aB1 .)*_#<>&;[]|`~\\-+=!", min_size=1, max_size=20).filter(lambda text: text.strip()[:1] not in "-*"))
def test_plain_text_stays_text_in_markdown(text):
    document = Prose(text)
    tokens = MarkdownIt().enable("table").parse(document.markdown([segment.text for segment in document.segments]))
    (inline,) = (token for token in tokens if token.type == "inline")
    assert [(child.type, child.content) for child in inline.children] == [("text", text.strip())]


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


@pytest.fixture
def handout():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "An enormous header."
    document.add_heading("An enormous title.", 1)
    body = document.add_paragraph("The enor")
    body._p.append(parse_xml(f'<w:proofErr {nsdecls("w")} w:type="spellStart"/>'))
    body.add_run("mous ")
    body.add_run("cell wall").bold = True
    body.add_run().add_picture(io.BytesIO(PIXEL))
    body.add_run(" is shown at ")
    link = document.part.relate_to("https://example.org/a", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True)
    body._p.append(
        parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}"><w:r><w:t>a site</w:t></w:r></w:hyperlink>')
    )
    body.add_run(" in Figure ")
    for part in ('w:fldChar w:fldCharType="begin"/', "w:t>1</w:t", 'w:fldChar w:fldCharType="end"/'):
        body._p.append(parse_xml(f"<w:r {nsdecls('w')}><{part}></w:r>"))
    body.add_run(".\nA)\tAn enormous ")
    body.add_run("     ").underline = True
    body.add_run(" ran.")
    for _ in range(2):
        document.add_paragraph("An enormous step.", "List Number")
    document.add_table(1, 2).cell(0, 1).text = "An enormous cell."
    return Word(saved(document), "handout.docx")


def test_a_word_file_changes_only_its_prose(handout):
    before, after = (handout.render(texts) for texts in ([s.text for s in handout.segments], shrunk(handout)))
    opened = docx.Document(io.BytesIO(after))
    title, body, step, _ = opened.paragraphs
    assert (title.text, title.style.name) == ("An enormous title.", "Heading 1")
    assert body.text == "The very big cell wall is shown at a site in Figure 1.\nA)\tAn very big       ran."
    assert [run.text for run in body.runs if run.bold or run.underline] == ["cell wall", "     "]
    assert [(link.text, link.address) for link in body.hyperlinks] == [("a site", "https://example.org/a")]
    assert (len(opened.inline_shapes), body._p.xml.count("<w:fldChar")) == (1, 2)
    assert (step.text, step.style.name) == ("An very big step.", "List Number")
    assert opened.tables[0].cell(0, 1).text == "An very big cell."
    old, new = (zipfile.ZipFile(io.BytesIO(data)) for data in (before, after))
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["word/document.xml"]


def test_both_copies_of_a_text_box_change():
    document = docx.Document()
    box = "<w:txbxContent><w:p><w:r><w:t>An enormous box.</w:t></w:r></w:p></w:txbxContent>"
    copies = f'<c:Choice Requires="wps">{box}</c:Choice><c:Fallback>{box}</c:Fallback>'
    both = f"<c:AlternateContent>{copies}</c:AlternateContent>"
    spaces = f'{nsdecls("w")} xmlns:c="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    document.add_paragraph("An enormous host.")._p.append(parse_xml(f"<w:r {spaces}>{both}</w:r>"))
    word = Word(saved(document), "box.docx")
    assert [segment.text for segment in word.segments] == ["An enormous host.", "An enormous box."]
    assert docx.Document(io.BytesIO(word.render(shrunk(word)))).element.xml.count("An very big") == 3


def test_a_word_file_as_a_page_has_its_structure_and_its_picture(handout):
    page = as_html(handout.markdown(shrunk(handout)))
    wanted = [
        "<h1>",
        "<strong>cell wall</strong>",
        '<img src="data:image/png',
        'href="https://example.org/a"',
        "<ol>",
        "<table>",
    ]
    assert [part for part in wanted if part not in page] == []
    assert "\n\n2. An very big step.\n\n" in written_as("text", handout, shrunk(handout))


def test_markdown_becomes_a_word_file():
    document = Markdown("# Title\n\nA **big** [dog](http://a.org).\n\n3. One.\n\n|a|b|\n|-|-|\n|c|d|\n")
    opened = docx.Document(io.BytesIO(written_as("docx", document, shrunk(document))))
    assert [(p.style.name, p.text) for p in opened.paragraphs] == [
        ("Heading 1", "Title"),
        ("Normal", "A big dog (http://a.org)."),
        ("Normal", "3. One."),
    ]
    assert [cell.text for cell in opened.tables[0].rows[1].cells] == ["c", "d"]


def test_files_that_cannot_be_read_are_refused_with_the_cause(tmp_path):
    tracked = docx.Document()
    tracked.add_paragraph("A dog.")._p.append(parse_xml(f"<w:ins {nsdecls('w')}/>"))
    files = {
        "a.docx": (saved(tracked), "tracked changes"),
        "b.docx": (b"text", "save it again as .docx"),
        "c.pdf": (b"", "save"),
    }
    for name, (content, cause) in files.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(SoftgradeError, match=cause):
            read_document(tmp_path / name)
