"""PDF handouts. PDFium, which has no code in common with the writer, says what is on their pages."""

import io
import re

import PIL.Image
import pypdfium2 as pdfium
import pytest

from softgrade import export
from softgrade.documents.blocks import (
    Box,
    Cell,
    Code,
    Heading,
    LineBreak,
    ListItem,
    Note,
    NoteMark,
    PageBreak,
    Paragraph,
    Picture,
    Quote,
    Style,
    Table,
    Text,
)
from softgrade.documents.formats import parse_document
from softgrade.errors import SoftgradeWarning
from softgrade.export.handouts import Handout
from softgrade.export.options import Options
from softgrade.export.pdf import pdf_of
from softgrade.leveling.draft import Draft

pytestmark = pytest.mark.filterwarnings("error::softgrade.errors.SoftgradeWarning")


def paragraph(text):
    return Paragraph([Text(text)])


def cell(text, **options):
    return Cell([paragraph(text)], **options)


def written(*blocks):
    return pdfium.PdfDocument(pdf_of([Handout(list(blocks), "", "Title")]))


def words_on(page):
    """The words before the page's number. It fails if any runs into a margin."""
    width, height = page.get_size()
    text = page.get_textpage()
    for index in range(text.count_rects() - 1):
        left, bottom, right, top = text.get_rect(index)
        assert min(left, bottom, width - right, height - top) > 60
    return text.get_text_range().split()[:-1]


def words_in(document):
    return [word for page in document for word in words_on(page)]


def numbered(count):
    return [f"w{number}" for number in range(count)]


@pytest.mark.parametrize(("paper", "size"), [("letter", (612, 792)), ("a4", (595, 842))])
def test_each_grade_has_its_own_pages_and_label(paper, size):
    draft = Draft(parse_document("Ants dig."), [3, 5])
    document = pdfium.PdfDocument(export.content(draft, "pdf", options=Options(paper=paper, label="grade")))
    assert [tuple(map(round, page.get_size())) for page in document] == [size, size]
    texts = [" ".join(page.get_textpage().get_text_range().split()) for page in document]
    assert texts == ["Ants dig. Grade 3 1", "Ants dig. Grade 5 1"]


def test_every_kind_of_block_is_printed_in_order():
    document = written(
        Heading([Text("Title")]),
        Paragraph([Text("one"), LineBreak(), Text("two "), NoteMark("9")]),
        ListItem([Text("item")], "7."),
        ListItem([], "c)", depth=1),
        Quote([paragraph("quoted"), Box([paragraph("boxed")])]),
        Code("x  = 1"),
        Table([[cell("wide", column_span=2)], [cell("a"), Cell([Table([[cell("b"), cell("c")]])])]]),
        PageBreak(),
        Note([paragraph("noted")], "9"),
    )
    assert " ".join(words_on(document[0])) == "Title one two [9] 7. item c) quoted boxed x = 1 wide a b c"
    assert words_on(document[1]) == ["[9]", "noted"]


@pytest.mark.parametrize("style", [Style(), Style(bold=True, italic=True), Style(code=True)])
def test_accents_greek_maths_and_markup_are_printed_as_they_are(style):
    text = "Zoë São Łódź Nguyễn αβγΔΩπ ½ ⅔ 10³ H₂O √16 ≤ ≠ ± × ÷ ∠ △ ° → € ☐ ★ ____ <b>&amp;</b> <img/>"
    assert words_in(written(Paragraph([Text(text, style)]))) == text.split()


def test_a_power_is_small_and_raised():
    text = written(Paragraph([Text("13"), Text("3", Style(script="super"))]))[0].get_textpage()
    (_, low, _, top), (_, raised_low, _, raised_top) = (text.get_charbox(index) for index in (1, 2))
    assert raised_low > low + 3
    assert raised_top - raised_low < 0.8 * (top - low)


def test_a_character_that_the_font_lacks_is_named_and_leaves_a_mark():
    with pytest.warns(SoftgradeWarning, match=r'lacks 水 \(U\+6C34\), ש \(U\+05E9\).*"Water is 水'):
        assert words_in(written(paragraph("Water is 水 not ש"))) == ["Water", "is", "\ufffd", "not", "\ufffd"]


def test_a_long_table_repeats_its_headings_and_loses_no_row():
    rows = [[cell("Name", is_header=True), cell("Count", is_header=True)]]
    rows += [[cell(word), cell("1")] for word in numbered(120)]
    document = written(Table(rows))
    assert len(document) > 2
    assert all(words_on(page)[:2] == ["Name", "Count"] for page in document)
    assert [word for word in words_in(document) if word[0] == "w"] == numbered(120)


@pytest.mark.parametrize(
    "holding",
    [
        lambda block: block,
        lambda block: Quote([Box([block])]),
        lambda block: Table([[cell("1"), Cell([block])]]),
        lambda block: Table([[Cell([block], is_header=True)], [cell("1")]]),
        lambda block: Table([[Cell([block], row_span=2), cell("1")], [cell("2")]]),
        lambda block: Table([[cell("1"), Cell([Table([[Cell([block]), cell("2")]])])]]),
        lambda block: Heading(block.content),
    ],
    ids=["paragraph", "box", "cell", "header", "span", "nested", "heading"],
)
def test_text_longer_than_a_page_goes_on_overleaf(holding):
    document = written(paragraph("Start"), holding(paragraph(" ".join(numbered(2500)))))
    assert [word for word in words_in(document) if word[0] == "w"] == numbered(2500)


def test_a_cell_that_spans_pages_of_rows():
    rows = [[cell("All", row_span=80), cell("w0")], *([cell(word)] for word in numbered(80)[1:])]
    assert [word for word in words_in(written(Table(rows))) if word[0] == "w"] == numbered(80)


def test_a_table_too_wide_for_the_page_is_set_in_parts():
    with pytest.warns(SoftgradeWarning, match='table at "w0" is too wide'):
        assert words_in(written(Table([[cell(word) for word in numbered(60)]]))) == numbered(60)


def test_a_long_blank_stays_on_the_page():
    assert len(re.sub("[^_]", "", "".join(words_in(written(paragraph("Answer: " + "_" * 300)))))) == 300


def test_a_large_picture_is_shrunk_to_fit():
    file = io.BytesIO()
    PIL.Image.new("RGB", (1000, 4000)).save(file, "PNG")
    (page,) = written(Paragraph([Text("Look"), Picture("A tower", file.getvalue(), "image/png")]))
    (image,) = page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])
    left, bottom, right, top = image.get_bounds()
    assert bottom > 60
    assert (top - bottom) / (right - left) == pytest.approx(4)


def test_a_picture_that_cannot_be_drawn_is_described():
    with pytest.warns(SoftgradeWarning, match='picture.*"Look'):
        document = written(Paragraph([Text("Look "), Picture("A square", b"broken", "image/png")]))
    assert " ".join(words_in(document)) == "Look [picture: A square]"


def test_an_empty_handout_is_one_page():
    assert len(written()) == 1
