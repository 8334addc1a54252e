"""Files from a draft: their formats, names, labels and glossaries, and how they replace others."""

import io
import json
from pathlib import Path

import docx
import pytest

from softgrade import SoftgradeError, export
from softgrade.documents.formats import parse_bytes, parse_document
from softgrade.export import Options
from tests.drafts import shrunk_draft, written
from tests.word_files import paragraph, run, style, word_file

STARTS = {".docx": b"PK", ".pdf": b"%PDF", ".html": b"<!doctype", ".jsonl": b"{", ".md": b"# Zoo", ".txt": b"Zoo"}


def zoo(*grades, **arguments):
    return shrunk_draft(parse_document("# Zoo\n\nThe enormous okapi eats.", markdown=True), grades, **arguments)


@pytest.mark.parametrize("suffix", STARTS)
def test_a_files_ending_decides_its_format(tmp_path, suffix):
    (path,) = export.save(zoo(3), tmp_path / f"out{suffix.upper()}")
    assert path.read_bytes().startswith(STARTS[suffix])


@pytest.mark.parametrize(
    ("name", "format"),
    [("a.odt", None), ("a.doc", "docx"), ("a.docx", "html"), ("a.pdf", "docx"), ("a.csv", None), ("a.xyz", "docx")],
)
def test_an_ending_that_would_mislead_is_refused(tmp_path, name, format):
    with pytest.raises(SoftgradeError, match=name):
        export.save(zoo(3), tmp_path / name, format)
    assert list(tmp_path.iterdir()) == []


def test_an_ending_that_says_nothing_takes_text(tmp_path):
    (path,) = export.save(zoo(3), tmp_path / "system.out", "text")
    assert path.read_text() == "Zoo\n\nThe very big okapi eats.\n"


def test_several_grades_go_to_a_folder_and_never_over_the_source(tmp_path):
    (source := tmp_path / "grade-5.md").write_text("Mine")
    assert [path.name for path in export.save(zoo(3, 5), tmp_path / "new" / "out")] == ["grade-3.md", "grade-5.md"]
    with pytest.raises(SoftgradeError, match="would overwrite the input"):
        export.save(zoo(3, 5, origin=source), tmp_path)
    with pytest.raises(SoftgradeError, match="needs a folder"):
        export.save(zoo(3, 5), tmp_path / "out.docx")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["grade-5.md", "new"]


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
def test_files_are_replaced_all_together_or_not_at_all(tmp_path, monkeypatch, step):
    before = {"grade-3.md": "old 3", "grade-7.md": "old 7"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    real = getattr(Path, step)

    def failing_at_the_last_file(path, *arguments):
        if "grade-7" in path.name:
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments)

    monkeypatch.setattr(Path, step, failing_at_the_last_file)
    for folder in (tmp_path, tmp_path / "new" / "newer"):
        with pytest.raises(SoftgradeError, match="cannot write .*grade-7.md: Permission denied"):
            export.save(zoo(3, 5, 7), folder)
        assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def test_several_versions_in_one_text_are_labelled():
    draft = shrunk_draft(parse_document("It is enormous."), [3, 5])
    assert export.content(draft, "text") == b"Grade 3: It is very big.\nGrade 5: It is very big.\n"
    assert export.content(draft, "text", [5], Options(show_fkgl=True)) == b"Grade 5 (FKGL 0.7): It is very big.\n"


def text_in(content, format):
    if format == "pdf":
        import pypdfium2

        return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content))
    if format == "docx":
        opened = docx.Document(io.BytesIO(content))
        return "\n".join(line.text for line in [*opened.paragraphs, *opened.sections[0].footer.paragraphs])
    return content.decode().partition("<article")[2] if format == "html" else content.decode()


@pytest.mark.parametrize("format", ["text", "md", "docx", "html", "pdf"])
def test_a_handout_has_a_glossary_and_a_label_only_if_asked(format):
    draft = zoo(3, 5)
    draft.define("okapi", "A forest animal.")
    plain, graded, signed = (
        text_in(export.content(draft, format, [5], options), format)
        for options in (Options(), Options(label="grade", glossary=True), Options(label="sign"))
    )
    assert [part for part in ("Glossary", "forest", "Grade", "▲") if part in plain] == []
    assert graded.index("eats") < graded.index("Glossary") < graded.index("A forest animal.") and "Grade 5" in graded
    assert "▲" in signed and "Grade" not in signed


def test_records_have_their_own_glossary_entries():
    draft = zoo(3)
    draft.define("okapi", "A forest animal.")
    rows = map(json.loads, export.content(draft, "jsonl", options=Options(glossary=True)).splitlines())
    assert [row["glossary"] for row in rows] == [[], [{"term": "okapi", "definition": "A forest animal."}]]


def test_a_word_files_glossary_is_in_its_own_styles():
    styles = style("Kop2", "", name="heading 2") + style("Story", "")
    font = '<w:rFonts w:ascii="Verdana"/><w:sz w:val="28"/>'
    body = paragraph(run("The okapi eats.", font), properties='<w:pStyle w:val="Story"/>') + "<w:sectPr/>"
    draft = shrunk_draft(parse_bytes(word_file(body, styles=styles), "zoo.docx"))
    draft.define("okapi", "A forest animal.")
    opened = docx.Document(io.BytesIO(export.content(draft, "docx", options=Options(glossary=True))))
    _, heading, entry = opened.paragraphs
    assert (heading.style.style_id, entry.style.style_id, entry.text) == ("Kop2", "Story", "okapi: A forest animal.")
    assert {(run.font.name, run.font.size.pt) for run in entry.runs} == {("Verdana", 14)}
    assert opened.element.body[-1].tag.endswith("sectPr")


def test_markdown_becomes_a_word_file_on_the_paper_asked_for():
    source = "# Title\n\nA **big** [dog](http://a.org).\n\n3. One.\n\n|a|b|\n|-|-|\n|c|d|\n"
    draft = shrunk_draft(parse_document(source, markdown=True))
    opened = docx.Document(io.BytesIO(export.content(draft, "docx", options=Options(paper="a4"))))
    title, body, item, _ = opened.paragraphs
    assert (title.style.name, body.text, item.text) == ("Heading 1", "A big dog.", "3.\tOne.")
    assert [link.address for link in body.hyperlinks] == ["http://a.org"]
    assert [cell.text for cell in opened.tables[0].rows[1].cells] == ["c", "d"]
    assert round(opened.sections[0].page_width.mm) == 210


def test_what_plain_text_cannot_show_is_named_once_with_its_place(recwarn):
    source = "It is ~~false~~.\n\nDefine the <u>underlined word</u>.\n\n![A map](map.png)"
    export.content(shrunk_draft(parse_document(source, markdown=True), [3, 5]), "text")
    places = [str(warning.message).partition(", at ")[2] for warning in recwarn]
    assert places == ['"false"', '"underlined word"', '"[picture: A map]"']


@pytest.mark.parametrize("format", ["text", "html", "docx"])
def test_a_link_that_could_run_something_is_only_its_words(format):
    content, _ = written(parse_document('<a href="javascript:alert(1)">Click</a> it.', markdown=True), format)
    if format == "docx":
        assert docx.Document(io.BytesIO(content)).paragraphs[0].hyperlinks == []
    else:
        assert "javascript" not in content
