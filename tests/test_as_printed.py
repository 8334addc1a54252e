"""What a reader sees of a file where that differs from the characters stored in it."""

import io

import docx
import pypdfium2
import pytest

from softgrade import export
from softgrade.documents.blocks import Paragraph, Text
from softgrade.export.markdown import markdown_document
from softgrade.export.options import Options
from softgrade.leveling.draft import Draft
from tests.drafts import written
from tests.test_saved_files import WHITE, cells, read, shown, texts
from tests.word_files import cell, design, item, level, listing, paragraph, run, style, table, word_file

pytestmark = pytest.mark.filterwarnings("ignore::softgrade.errors.SoftgradeWarning")
HIDDEN = "<w:rPr><w:vanish/></w:rPr>"
EDGES = 'w:firstRow="1" w:lastRow="1" w:firstColumn="1" w:lastColumn="1"'


def part(name, settings=HIDDEN):
    return f'<w:tblStylePr w:type="{name}">{settings}</w:tblStylePr>'


def styled_table(settings, look, rows=None):
    rows = rows or ["".join(map(cell, letters)) for letters in ("abc", "def", "ghi")]
    xml = table(*rows).replace("<w:tblPr/>", f'<w:tblPr><w:tblStyle w:val="Key"/><w:tblLook {look}/></w:tblPr>')
    styles = style("Base", settings, "table") + style("Key", '<w:basedOn w:val="Base"/>', "table")
    return read(word_file(xml + paragraph("After."), styles=styles), "docx")


@pytest.mark.parametrize(
    ("settings", "look", "hidden"),
    [
        (HIDDEN, EDGES, "abcdefghi"),
        (part("firstRow"), EDGES, "abc"),
        (part("lastRow"), EDGES, "ghi"),
        (part("firstCol"), EDGES, "adg"),
        (part("lastCol"), EDGES, "cfi"),
        (part("lastCol"), 'w:val="0100"', "cfi"),
        (part("lastCol"), 'w:val="0100" w:lastColumn="0"', ""),
        (part("lastCol"), 'w:val="04A0"', ""),
        (part("neCell") + part("swCell"), EDGES, "cg"),
        (part("band1Horz"), 'w:val="0000"', "abcghi"),
        (part("band1Horz"), 'w:firstRow="1"', "def"),
        (part("band1Horz"), 'w:noHBand="1"', ""),
        ('<w:tblPr><w:tblStyleColBandSize w:val="2"/></w:tblPr>' + part("band2Vert"), 'w:val="0000"', "cfi"),
        (HIDDEN + part("firstRow", '<w:rPr><w:vanish w:val="0"/></w:rPr>'), EDGES, "defghi"),
        (part("lastRow", f"<w:rPr>{WHITE}</w:rPr>"), EDGES, "ghi"),
        (f"<w:rPr>{WHITE}</w:rPr>" + part("firstRow", '<w:tcPr><w:shd w:fill="000080"/></w:tcPr>'), EDGES, "defghi"),
    ],
)
def test_a_table_style_hides_the_cells_that_it_applies_to(settings, look, hidden):
    document = styled_table(settings, look)
    left = ["" if letter in hidden else letter for letter in "abcdefghi"]
    assert [text for row in cells(document) for text in row] == left
    assert [segment.text for segment in document.segments] == [*filter(None, left), "After."]


def test_a_run_can_overrule_a_table_style_and_the_defaults():
    mixed = paragraph(run("Why?", '<w:vanish w:val="0"/>'), " Because.")
    assert cells(styled_table(HIDDEN, EDGES, [f"<w:tc>{mixed}</w:tc>"])) == [["Why?"]]
    defaults = f"<w:docDefaults><w:rPrDefault>{HIDDEN}</w:rPrDefault></w:docDefaults>"
    assert shown(word_file(mixed + paragraph("The key."), styles=defaults), "docx") == ["Why?"]


def test_a_hidden_paragraph_mark_joins_a_sentence_and_survives_its_rewrite():
    key = paragraph(run("The key.", "<w:vanish/>"), properties=HIDDEN)
    data = word_file(key + paragraph("The gigantic whale ", properties=HIDDEN) + key + paragraph("consumes krill."))
    assert texts(data, "docx") == shown(data, "docx") == ["The gigantic whale consumes krill."]
    rewritten = read(data, "docx").render(["The big whale eats krill."])
    assert shown(rewritten, "docx") == ["The big whale eats krill."]
    stored = [each.text.strip() for each in docx.Document(io.BytesIO(rewritten)).paragraphs]
    assert stored[::2] == ["The key.", "The key."]
    assert " ".join(stored[1::2]) == "The big whale eats krill."


def test_a_hidden_paragraph_mark_takes_no_number_and_no_heading_away():
    heading = paragraph("Tasks", properties=f'<w:pStyle w:val="Heading1"/>{HIDDEN}')
    body = heading + paragraph("Answer both.", properties=HIDDEN) + item("Why?", 1) + item("How?", 1)
    data = word_file(body, numbering=design(0, level(0, "decimal", "%1.")) + listing(1, 0))
    assert shown(data, "docx") == ["Tasks", "Answer both.", "1. Why?", "2. How?"]


def test_all_caps_is_printed_in_capitals_but_rewritten_as_typed():
    data = word_file(paragraph("Do ", run("not cut 4 µm", "<w:caps/>"), " off it."))
    assert shown(data, "docx") == ["Do NOT CUT 4 µM off it."]
    assert texts(data, "docx") == ["Do not cut 4 µm off it."]
    assert shown(read(data, "docx").render(["Do not cut 4 µm off."]), "docx") == ["Do NOT CUT 4 µM off."]


def control(content, settings="<w:showingPlcHdr/>"):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


PROMPT = run("Click here ") + run("to enter text.")


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (paragraph("Bees make ", control(PROMPT), "."), "Bees make ________."),
        (control(paragraph(PROMPT)), "________"),
        (paragraph("Bees make ", control(run("honey"), '<w:showingPlcHdr w:val="0"/>'), "."), "Bees make honey."),
        (paragraph("Bees make ", run("     ", '<w:bdr w:val="single"/>'), "."), "Bees make ________."),
    ],
)
def test_an_unfilled_control_or_an_empty_box_is_a_blank(xml, expected):
    assert shown(word_file(xml), "docx") == [expected]


def test_a_prompt_is_named_when_it_is_lost_and_stays_in_a_word_file():
    data = word_file(paragraph("Bees manufacture ", control(PROMPT), "."))
    (warning,) = written(read(data, "docx"))[1]
    assert "prompt" in warning and "Bees manufacture" in warning
    rewritten = read(data, "docx").render(["Bees make ________."])
    stored = docx.Document(io.BytesIO(rewritten)).element.xpath("//w:t/text()")
    assert "".join(stored) == "Bees make Click here to enter text.."


SMALL = '<span style="display:inline-block;vertical-align:-0.4em;font-size:80%">'
SHEET = '<link rel="stylesheet" href="site.css">'


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('SO<span class="template-chem2-su"><span>2−</span><span>4</span></span>', "SO₄²⁻"),
        (f"NH{SMALL}<sup>+</sup><br><sub>4</sub></span>", "NH₄⁺"),
        (f"H{SMALL}<sup></sup><br><sub>2</sub></span>O", "H₂O"),
        (f"CO{SMALL}2−<br>3</span>", "CO₃²⁻"),
        (f"Take {SMALL}<sup>14</sup><br><sub>6</sub></span>C", "Take ¹⁴₆C"),
        (f"{SHEET}<span>By Ann</span><span>May 2</span><span>5 min read</span>", "By Ann May 2 5 min read"),
        (f"{SHEET}<a>Ann Lee</a><time>2 May 2024</time><span>Science</span>", "Ann Lee 2 May 2024 Science"),
        (f"{SHEET}<span>Na</span><span>Cl and Mac</span><span>Kay</span>", "NaCl and MacKay"),
        (f"{SHEET}<span>photo</span><span>synthesis: 1</span><span>2</span>", "photosynthesis: 12"),
        ("<span>Power</span><span>Point</span>", "PowerPoint"),
    ],
)
def test_stacked_scripts_and_touching_spans(html, expected):
    assert shown(f"<p>{html}</p>", "html") == [expected]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("H~2~O, Ca(OH)~2~, SO~4~^2-^, ^14^C and 10^-3^ m.", "H₂O, Ca(OH)₂, SO₄²⁻, ¹⁴C and 10⁻³ m."),
        ("Wait ~5~10 or 3~5~7 days, and ~~not~~ more.", "Wait ~5~10 or 3~5~7 days, and not more."),
        ("Find x^2+y^2, x^2y^3, x^2+y^-1 and 2^[n+1].", "Find x^2+y^2, x^2y^3, x^2+y^-1 and 2^[n+1]."),
    ],
)
def test_pandocs_scripts_are_told_from_typed_signs(source, expected):
    assert shown(source, "md") == [expected]


def test_typed_carets_and_tildes_stay_text_in_markdown():
    text = "Type 10^3^, H~2~O or ^[a note]."
    assert shown(markdown_document([Paragraph([Text(text)])]), "md") == [text]


def test_an_inline_note_is_a_note_and_no_part_of_its_sentence():
    source = "Whales[^a] consume H~2~O.^[Mostly in *food*.] <span hidden>^[The key.]</span>\n\n[^a]: Mammals.\n"
    document = read(source, "md")
    assert document.segments[0].text == "Whales consume H₂O."
    blocks = document.blocks([segment.text for segment in document.segments])
    assert markdown_document(blocks) == "Whales[^1] consume H₂O.[^2]\n\n[^1]: Mammals.\n\n[^2]: Mostly in *food*.\n"
    assert document.render(["Whales get H₂O.", "Mammals."]) == source.replace("consume", "get")


def signed(source, ending, format):
    draft = Draft(read(source, ending), [3])
    return export.content(draft, format=format, grades=[3], options=Options(label="sign"))


def test_the_sign_on_a_pdf_is_at_least_five_millimetres_wide():
    text = pypdfium2.PdfDocument(signed("Ants dig.", "txt", "pdf"))[0].get_textpage()
    left, _, right, _ = text.get_charbox(text.search("●").get_next()[0])
    assert (right - left) / 72 * 25.4 >= 5


def test_the_sign_in_a_word_file_is_far_larger_than_text():
    new = docx.Document(io.BytesIO(signed("Ants dig.", "txt", "docx")))
    edited = docx.Document(io.BytesIO(signed(word_file(paragraph("Ants dig.")), "docx", "docx")))
    for line in (new.sections[0].footer.paragraphs[0], edited.paragraphs[-1]):
        assert [(each.text, each.font.size.pt) for each in line.runs] == [("●", 32)]
