"""Files as teachers' tools save them: Word, Google Docs, Obsidian, chatbots, mail, web sites and LaTeX."""

import io
import warnings
import zipfile

import pytest
from reportlab.pdfgen.canvas import Canvas

from softgrade import export
from softgrade.documents.blocks import Table, plain_text, walk
from softgrade.documents.formats import parse_bytes
from softgrade.documents.pdf import pages
from softgrade.errors import SoftgradeError
from softgrade.leveling.draft import Draft
from softgrade.leveling.options import Option
from softgrade.text.sentences import sentences
from tests.drafts import lines_of, written
from tests.word_files import cell, paragraph, run, style, table, word_file

pytestmark = pytest.mark.filterwarnings("ignore::softgrade.errors.SoftgradeWarning")
UNDERLINED = '<w:u w:val="single"/>'
WHITE = '<w:color w:val="ffffff"/>'
MENU = '<nav><a href="/a">News</a></nav>'


def read(source, ending):
    return parse_bytes(source if isinstance(source, bytes) else source.encode(), f"file.{ending}")


def shown(source, ending):
    return lines_of(read(source, ending))


def texts(source, ending):
    return [segment.text for segment in read(source, ending).segments]


def cells(document):
    blocks = document.blocks([segment.text for segment in document.segments])
    rows = [row for block in walk(blocks) if isinstance(block, Table) for row in block.rows]
    return [["".join(plain_text(block.content) for block in each.blocks) for each in row] for row in rows]


# Word


def term(text, properties=""):
    return f"<m:r><w:rPr>{properties}</w:rPr><m:t>{text}</m:t></m:r>"


def built(name, **parts):
    return f"<m:{name}>{''.join(f'<m:{part}>{xml}</m:{part}>' for part, xml in parts.items())}</m:{name}>"


def equation(*parts):
    return f"<m:oMath>{''.join(parts)}</m:oMath>"


HALF = built("f", num=term(1), den=term(2))


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (equation(term(2), built("box", e=HALF)), "2 1/2"),
        (equation(term(2), built("box", e=HALF + term("+1"))), "2 1/2+1"),
        (equation(term(2)) + equation(HALF), "2 1/2"),
        (equation(HALF) + run("5"), "1/2 5"),
        (equation(term("x"), HALF), "x(1/2)"),
        (equation(HALF, HALF), "(1/2)(1/2)"),
        (equation(built("sSup", e=built("sSup", e=term(2), sup=term(3)), sup=term(2))), "(2³)²"),
        (equation(built("sSup", e=built("f", num=term(1), den=built("d", e=term("a+b"))), sup=term(2))), "(1/(a+b))²"),
        (equation(term(3), built("rad", deg=term(5), e=term(8))), "3(⁵√8)"),
        (equation(built("rad", deg="", e=term("xyz"))), "√(xyz)"),
        (equation(built("f", num="", den="")), "□/□"),
        (equation(built("borderBox", borderBoxPr="<m:strikeBLTR/>", e=term(4))), "4\u0336"),
        (equation(term("3+4="), term(7, WHITE)), "3+4="),
        (equation(term("3+4="), term(7, '<w:rStyle w:val="Key"/>')), "3+4="),
    ],
)
def test_an_equation_says_the_same_on_one_line(xml, expected):
    key = style("Key", "<w:rPr><w:vanish/></w:rPr>", "character")
    assert shown(word_file(paragraph(xml), styles=key), "docx") == [expected]


def with_white_page(data):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(saved, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:body>", b'<w:background w:color="FFFFFF"/><w:body>'))
    return saved.getvalue()


@pytest.mark.parametrize(
    ("properties", "is_seen"),
    [
        (WHITE, False),
        ('<w:color w:val="FEFEFE"/>', False),
        ('<w:highlight w:val="black"/>', False),
        ('<w:color w:val="FFFF00"/><w:shd w:val="clear" w:fill="FFFF00"/>', False),
        (WHITE + '<w:highlight w:val="black"/>', True),
        (WHITE + '<w:highlight w:val="darkBlue"/>', True),
        ('<w:shd w:val="clear" w:fill="000000"/>', True),
        ('<w:color w:val="CCCCCC"/>', True),
    ],
)
def test_text_in_the_colour_of_its_ground_is_left_out(properties, is_seen):
    body = table(cell("Answer") + f"<w:tc>{paragraph(run('krill', properties))}</w:tc>", columns=2)
    body = body.replace("<w:tblPr/>", '<w:tblPr><w:tblStyle w:val="Plain"/></w:tblPr>')
    plain = style("Plain", '<w:tcPr><w:shd w:val="clear" w:fill="auto"/></w:tcPr>', "table")
    text, warned = written(read(with_white_page(word_file(body, styles=plain)), "docx"))
    assert ("krill" in text) == is_seen
    assert any("can't see" in warning for warning in warned) != is_seen


def test_lost_highlighting_is_named():
    data = word_file(paragraph("Define the ", run("marked", '<w:highlight w:val="yellow"/>'), " word."))
    assert written(read(data, "docx"), "md")[1] == ['highlighting was left out, at "Define the marked word."']


@pytest.mark.parametrize("spaces", [[" "] * 4, ["   ", "   "], ["  "]])
def test_underlined_spaces_are_one_blank_however_they_are_split(spaces):
    blank = '<w:proofErr w:type="gramStart"/>'.join(run(space, UNDERLINED) for space in spaces)
    document = read(word_file(paragraph("An enormous ", blank, " eats.")), "docx")
    assert lines_of(document) == ["An very big ________ eats."]
    assert shown(written(document, "docx")[0], "docx") == ["An very big ________ eats."]


def test_two_spaces_in_an_underlined_title_are_no_blank():
    title = "".join(run(text, UNDERLINED) for text in ("The", "  ", "End"))
    assert shown(word_file(paragraph(title)), "docx") == ["The  End"]


def test_a_field_can_share_a_run_with_the_sentences_around_it():
    begin, separate, end = (f'<w:fldChar w:fldCharType="{kind}"/>' for kind in ("begin", "separate", "end"))
    data = word_file(
        paragraph(
            f'<w:r><w:t xml:space="preserve">The enormous </w:t>{begin}'
            f'<w:instrText> HYPERLINK "https://example.org" </w:instrText>{separate}</w:r>',
            f'<w:r><w:t>whale</w:t>{end}<w:t xml:space="preserve"> swims. It is enormous.</w:t></w:r>',
        )
    )
    expected = ["The very big whale (https://example.org) swims. It is very big."]
    assert shown(written(read(data, "docx"), "docx")[0], "docx") == expected


# A teacher's own edits

RICH_SENTENCE = {
    "md": "The [blue whale](https://example.org) has **large** lungs of 5 m<sup>3</sup> or `five`.",
    "html": '<p>The <a href="https://example.org">blue whale</a> has <b>large</b> lungs of 5 m<sup>3</sup>.',
    "docx": word_file(
        paragraph(
            "The ",
            f'<w:hyperlink w:anchor="top">{run("blue whale")}</w:hyperlink>',
            " has lungs of ",
            equation(HALF),
            " m",
            run("3", '<w:vertAlign w:val="superscript"/>'),
            ".",
        )
    ),
}


@pytest.mark.parametrize("format", ["text", "md", "docx", "pdf"])
@pytest.mark.parametrize("ending", RICH_SENTENCE)
def test_words_that_an_edit_removes_do_not_come_back_with_their_markup(ending, format):
    draft = Draft(read(RICH_SENTENCE[ending], ending), [3])
    draft.write(0, 3, Option("The whale has big lungs."))
    assert texts(export.content(draft, format), export.FORMATS[format].suffix[1:]) == ["The whale has big lungs."]


# Markdown


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("An enormous [[Blue whale|whale]] eats [[krill]]. ^a1b2c3", ["An very big whale eats krill."]),
        ("It is enormous. %%Answer: 4%% It is ==very== old.", ["It is very big. It is very old."]),
        ("Why?\n%%\nKey: b\n\nand c\n%%\n\nHow?", ["Why?", "How?"]),
        ("Use 5%% or 6%% and a == b == c in [[1, 2]].", ["Use 5%% or 6%% and a == b == c in [[1, 2]]."]),
        ("![[whale.png|300]]", ["[picture: whale.png]"]),
        ("> [!faq]- Answer\n> It is 42.\n\n> [!tip]+ Hint\n> Look up.", ["Hint", "Look up."]),
        ('Why?\n\n??? note "Answer"\n    It is 42.', ["Why?"]),
        ('Why? <span style="color: white">42</span><font color="#FFF">43</font>', ["Why?"]),
        ('Why? <span style="background: navy; color: white">Think.</span>', ["Why? Think."]),
        ("If a<b and b>c, what is least?", ["If a<b and b>c, what is least?"]),
        ("1. Fog\n3. Hail\n7. Snow", ["1. Fog", "3. Hail", "7. Snow"]),
        ("1. Fog\n1. Hail", ["1. Fog", "2. Hail"]),
        (
            "The rain came down,\nThe snail woke up\nAnd left.",
            ["The rain came down,", "The snail woke up", "And left."],
        ),
        (r"Find \(x\) if \( 3 + 4 \) is \((a+b)^2\).", ["Find x if 3 + 4 is (a+b)²."]),
        (r"\(a\) It rained \(a lot\) \[1\].", ["(a) It rained (a lot) [1]."]),
        (r"$2{\frac12} + 0.\overline{3} = \underline{\phantom{42}}$", ["2 1/2 + 0.3\u0305 = ____"]),
    ],
)
def test_markdown_reads_as_its_own_tool_shows_it(source, expected):
    assert shown(source, "md") == expected


def test_obsidians_marks_stay_in_a_rewritten_paragraph():
    source = "An enormous [[Blue whale|whale]] is ==very== old. %%Ask why.%% It swims. ^a1b2c3\n"
    assert written(read(source, "md"), "md")[0] == source.replace("enormous", "very big")


# Pasted text

FULL_LINE = "The enormous river covered the fields, and then the number of homes rose to"


def test_quoted_mail_is_rewritten_in_whole_sentences_and_stays_quoted():
    source = "Ann wrote:\n> The enormous whale will be at the museum, and we\n> will go to see it.\n>\n> Bring lunch.\n"
    expected = "Ann wrote:\n> The very big whale will be at the museum, and we will go to see it.\n>\n> Bring lunch.\n"
    assert written(read(source, "txt"))[0] == expected
    assert "> Bring lunch." in lines_of(read(source, "txt"), "md")


def test_a_sign_that_opens_a_line_is_not_quoting():
    assert lines_of(read("> 5 cm", "txt"), "md") == [r"\> 5 cm"]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("\n500. Then it fell.", [f"{FULL_LINE} 500.", "Then it fell."]),
        ("\n\nﬁve hundred in a year.", [f"{FULL_LINE} five hundred in a year."]),
        ("\nA. ten\nB. twenty", [FULL_LINE, "ten", "twenty"]),
    ],
)
def test_a_sentence_survives_what_pasting_puts_in_it(rest, expected):
    assert texts(FULL_LINE + rest, "txt") == expected


def test_columns_of_spaces_are_a_table():
    document = read("City      High   Low\nBoston    50     31\nMiami            70\n", "txt")
    assert cells(document) == [["City", "High", "Low"], ["Boston", "50", "31"], ["Miami", "", "70"]]


def test_what_opens_a_line_is_a_label_only_if_it_is_one():
    assert texts("____ 3. The sun is a star.\nE. coli is tiny.", "txt") == ["The sun is a star.", "E. coli is tiny."]


@pytest.mark.parametrize(
    "text",
    [
        "He got an A.|Mia got a B.",
        "It is 0° C.|Ice forms.",
        "It was 400 B.C.|Rome was small.",
        "In 400 B.C. Rome was small.",
        "He sat.|20 minutes passed.",
        "Come on Sat. 20 May.",
        "We read of Elizabeth I.|Mary came next.",
        "Whales sing.[3]: 12|Seals bark.",
        "Whales sing.^(1,2)|Seals bark.",
    ],
)
def test_sentence_ends(text):
    assert sentences(text.replace("|", " ")) == text.split("|")


# Web pages


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            '<span class="frac">5<span class="sr-only">+</span><span>1</span>⁄<span>2</span></span> m',
            ["5 1/2 m"],
        ),
        (
            '<span class="sfrac">3<span class="sr-only">+</span><span class="tion"><span>1</span>'
            '<span class="sr-only">/</span><span>4</span></span></span> ft',
            ["3 1/4 ft"],
        ),
        (
            "<style>.f {display: inline-block} .f b {display: block} .n {border-bottom: 1px solid}</style>"
            '<p>Add 2<span class="f"><b class="n">x+1</b><b>2</b></span> cups.',
            ["Add 2(x+1)/2 cups."],
        ),
        ("<math><mn>2</mn><mrow><mfrac><mn>1</mn><mn>2</mn></mfrac></mrow></math>", ["2 1/2"]),
        ('<math><mn>4</mn><menclose notation="longdiv"><mn>12</mn></menclose></math>', ["4⟌12"]),
        ("<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>", ["¹⁴₆C"]),
        ("<p>It sings.<sup>[1]</sup><sup>[2]</sup>", ["It sings.[1][2]"]),
        (
            f'{MENU}<p>The <button>levee</button> broke, and <span class="popup">silt</span> spread.'
            "<p>Advertisement<p><button>Share</button>",
            ["The levee broke, and silt spread."],
        ),
        ('<style>p::before {content: "Q: "} i::after {content: " cm"}</style><p>Add <i>5</i>.', ["Q: Add 5 cm."]),
        ("<style>i {display: inline-block; width: 4em}</style><i>12</i><i>34</i>", ["12 34"]),
        (
            '<style>ol {counter-reset: q 6} li::before {content: counter(q) ") "}</style><ol><li>Why?</ol>',
            ["7) Why?"],
        ),
        ('<p>A <u><span style="color: white">fish</span></u> swims.', ["A __________ swims."]),
    ],
)
def test_a_page_reads_as_a_browser_shows_it(html, expected):
    assert shown(html, "html") == expected


def test_a_cell_that_is_not_visible_keeps_its_place():
    html = '<table><tr><td>A<td style="visibility: hidden">Key<td>C<tr><td>1<td>2<td>3</table>'
    assert cells(read(html, "html")) == [["A", "", "C"], ["1", "2", "3"]]


# PDF


def drawn(draw, page_count=1):
    canvas = Canvas(saved := io.BytesIO())
    for _ in range(page_count):
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def test_line_numbers_are_taken_out_of_a_passage():
    line = "the river rose in the night and covered all of the low fields on both sides of it, and"

    def draw(canvas):
        for number in range(1, 12):
            canvas.drawString(90, 700 - 15 * number, line)
            if number % 5 == 0:
                canvas.drawRightString(75, 700 - 15 * number, str(number))

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert texts(drawn(draw), "pdf") == [" ".join([line] * 11)]
    assert "page 1 has line numbers" in str(caught[0].message)


def test_a_table_that_counts_in_fives_keeps_its_numbers():
    def draw(canvas):
        for row in range(1, 7):
            canvas.drawString(72, 700 - 15 * row, str(5 * row))
            canvas.drawString(150, 700 - 15 * row, "cents")

    assert [row[0] for row in cells(read(drawn(draw), "pdf"))] == ["5", "10", "15", "20", "25", "30"]


def test_a_repeating_decimal_keeps_its_bar_and_a_task_its_line():
    def draw(canvas):
        canvas.drawString(72, 600, "1. Write 0.16 as a fraction.")
        canvas.line(72 + canvas.stringWidth("1. Write 0.1"), 610.5, 72 + canvas.stringWidth("1. Write 0.16"), 610.5)
        canvas.line(72, 570, 500, 570)

    task, blank = shown(drawn(draw), "pdf")
    assert (task, set(blank.strip())) == ("1. Write 0.16\u0305 as a fraction.", {"_"})


def test_a_power_is_judged_by_its_own_sum_and_not_by_those_beside_it():
    def draw(canvas):
        canvas.drawString(72, 600, "9 + 3 + 4 + 5 = 21")
        canvas.drawString(250, 597, "10")
        canvas.setFontSize(9)
        canvas.drawString(263.5, 601, "2")

    assert shown(drawn(draw), "pdf") == ["9 + 3 + 4 + 5 = 21 10²"]


def test_a_number_at_the_foot_of_one_page_is_no_page_number():
    def draw(canvas):
        canvas.drawString(72, 500, "Find the next number.")
        if canvas.getPageNumber() == 1:
            canvas.drawString(72, 90, "8")

    assert "8" in texts(drawn(draw, page_count=2), "pdf")


def test_a_pdf_of_too_many_words_is_refused_before_its_pages_are_read(monkeypatch):
    def draw(canvas):
        canvas.drawString(72, 600, "a " * 10)

    monkeypatch.setattr("softgrade.text.files.MOST_WORDS", 1000)
    monkeypatch.setattr(pages, "_read_page", lambda *_: pytest.fail("a page was read"))
    with pytest.raises(SoftgradeError, match="over the limit of 1,000 words"):
        read(drawn(draw, page_count=120), "pdf")
