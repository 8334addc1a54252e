"""From any format to any other, a reader sees the same words, numbers, signs and blanks, in the same cells.

The worksheets are written by tests/worksheets.py, and the outputs are read back by other people's programs.
"""

import io
import shutil
import subprocess
import unicodedata
from html.parser import HTMLParser

import docx
import pytest
from markdown_it import MarkdownIt

from softgrade import export
from softgrade.documents.formats import parse_bytes
from softgrade.leveling.draft import Draft
from tests.drafts import shrunk_draft
from tests.worksheets import WRITERS, visible_rows, visible_words, worksheet

SEEDS = range(12)
FOOTER_HEIGHT = 50  # Points. It has the page's number.
SCRIPTS = {"sup": str.maketrans("23", "²³"), "sub": str.maketrans("2", "₂")}

# Every format can carry all the rest.
pytestmark = pytest.mark.filterwarnings("error::softgrade.SoftgradeWarning", "ignore:plain text can't show bold")


class Browser(HTMLParser):
    """The words and the table rows that HTML shows. It counts a list's items, unless they bring their own labels."""

    def __init__(self, html, *, counts_items):
        super().__init__()
        self.text, self.rows, self._cell, self._script, self._numbers = "", [], None, "", []
        self._counts_items = counts_items
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self._script = tag if tag in SCRIPTS else self._script
        if tag in ("p", "li", "td", "th", "br", "h1", "h2"):
            self.text += " "
        if tag == "ol":
            self._numbers.append(int(dict(attributes).get("start", 1)))
        elif tag == "li" and self._counts_items and self._numbers:
            self.text += f"{self._numbers[-1]}. "
            self._numbers[-1] += 1
        elif tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self._cell = len(self.text)

    def handle_endtag(self, tag):
        self._script = "" if tag in SCRIPTS else self._script
        if tag == "ol":
            self._numbers.pop()
        elif tag in ("td", "th"):
            self.rows[-1].append(" ".join(self.text[self._cell :].split()))

    def handle_data(self, data):
        self.text += data.translate(SCRIPTS.get(self._script, {}))


def seen_in_text(content):
    text = content.decode()
    return text, [line.split("\t") for line in text.split("\n") if "\t" in line]


def seen_in_markdown(content):
    browser = Browser(MarkdownIt().enable(["table", "strikethrough"]).render(content.decode()), counts_items=True)
    return browser.text, browser.rows


def seen_in_html(content):
    browser = Browser(content.decode().partition('<article class="handout">')[2], counts_items=False)
    return browser.text, browser.rows


def rows_in_word(content):
    def text(cell):
        runs = [run for paragraph in cell.paragraphs for run in paragraph.runs]
        scripts = ["sup" if run.font.superscript else "sub" if run.font.subscript else "" for run in runs]
        return "".join(run.text.translate(SCRIPTS.get(script, {})) for run, script in zip(runs, scripts, strict=True))

    return [
        [text(cell) for cell in row.cells] for table in docx.Document(io.BytesIO(content)).tables for row in table.rows
    ]


def printed(pdf):
    """A PDF's characters in the order in which they are drawn. It doesn't say which are raised, or where spaces are."""
    import pypdfium2

    pages = (page.get_textpage().get_text_bounded(bottom=FOOTER_HEIGHT) for page in pypdfium2.PdfDocument(pdf))
    return flattened("".join(pages))


def flattened(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


def converted(suffix, seed, format):
    """At even seeds nothing is changed. At odd ones a word is, so that the paragraphs are written anew."""
    parts = worksheet(seed)
    document = parse_bytes(WRITERS[suffix](parts), f"sheet{suffix}")
    draft = shrunk_draft(document) if seed % 2 else Draft(document, [3])
    words = " ".join(visible_words(parts))
    return (
        export.content(draft, format),
        words.replace("enormous", "very big") if seed % 2 else words,
        visible_rows(parts),
    )


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    ("format", "seen_in"), [("text", seen_in_text), ("md", seen_in_markdown), ("html", seen_in_html)]
)
def test_the_same_is_seen_in_text_markdown_and_html(suffix, format, seen_in):
    for seed in SEEDS:
        content, words, rows = converted(suffix, seed, format)
        text, found_rows = seen_in(content)
        assert (" ".join(text.split()), found_rows) == (words, rows), seed


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_same_is_printed_in_a_pdf(suffix):
    for seed in SEEDS:
        content, words, _ = converted(suffix, seed, "pdf")
        assert printed(content) == flattened(words), seed


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_word_file_has_the_same_cells(suffix):
    for seed in SEEDS:
        content, _, rows = converted(suffix, seed, "docx")
        assert rows_in_word(content) == rows, seed


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_prints_the_same_from_a_word_file(tmp_path):
    expected = {}
    for suffix in WRITERS:
        for seed in SEEDS[:4]:
            name = f"{suffix[1:]}-{seed}"
            content, words, _ = converted(suffix, seed, "docx")
            (tmp_path / f"{name}.docx").write_bytes(content)
            expected[name] = flattened(words)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", *(f"{name}.docx" for name in expected)]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert {name: printed((tmp_path / f"{name}.pdf").read_bytes()) for name in expected} == expected
