"""Word files: what a reader sees of one, and what stays when it is rewritten."""

import io
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from softgrade import SoftgradeError
from softgrade.documents.formats import parse_bytes, read_document
from softgrade.documents.symbols import decoded
from tests.drafts import lines_of, shrunk, written
from tests.word_files import PIXEL, cell, design, field, item, level, listing, paragraph, run, style, table, word_file


def opened(body, **parts):
    return parse_bytes(word_file(body, **parts), "test.docx")


def body_xml(data):
    return zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml").decode()


SHOWN = {
    "maths": [
        *("Add 1/2 cup of milk.", "A litre holds 10³ millilitres.", "Each side of the tray is √16 inches long."),
        *("The tin has an area of 5² square inches.", "A yeast cell is 4 µm wide.", "A grain of flour is 50 µm wide."),
    ],
    "hidden_answers": ["Which way does a compass point?", "What does blue show on a map?", "Hand in your sheet."],
    "tables": [
        *("Merged cells", "Crop\tMay\tJune", "Beans\t4\t9", "No count for peas\t\t7"),
        *("Content controls", "Bed\tCrop\tRows", "East\tKale\t3", "West\tCorn\t5"),
        *("A table in a table", "Shed\tTools", "Red shed\tRakes 2; Hoes 6"),
    ],
    "blanks_and_joins": [
        *("Frogs live in the pond.", "A young frog is a ________________ with a tail.", "Pond\tlife"),
        *("Bring a net", "and a jar.", "Look for green weed.", "I saw________", "Note:Wash your hands."),
    ],
    "emf_picture": ["Look at the shape.", "[picture: A square]", "Count its sides."],
    "strict": ["A magnet has two poles."],
    "missing_part": ["A shadow is long at dusk."],
}


@pytest.mark.parametrize("name", SHOWN)
def test_the_sample_files_read_as_they_look(inputs, name):
    assert lines_of(read_document(inputs / "word" / f"{name}.docx"))[1:] == SHOWN[name]


def test_list_items_keep_their_numbers(inputs):
    openings = [line.split()[0] for line in lines_of(read_document(inputs / "word" / "list_numbers.docx"))]
    assert [word for word in openings if word[-1] in ".)"] == ["7.", "8.", "1.", "2.", "3.", "c)", "d)", "I.", "II."]


@pytest.mark.parametrize(("name", "opening"), [("courier", "Numerous migratory"), ("line_break", "The municipal")])
def test_a_typewriter_font_or_a_line_break_leaves_a_sentence_one_piece_of_prose(inputs, name, opening):
    _, sentence = read_document(inputs / "word" / f"{name}.docx").segments
    assert (sentence.is_prose, sentence.code, sentence.fixed) == (True, (), ())
    assert sentence.text.startswith(opening)


def test_a_strict_file_stays_strict(inputs):
    xml = body_xml(read_document(inputs / "word" / "strict.docx").render(["Magnets", "It has two poles."]))
    assert "It has two poles." in xml
    assert "purl.oclc.org/ooxml/wordprocessingml" in xml and "openxmlformats.org/wordprocessingml" not in xml


def maths(xml):
    """Writes [x] for a run of the text x."""
    xml = xml.replace("[", "<r><t>").replace("]", "</t></r>")
    return f"<oMath>{xml}</oMath>".replace("</", "\0").replace("<", "<m:").replace("\0", "</m:")


HALF = "<f><num>[1]</num><den>[2]</den></f>"
UNDERLINED = '<w:u w:val="single"/>'
TAB = "<w:r><w:tab/></w:r>"


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (maths("[2]" + HALF), "2 1/2"),
        (run("2") + maths(HALF), "2 1/2"),
        (maths(HALF + "[x]"), "(1/2)x"),
        (maths("<f><num>[a+b]</num><den>[2c]</den></f>"), "(a+b)/(2c)"),
        (maths(f"<f><num>{HALF}</num><den>[3]</den></f>"), "(1/2)/3"),
        (maths("<rad><deg>[3]</deg><e>[x+1]</e></rad>"), "∛(x+1)"),
        (maths("<sSubSup><e>[x]</e><sub>[1]</sub><sup>[a+b]</sup></sSubSup>"), "x₁^(a+b)"),
        (maths("<sSup><e>[2]</e><sup>[x]</sup></sSup>[y]"), "2^(x)y"),
        (maths('<d><dPr><begChr m:val="|"/><endChr m:val="|"/></dPr><e>[-3]</e></d>'), "|-3|"),
        (maths("<sSup><e><d><e>[x+1]</e></d></e><sup>[2]</sup></sSup>"), "(x+1)²"),
        (maths('<nary><naryPr><chr m:val="∑"/></naryPr><sub>[1]</sub><sup>[n]</sup><e>[k]</e></nary>'), "∑₁ⁿ k"),
        (maths("<m><mr><e>[1]</e><e>[2]</e></mr><mr><e>[3]</e><e>[4]</e></mr></m>"), "[1, 2; 3, 4]"),
        (maths("[0.]<acc><accPr><chr m:val='\u0305'/></accPr><e>[3]</e></acc>"), "0.3\u0305"),
        (run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O"), "H₂O"),
        (run("10") + run("-", '<w:rStyle w:val="Up"/>') + run("6", '<w:rStyle w:val="Up"/>'), "10⁻⁶"),
        (run("4") + run("th", '<w:vertAlign w:val="superscript"/>'), "4th"),
        (run("10") + run("3", '<w:position w:val="8"/>'), "10³"),
        (run("H") + run("2", '<w:position w:val="-2"/>') + run("O"), "H₂O"),
        (run("Set ", '<w:position w:val="4"/>') + run("low", '<w:position w:val="4"/><w:lang/>'), "Set low"),
        (run("2 ") + run("p\xb3W", '<w:rFonts w:ascii="Symbol"/>'), "2 π≥Ω"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
        (run("20") + '<w:r><w:sym w:font="Symbol" w:char="F0B0"/></w:r>', "20°"),
        (run("x") + "<w:r><w:noBreakHyphen/></w:r>" + run("ray"), "x-ray"),
        (run("Q") + run(" secret", '<w:rStyle w:val="KeyToo"/>'), "Q"),
        (run("Q") + run(" shown", '<w:rStyle w:val="Key"/><w:vanish w:val="0"/>'), "Q shown"),
        (run("Q") + f"<w:hyperlink>{run(' secret', '<w:vanish/>')}</w:hyperlink>", "Q"),
        (run("Q") + run(" secret", '<w:color w:val="FFFFFF"/>'), "Q"),
        (run("Q") + run(" shown", '<w:color w:val="FFFFFF"/><w:shd w:fill="000080"/>'), "Q shown"),
        (run("Q") + maths(HALF).replace("<m:t>", "<w:rPr><w:vanish/></w:rPr><m:t>"), "Q"),
        (run("A ") + run("\xa0\xa0\xa0\xa0", UNDERLINED) + run("."), "A ________."),
        (run("See ") + field("REF a", "Table 2"), "See Table 2"),
        (run("Add 1") + field(r"EQ \f(3,4)"), "Add 1 3/4"),
        (field("FORMCHECKBOX", form="<w:ffData><w:checkBox><w:default w:val='0'/></w:checkBox></w:ffData>"), "☐"),
        (run("Name ") + field("FORMTEXT", "\u2002" * 5), "Name ________"),
        (field('HYPERLINK "https://example.org/a"', "map"), "map (https://example.org/a)"),
        (f"<w:smartTag>{run('New ')}</w:smartTag>" + run("York"), "New York"),
    ],
)
def test_what_a_paragraph_shows(content, shown):
    styles = style("Up", '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>', "character")
    styles += style("Key", "<w:rPr><w:vanish/></w:rPr>", "character")
    styles += style("KeyToo", '<w:basedOn w:val="Key"/>', "character")
    assert lines_of(opened(paragraph(content), styles=styles)) == [shown]


def test_the_symbol_font_agrees_with_adobes_table():
    codecs = pytest.importorskip("reportlab.pdfbase.rl_codecs")
    codecs.RL_Codecs.register()
    from unicodedata import category, normalize

    for code in [*range(0x20, 0x7F), *range(0xA0, 0xE6)]:
        theirs = bytes([code]).decode("symbol").replace("∆", "Δ")
        if category(theirs) != "Co":
            assert normalize("NFKC", decoded(chr(code), "Symbol")) == normalize("NFKC", theirs), hex(code)


def test_tabs_draw_the_leaders_of_their_stops():
    stops = '<w:tab w:val="left" w:leader="underscore" w:pos="3000"/><w:tab w:val="left" w:pos="4000"/>'
    styles = style("Form", f"<w:pPr><w:tabs>{stops}</w:tabs></w:pPr>")
    body = paragraph("Name", TAB, TAB, "Date", properties='<w:pStyle w:val="Form"/>')
    assert lines_of(opened(body, styles=styles)) == ["Name________\tDate"]


def test_a_hidden_paragraph_is_not_shown_rewritten_or_counted():
    numbering = design(0, level(0, "decimal", "%1.")) + listing(1, 0)
    styles = style("Key", "<w:rPr><w:vanish/></w:rPr>")
    key = item("An enormous answer.", 1).replace("<w:pPr>", '<w:pPr><w:pStyle w:val="Key"/>')
    document = opened(item("One?", 1) + key + item("Two?", 1), numbering=numbering, styles=styles)
    assert lines_of(document) == ["1. One?", "2. Two?"]
    assert "enormous" not in written(document, "html")[0] + written(document, "jsonl")[0]
    assert "An enormous answer." in body_xml(written(document, "docx")[0])


def test_labels_follow_levels_restarts_and_styles():
    outline = [level(0, "upperRoman", "Part %1:"), level(1, "lowerLetter", "%1.%2", start=26)]
    outline.append(level(2, "decimal", "%1.%2.%3", more='<w:lvlRestart w:val="0"/><w:isLgl/>'))
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    numbering = design(0, *outline) + design(1, level(0, "ordinal", "%1", more='<w:pStyle w:val="Step"/>'))
    numbering += listing(1, 0) + listing(2, 0, restart) + listing(3, 1)
    styles = style("Step", '<w:pPr><w:numPr><w:numId w:val="3"/></w:numPr></w:pPr>')
    styles += style("Later", '<w:basedOn w:val="Step"/>')
    body = "".join(item("x", *place) for place in [(1, 0), (1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (1, 2), (2,), (2,)])
    body += "".join(paragraph("x", properties=f'<w:pStyle w:val="{name}"/>') for name in ("Step", "Later"))
    body += item("x", 0).replace("<w:pPr>", '<w:pPr><w:pStyle w:val="Step"/>')
    assert [line.removesuffix("x").strip() for line in lines_of(opened(body, numbering=numbering, styles=styles))] == [
        *("Part I:", "I.z", "I.aa", "1.27.1", "Part II:", "II.z", "2.26.2", "Part IX:", "Part X:", "1st", "2nd", "")
    ]


def test_cells_stay_under_their_headings():
    body = table(
        cell("A") + cell("B") + cell("C"),
        cell("tall", '<w:vMerge w:val="restart"/>') + cell("b") + cell("c"),
        cell("", "<w:vMerge/>") + cell("wide", '<w:hMerge w:val="restart"/>') + cell("", "<w:hMerge/>"),
        '<w:trPr><w:gridBefore w:val="2"/></w:trPr>' + cell("late"),
        "<w:trPr><w:hidden/></w:trPr>" + cell("secret"),
    )
    text, warnings = written(opened(body))
    assert text == "A\tB\tC\ntall\tb\tc\n\twide\t\n\t\tlate\n"
    assert warnings == ['a merged cell is written in its first row and column only, at "tall", "wide"']
    assert '<td rowspan="2"><p>tall' in written(opened(body), "html")[0]


def test_notes_come_last_and_a_header_is_named():
    def mark(kind, number):
        return f'<w:r><w:{kind}Reference w:id="{number}"/></w:r>'

    body = paragraph("Ants dig.", mark("footnote", 7), " Bees fly.", mark("endnote", 2))
    body += '<w:sectPr><w:headerReference r:id="header"/></w:sectPr>'
    footnotes, endnotes = (f'<w:{k} w:id="{n}">{paragraph(k)}</w:{k}>' for k, n in (("footnote", 7), ("endnote", 2)))
    text, warnings = written(opened(body, footnotes=footnotes, endnotes=endnotes, header=paragraph("Name: ____")))
    assert text == "Ants dig.[1] Bees fly.[i]\n\n[1] footnote\n\n[i] endnote\n"
    assert warnings == ['the page\'s header was left out, at "Name: ____"']


def test_code_is_told_from_prose_in_a_fixed_width_font():
    courier = '<w:rFonts w:ascii="Consolas"/>'
    body = paragraph("Type ", run("ls -l", courier), " now.") + paragraph(run("total = count(apples);", courier))
    assert [(s.is_prose, s.code) for s in opened(body).segments] == [(True, ("ls -l",)), (False, ())]


def test_a_rewrite_keeps_its_drop_capital_line_break_control_and_hidden_text():
    body = paragraph("A", properties='<w:framePr w:dropCap="drop"/>')
    control = (
        f"<w:sdt><w:sdtPr><w:id w:val='5'/></w:sdtPr><w:sdtContent>{run('It is enormous.')}</w:sdtContent></w:sdt>"
    )
    body += paragraph("n enormous frog sat", "<w:r><w:br/></w:r>", "on a log. ", control, run("Key", "<w:vanish/>"))
    document = opened(body)
    saved = document.render(["One big frog sat on a log.", "It is big."])
    capital, rest = docx.Document(io.BytesIO(saved)).paragraphs
    assert (capital.text, rest.text) == ("O", "ne big frog sat\non a log. Key")
    assert rest._p.xpath("w:sdt//w:t/text()") == ["It is big."]
    assert [run.text for run in rest.runs if run.font.hidden] == ["Key"]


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
    body._p.append(parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}">{run("a site")}</w:hyperlink>'))
    body.add_run(" in Figure ")
    body._p.extend(parse_xml(f"<w:p {nsdecls('w')}>{field('SEQ', '1')}</w:p>"))
    body.add_run(".\nA)\tAn enormous ")
    body.add_run("     ").underline = True
    body.add_run(" ran.")
    for _ in range(2):
        document.add_paragraph("An enormous step.", "List Number")
    document.add_table(1, 2).cell(0, 1).text = "An enormous cell."
    return saved(document)


def test_a_word_file_changes_only_its_prose(handout):
    after, _ = written(parse_bytes(handout, "handout.docx"), "docx")
    rewritten = docx.Document(io.BytesIO(after))
    title, body, step, _ = rewritten.paragraphs
    assert (title.text, title.style.name) == ("An enormous title.", "Heading 1")
    assert body.text == "The very big cell wall is shown at a site in Figure 1.\nA)\tAn very big       ran."
    assert [run.text for run in body.runs if run.bold or run.underline] == ["cell wall", "     "]
    assert [(link.text, link.address) for link in body.hyperlinks] == [("a site", "https://example.org/a")]
    assert (len(rewritten.inline_shapes), body._p.xml.count("<w:fldChar ")) == (1, 3)
    assert (step.text, step.style.name) == ("An very big step.", "List Number")
    assert rewritten.tables[0].cell(0, 1).text == "An very big cell."
    old, new = (zipfile.ZipFile(io.BytesIO(data)) for data in (handout, after))
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["word/document.xml"]


def test_a_word_file_as_a_page_has_its_structure_and_its_picture(handout):
    page, _ = written(parse_bytes(handout, "handout.docx"), "html")
    wanted = ["<h1>An", "<strong>cell wall</strong>", '<img src="data:image/png', 'href="https://example.org/a"']
    assert [part for part in [*wanted, "2.</span> An very big step.", "<table>"] if part not in page] == []


def test_both_copies_of_a_text_box_change_and_it_is_shown_once():
    box = f"<w:txbxContent>{paragraph('An enormous box.')}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    document = opened(paragraph("An enormous host.", f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"))
    assert body_xml(document.render(shrunk(document))).count("An very big") == 3
    assert lines_of(document) == ["An very big host.", "An very big box."]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", word_file(paragraph("A dog.", "<w:ins/>")), "tracked changes"),
        ("b.docx", b"text", "save it again as .docx"),
        ("c.docx", word_file("<w:p>"), "save it again as .docx"),
        ("d.doc", b"", "cannot read .doc files"),
        ("e.txt", word_file(""), "ending .docx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_be_read_are_refused_with_the_cause(name, content, cause):
    with pytest.raises(SoftgradeError, match=cause):
        parse_bytes(content, name)
