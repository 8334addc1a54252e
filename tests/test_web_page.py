"""Saved web pages: the article is all there, and nothing else is."""

import base64
import warnings

import pytest

from softgrade.documents.blocks import Heading, ListItem, Picture, Table, TextBlock, placed_cells, plain_text, walk
from softgrade.documents.formats import parse_bytes
from softgrade.errors import SoftgradeError, SoftgradeWarning

STORY = "The otters came back to the river in spring, and the whole town walked down to the bridge to watch them play."
MENU = "<nav><a href=/>Home</a> <a href=/news>News</a> <a href=/about>About</a></nav>"


def blocks_in(page, encoding="utf-8"):
    document = parse_bytes(page.encode(encoding) if isinstance(page, str) else page, "page.html")
    return document.blocks([segment.text for segment in document.segments])


def texts_in(page, encoding="utf-8"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SoftgradeWarning)
        blocks = blocks_in(page, encoding)
    return [plain_text(block.content) for block in walk(blocks) if isinstance(block, TextBlock)]


def items_in(page):
    return [
        (item.label, item.depth, plain_text(item.content)) for item in blocks_in(page) if isinstance(item, ListItem)
    ]


def test_a_news_page_gives_its_article_alone():
    page = f"""<title>Otters | Daily Brook</title><a class=skip-link href=#m>Skip to content</a>
        <div id=cookieBanner>We use cookies. <button>Accept</button></div>
        <header><h1><a href=/>Daily Brook</a></h1>{MENU}</header>
        <main id=m><article class="post tag-ads"><header><h1>Otters Return</h1><p>By Ana Ruiz</p></header>
        <ul class=share-tools><li><a href=//a.example>Post</a><li><a href=//b.example>Email</a></ul>
        <p>{STORY}<div class=ad-slot>Buy boots</div>
        <p>See <a href=/1>fish</a>, <a href=/2>eels</a> and <a href=/3>crabs</a>.
        <aside><h2>Fast fact</h2><p>Otters eat fish.</aside><ul><li>Short<li>Items</ul><p>{STORY}</article>
        <section class=related-stories><h2>More</h2><a href=/x>Herons nest on the school roof</a></section>
        <section id=comments><p>First!</section></main>
        <aside><p>Weather: rain</aside><footer>All rights reserved.</footer><script>track()</script>"""
    assert texts_in(page) == [
        *("Otters Return", "By Ana Ruiz", STORY, "See fish, eels and crabs."),
        *("Fast fact", "Otters eat fish.", "Short", "Items", STORY),
    ]


def test_a_site_made_of_divs_loses_its_menus():
    links = "".join(f"<a href=/{number}>Section {number}</a> | " for number in range(5))
    page = f"<div id=top>{links}</div><div class=has-sidebar><h2>Otters</h2>{STORY}</div><div id=footer>© Brook</div>"
    assert texts_in(page) == ["Otters", STORY]


def test_an_old_page_that_is_laid_out_with_a_table():
    links = "<br>".join(f"<a href={number}.html>Page {number}</a>" for number in range(4))
    blocks = blocks_in(f"<table><tr><td>{links}<td><h1>Otters</h1>{STORY}<br><br>The end.</table>")
    assert [plain_text(block.content) for block in blocks] == ["Otters", STORY, "The end."]


def test_a_title_above_the_article_is_kept():
    assert texts_in(f"{MENU}<header><h1>Otters</h1></header><article><p>{STORY}</article>") == ["Otters", STORY]


def test_prose_that_is_left_out_is_named():
    with pytest.warns(SoftgradeWarning, match='"Readers say: The otters came back'):
        blocks_in(f"{MENU}<article><p>{STORY * 3}</article><div class=comments>Readers say: {STORY} {STORY}</div>")


def test_a_worksheet_keeps_everything():
    page = """<header>Name: <input> Class: <u>&nbsp;&nbsp;&nbsp;&nbsp;</u></header>
        <div class=menu>Soup $2</div><div class=sidebar>Tip: add first.</div>
        <p>A frog is a <span style="display:inline-block;width:6em;border-bottom:1px solid"></span>.
        <p><input type=checkbox> true <input type=radio checked> false <select><option>wet<option>dry</select>
        <div class=comments>Comments: <textarea></textarea></div><div style="border-bottom:1px solid"></div>
        <footer>Turn over.</footer>"""
    blank = "_" * 10
    assert texts_in(page) == [
        *(f"Name: {blank} Class: {blank}", "Soup $2", "Tip: add first.", f"A frog is a {blank}."),
        *("☐ true ◉ false (wet / dry)", f"Comments: {blank * 4}", blank * 4, "Turn over."),
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- KEY -->",
        "<script>KEY</script>",
        "<template>KEY</template>",
        "<span hidden><b hidden>KEY</b></span>",
        "<span style='DISPLAY : none'>KEY</span>",
        "<span style='visibility:hidden'>KEY</span>",
        "<span style='opacity:0'>KEY</span>",
        "<span style='font-size:0'>KEY</span>",
        "<span style='color:#FFF'>KEY</span>",
        "<font color=white>KEY</font>",
        "<span style='color:black;background:black'>KEY</span>",
        "<span style='position:absolute;left:-9999px'>KEY</span>",
        "<span class=sr-only>KEY</span>",
        "<style>p > .key, q {display: none} span {display: inline}</style><span class=key>KEY</span>",
        "<style>@media screen {span {display: none !important}}</style><span style='display:inline'>KEY</span>",
        "<style>.key {display: none} .key:hover {display: inline}</style><span class=key>KEY</span>",
        "<input type=hidden value=KEY>",
    ],
)
def test_what_a_browser_hides_is_not_read(hidden):
    assert texts_in(f"<p>What is 2 + 2?{hidden}") == ["What is 2 + 2?"]


@pytest.mark.parametrize(
    "page",
    [
        "<style>@media print {p {display: none}}</style><p>Seen",
        "<style>@media (max-width: 600px) {p {display: none}}</style><p>Seen",
        "<style>p {display: none} #a {display: block}</style><p id=a>Seen",
        "<style>p::after, p:-moz-odd {display: none} body {opacity: 0}</style><p>Seen",
        "<div style='background:navy'><p style='color:white'>Seen",
        "<div style='color:white'><p style='color:black'>Seen",
        "<link rel=stylesheet href=dark.css><h1 class=hero style='color:white'>Seen",
        "<p class='hidden md:block'>Seen",
        "<p aria-hidden=true>Seen",
    ],
)
def test_what_a_browser_shows_is_read(page):
    assert texts_in(page) == ["Seen"]


def test_a_folded_answer_is_left_out_with_a_warning():
    with pytest.warns(SoftgradeWarning, match='folded away under "Answer"'):
        blocks = blocks_in("<details><summary>Answer</summary>4</details><details open><summary>Hint</summary>Add.")
    assert [plain_text(block.content) for block in blocks] == ["Answer", "Hint", "Add."]


def test_lists_keep_their_numbers():
    page = """<ol start=7><li>seven<ol type=a start=3><li>c<li><p>d<p>more</ol><li value=20>twenty<li></ol>
        <ol style='list-style: upper-roman' reversed><li>two<li>one</ol><ul><li>dot</ul>"""
    assert items_in(page) == [
        *(("7.", 0, "seven"), ("c.", 1, "c"), ("d.", 1, "d"), ("", 1, "more"), ("20.", 0, "twenty"), ("21.", 0, "")),
        *(("II.", 0, "two"), ("I.", 0, "one"), ("•", 0, "dot")),
    ]


def test_cells_stay_under_their_headings():
    page = """<table><tfoot><tr><td colspan=2>Total<td>9<thead><tr><th>Bed<th>May<th>June
        <tbody><tr><td rowspan=0>East<td><td>7<tr><td>2<td><table><tr><td>a<td>b</table></table>"""
    (table,) = blocks_in(page)
    places = {
        plain_text(block.content): (row, column)
        for row, column, cell in placed_cells(table)
        for block in walk(cell.blocks)
        if not isinstance(block, Table)
    }
    assert places == {
        "Bed": (0, 0),
        "May": (0, 1),
        "June": (0, 2),
        "East": (1, 0),
        "7": (1, 2),
        "2": (2, 1),
        "a": (2, 2),
        "b": (2, 2),
        "Total": (3, 0),
        "9": (3, 2),
    }


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("2<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "2 1/2"),
        ("10<sup>3</sup> of H<sub>2</sub>O", "10³ of H₂O"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math> cups", "2 1/2 cups"),
        (
            "<math><mfrac><mrow><mi>x</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>16</mn></msqrt></mfrac></math>",
            "(x+1)/(√16)",
        ),
        (
            "<span class=katex><span class=sr-only><math><semantics><msup><mn>5</mn><mn>2</mn></msup>"
            "<annotation>5^2</annotation></semantics></math></span><span aria-hidden=true>52</span></span>",
            "5²",
        ),
        ("Roses are red,<br>\n violets <i> are </i> blue", "Roses are red,\nviolets are blue"),
        ("<pre>one\ntwo</pre>", "one\ntwo"),
        ("<div style='display:flex'><span>12</span><span>3</span></div>", "12 3"),
        ("She said <q>no</q> &amp; &lt;left&gt;", "She said “no” & <left>"),
    ],
)
def test_a_line_says_what_it_shows(html, text):
    assert texts_in(html) == [text]


def test_a_page_saved_by_word():
    page = """<meta http-equiv=Content-Type content="text/html; charset=windows-1252">
        <!--[if gte mso 9]><xml><o:Author>Ann</o:Author></xml><![endif]--><style><!-- p.MsoNormal {margin:0} --></style>
        <p class=MsoTitle>Zoë’s cells<o:p></o:p></p><p class=MsoNormal><o:p>&nbsp;</o:p></p>
        <p style='mso-list:l0 level1 lfo1'><![if !supportLists]><span style='mso-list:Ignore'>7.<span>&nbsp;&nbsp;&nbsp;
        </span></span><![endif]>It is 4 <span style='font-family:Symbol'>m</span>m\r\nwide.<span
        style='mso-hide:all'>KEY</span>
        <p style='mso-list:l0 level2 lfo1'><span style='font-family:Wingdings'>§<span style='font:7.0pt "Times"'>&nbsp;
        </span></span>Look.<span class=MsoCommentReference><a href=#_msocom_1>[A1]</a></span>
        <div style='mso-element:comment-list'><p>Too hard?</div>""".encode("cp1252")
    assert texts_in(page) == ["Zoë’s cells", "It is 4 µm wide.", "Look."]
    assert [item[:2] for item in items_in(page)] == [("7.", 0), ("•", 1)]


def test_a_page_saved_by_google_docs():
    page = """<style>ol.lst-kix_a-1{list-style-type:none}.c1{font-weight:700}.c2{vertical-align:super}
        .lst-kix_a-1>li:before{content:"" counter(lst-ctn-kix_a-1,lower-latin) ") "}</style>
        <p class="c0 title"><span>Powers</span></p><ol class="lst-kix_a-1 start" start=3>
        <li><span class=c1>Find</span><span> 10</span><span class=c2>3</span><sup><a href=#cmnt1>[a]</a></sup></ol>
        <div><p><a href=#cmnt_ref1>[a]</a><span>It is 1000.</span></p></div>"""
    title, item = blocks_in(page)
    assert isinstance(title, Heading)
    assert (item.label, item.depth, plain_text(item.content)) == ("c)", 1, "Find 10³")
    assert item.content[0].style.bold


@pytest.mark.parametrize(
    ("declaration", "encoding"),
    [
        ("", "utf-8"),
        ("<meta charset=windows-1252>", "utf-8-sig"),
        ("", "utf-16"),
        ("<meta charset='ISO-8859-1'>", "cp1252"),
        (f"<!--{' ' * 2000}--><meta charset=macintosh>", "mac-roman"),
    ],
)
def test_the_encoding_is_the_one_declared(declaration, encoding):
    assert texts_in(f"{declaration}<p>Zoë’s café", encoding) == ["Zoë’s café"]


@pytest.mark.parametrize(
    ("page", "message"),
    [
        (b"<p>Zo\xeb", "not UTF-8"),
        (b"<div id=app></div><script>draw()</script>", "has no text"),
        (b"<div>" * 2000 + b"deep", "nested"),
        (b"<p>" + b"word " * 700_000, "600,000 words"),
    ],
    ids=["undeclared", "scripted", "deep", "long"],
)
def test_a_page_that_cannot_be_read_says_why(page, message):
    with pytest.raises(SoftgradeError, match=message):
        blocks_in(page)


def test_a_page_on_one_long_line_is_read():
    assert texts_in(f"<script>{'x=1;' * 50_000}</script><p>Seen") == ["Seen"]


def test_only_a_picture_inside_the_file_has_data():
    page = f"<p>Look <img alt='A dot' src='data:image/png;base64,{base64.b64encode(b'dot').decode()}'><img src=a.png>"
    pictures = [inline for inline in blocks_in(page)[0].content if isinstance(inline, Picture)]
    assert pictures == [Picture("A dot", b"dot", "image/png"), Picture(address="a.png")]
