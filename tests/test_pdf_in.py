"""Reading PDFs: samples from three programs, and small pages that are drawn here to show one thing each."""

import io
import warnings
from functools import cache

import PIL.Image
import pypdfium2 as pdfium
import pytest
from reportlab.pdfgen.canvas import Canvas

from softgrade import limits
from softgrade.documents.blocks import Heading, ListItem, Note, NoteMark, Picture, Table, Text, TextBlock, walk
from softgrade.documents.formats import parse_bytes
from softgrade.documents.pdf import read_blocks
from softgrade.errors import SoftgradeError, SoftgradeWarning
from tests.pdf_samples.make import FOLDER, SAMPLES
from tests.pdf_samples.markup import RUNNING_HEAD
from tests.pdf_samples.passages import MARK, PASSAGES
from tests.pdf_samples.sentences import missed, sentences_of, texts_of

pytestmark = pytest.mark.filterwarnings("error::softgrade.errors.SoftgradeWarning")
LONG_LINE = "The class walked down to the river and counted all the birds that they could see or hear there."


@cache
def sample(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SoftgradeWarning)
        return read_blocks((FOLDER / f"{name}.pdf").read_bytes(), name)


def passage_of(name):
    return PASSAGES[name.split("-")[2]]


def parts(name, *kinds):
    return [content for kind, content in passage_of(name) if kind in kinds]


def of_type(blocks, kind):
    return [block for block in walk(blocks) if isinstance(block, kind)]


def inlines(blocks, kind):
    return [inline for block in of_type(blocks, TextBlock) for inline in block.content if isinstance(inline, kind)]


def cells_of(table):
    return [[" ".join(texts_of(cell.blocks)) for cell in row] for row in table.rows]


def test_sentences_come_out_whole_and_in_order():
    lost = [sentence for name in SAMPLES for sentence in missed(passage_of(name), sample(name))]
    total = sum(len(sentences_of(passage_of(name))) for name in SAMPLES)
    assert len(SAMPLES) >= 20
    assert len(lost) <= 0.02 * total, lost


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_keeps_its_structure(name):
    blocks = sample(name)
    assert texts_of(of_type(blocks, Heading)) == parts(name, "title", "heading")
    assert [cells_of(table) for table in of_type(blocks, Table)] == parts(name, "table")
    assert len(inlines(blocks, Picture)) == len(parts(name, "picture"))
    labels = []
    for kind, content in passage_of(name):
        if kind == "bullets":
            labels += ["•"] * len(content)
        elif kind == "numbers":
            labels += [f"{number}." for number, _ in enumerate(content[1], content[0])]
    assert [item.label for item in of_type(blocks, ListItem)] == labels
    notes = [inside for text in parts(name, "text") for kind, inside in MARK.findall(text) if kind == "note"]
    assert texts_of(of_type(blocks, Note)) == notes
    assert [mark.label for mark in inlines(blocks, NoteMark)] == ["1"] * len(notes)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gains_no_running_head_page_number_or_white_answer(name):
    texts = texts_of(block for block in sample(name) if not isinstance(block, Table))
    assert not [text for text in texts if "secret" in text or text.isdigit() or "Page " in text]
    if len(pdfium.PdfDocument(FOLDER / f"{name}.pdf")) > 1:
        assert RUNNING_HEAD not in " ".join(texts)


@pytest.mark.parametrize("name", ["chromium-plain-river", "libreoffice-book-river", "latex-journal-river"])
def test_bold_and_italic_words(name):
    texts = inlines([block for block in sample(name) if not isinstance(block, Table)], Text)
    assert [text.text for text in texts if text.style.bold] == ["sediment"]
    assert [text.text for text in texts if text.style.italic] == ["delta"]


def drawn(*pages, **options):
    """A PDF with a page for each function, which is given the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(612, 792), **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def lines(*texts, top=700):
    """Draws lines that all reach the right margin, except for the last."""

    def draw(canvas):
        for index, text in enumerate(texts):
            spare = 400 - canvas.stringWidth(text) if index < len(texts) - 1 else 0
            canvas.drawString(106, top - 14 * index, text, wordSpace=spare / max(1, text.count(" ")))

    return draw


def scan(canvas):
    canvas.drawInlineImage(PIL.Image.linear_gradient("L"), 0, 0, 612, 792)


def read(*pages):
    return read_blocks(drawn(*pages), "a.pdf")


def white(canvas):
    canvas.setFillGray(1)
    canvas.drawString(106, 650, "The answer is 4.")
    canvas.line(106, 648, 120, 648)


def covered(canvas, shade=1):
    canvas.drawString(106, 650, "The answer is 4.")
    canvas.setFillGray(shade)
    canvas.rect(104, 645, 100, 17, stroke=0, fill=1)


def clipped(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 10, 10)
    canvas.clipPath(path, stroke=0)
    canvas.drawString(106, 650, "The answer is 4.")


def transparent(canvas):
    canvas.setFillAlpha(0)
    canvas.drawString(106, 650, "The answer is 4.")


@pytest.mark.parametrize(
    "hide",
    [
        white,
        covered,
        lambda canvas: covered(canvas, shade=0),
        clipped,
        transparent,
        lambda canvas: canvas.drawString(106, 700, "The answer is 4.", mode=3),
        lambda canvas: canvas.drawString(700, 650, "The answer is 4."),
    ],
    ids=["white", "covered", "blacked out", "clipped", "transparent", "unpainted", "off the page"],
)
def test_text_that_cannot_be_seen_is_left_out(hide):
    with pytest.warns(SoftgradeWarning, match="page 1 has text that cannot be seen"):
        blocks = read(lambda canvas: (lines("Add 2 and 2.")(canvas), hide(canvas)))
    assert texts_of(blocks) == ["Add 2 and 2."]


def test_thin_marks_and_small_grey_text_are_seen():
    text = "I l i 1 . , ' - _ = : | ! 0.5 -3 (a) ___"

    def draw(canvas):
        canvas.setFillGray(0.6)
        for index, size in enumerate((6, 8, 11, 30)):
            canvas.setFont("Helvetica", size)
            canvas.drawString(72.3, 650.4 - 90.3 * index, text)

    assert texts_of(read(draw)) == [text] * 4


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("evapo-", "rates", "evaporates"),
        ("well-", "known", "well-known"),
        ("twenty-", "five", "twenty-five"),
        ("non-", "English", "non-English"),
        ("re-", "sign", "re-sign"),
        ("10-", "12", "10-12"),
        ("wait—", "now", "wait—now"),
    ],
)
def test_a_hyphen_at_the_margin(end, start, word):
    opening = "The class walked down to the river and saw on the sign the word"
    assert texts_of(read(lines(f"{opening} {end}", f"{start} in red."))) == [f"{opening} {word} in red."]


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_that_is_turned(turn):
    document = pdfium.PdfDocument(FOLDER / "latex-journal-keeper.pdf")
    document[0].set_rotation(turn)
    file = io.BytesIO()
    document.save(file)
    assert read_blocks(file.getvalue(), "a.pdf") == sample("latex-journal-keeper")


def test_a_fraction_after_a_whole_number_and_a_line_to_write_on():
    def draw(canvas):
        canvas.drawString(72, 700, "Is it 2")
        canvas.drawString(114, 700, "cups?")
        canvas.setFont("Helvetica", 8)
        canvas.drawString(104, 706, "1")
        canvas.drawString(104, 696, "2")
        canvas.line(103.5, 703.5, 109, 703.5)
        canvas.line(72, 670, 400, 670)

    assert texts_of(read(draw)) == ["Is it 2 1/2 cups?", "___"]


def test_merged_cells_and_a_table_that_goes_on_overleaf():
    def page(*words):
        def draw(canvas):
            canvas.grid([100, 200, 300], [400, 380, 360])
            canvas.rect(100, 400, 200, 20)
            for word, place in zip(("Both", *words), [(105, 405), (105, 385), (205, 385), (205, 365)], strict=True):
                canvas.drawString(*place, word)

        return draw

    (table,) = read(page("a", "b", "c"), page("d", "e", "f"))
    assert cells_of(table) == [["Both"], ["a", "b"], ["", "c"], ["d", "e"], ["", "f"]]
    assert table.rows[0][0].column_span == 2


def test_a_diagram_is_a_picture_that_its_labels_describe():
    def draw(canvas):
        lines(LONG_LINE)(canvas)
        canvas.lines([(200, 500, 300, 600), (300, 600, 400, 500), (200, 500, 400, 500)])
        canvas.drawString(285, 488, "8 cm")

    blocks = read(draw)
    assert texts_of(blocks) == [LONG_LINE, "[picture: 8 cm]"]
    assert PIL.Image.open(io.BytesIO(inlines(blocks, Picture)[0].data)).width > 400


@pytest.mark.parametrize("font", [("Helvetica", 18), ("Helvetica-Bold", 12)])
def test_a_heading_at_the_top_of_every_page_is_no_running_head(font):
    def page(number):
        def draw(canvas):
            lines(LONG_LINE)(canvas)
            canvas.setFont(*font)
            canvas.drawString(106, 740, f"Day {number}")

        return draw

    assert texts_of(of_type(read(page(1), page(2), page(3)), Heading)) == ["Day 1", "Day 2", "Day 3"]


def test_text_on_a_picture_is_read_and_the_picture_is_named():
    with pytest.warns(SoftgradeWarning, match="page 1 has a picture behind its text"):
        assert texts_of(read(lambda canvas: (scan(canvas), lines(LONG_LINE, top=200)(canvas)))) == [LONG_LINE]


def test_a_partly_scanned_file_names_its_scanned_pages():
    with pytest.warns(SoftgradeWarning, match="each of pages 2-3 is a picture with no text"):
        assert texts_of(read(lines(LONG_LINE), scan, scan)) == [LONG_LINE, "[picture]", "[picture]"]


def test_a_scan_with_recognised_text_is_read_with_a_warning():
    with pytest.warns(SoftgradeWarning, match="OCR"):
        blocks = read(lambda canvas: (scan(canvas), canvas.drawString(72, 500, LONG_LINE, mode=3)))
    assert texts_of(blocks) == [LONG_LINE]


def without_letter_names():
    return (FOLDER / "chromium-plain-river.pdf").read_bytes().replace(b"/ToUnicode", b"/NoUnicode")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: drawn(scan), "is a scan"),
        (lambda: drawn(lambda canvas: (scan(canvas), canvas.drawString(9, 9, "Scanned with an app"))), "is a scan"),
        (lambda: drawn(lines(LONG_LINE), encrypt="password"), "is locked"),
        (lambda: drawn(lines(LONG_LINE))[:400], "is damaged"),
        (lambda: b"<html>Please sign in</html>", "is not a PDF"),
        (lambda: b"", "is not a PDF"),
        (lambda: drawn(lambda canvas: None), "has no text"),
        (without_letter_names, "do not say which letters"),
        (lambda: drawn(*[lambda canvas: None] * (limits.MOST_PAGES + 1)), "has 2,001 pages, and the limit is 2,000"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(make, message):
    with pytest.raises(SoftgradeError, match=message):
        parse_bytes(make(), "a.pdf")
