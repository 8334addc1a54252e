"""Times reading and writing 30 and 300 pages of Word and of PDF, with no model.

    python -m experiments.speed.documents [--pages 30,300]

A page is 500 words of the starter corpus, with a heading, some bold words and a small table. One sentence in three is
changed, as leveling would. The aim is under 20 s for 300 pages, and at most twelve times as long as for 30.
"""

import io
import time
from itertools import cycle

import docx

from softgrade import export
from softgrade.cli.arguments import Parser
from softgrade.cli.terminal import print_table
from softgrade.corpus.starter import ladders
from softgrade.documents.formats import parse_bytes
from softgrade.leveling.draft import Draft
from softgrade.leveling.options import Option

_WORDS_ON_A_PAGE = 500
_GRADE = 4


def word_file(pages: int) -> bytes:
    """A textbook of that many pages."""
    sentences = cycle(ladder.original for ladder in ladders("train"))
    document = docx.Document()
    for page in range(pages):
        document.add_heading(f"Section {page + 1}", 2)
        words = 0
        while words < _WORDS_ON_A_PAGE:
            text = " ".join(next(sentences) for _ in range(4))
            first, term, rest = text.split(" ", 2)
            paragraph = document.add_paragraph(f"{first} ")
            paragraph.add_run(term).bold = True
            paragraph.add_run(f" {rest}")
            words += len(text.split())
        for number, cell in enumerate(cell for row in document.add_table(2, 3).rows for cell in row.cells):
            cell.text = f"Row {number}"
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def read_and_write(data: bytes, format: str) -> tuple[float, float]:
    """The CPU seconds that reading takes, and then writing in the same format."""
    started = time.process_time()
    draft = Draft(parse_bytes(data, f"book.{format}"), [_GRADE])
    read = time.process_time()
    for index, segment in enumerate(draft.segments):
        if segment.is_prose and index % 3 == 0:
            draft.write(index, _GRADE, Option(segment.text.replace(" the ", " that ")))
    export.content(draft, format)
    return read - started, time.process_time() - read


def main() -> None:
    parser = Parser("python -m experiments.speed.documents", __doc__)
    parser.add_argument("--pages", default="30,300", help="the sizes to time (default: 30,300)")
    sizes = [int(size) for size in parser.parse_args().pages.split(",")]
    files = {"docx": {pages: word_file(pages) for pages in (1, *sizes)}}
    files["pdf"] = {
        pages: export.content(Draft(parse_bytes(data, "book.docx"), [_GRADE]), "pdf")
        for pages, data in files["docx"].items()
    }
    rows = []
    for format, by_size in files.items():
        read_and_write(by_size[1], format)  # So that imports are not timed.
        seconds = {pages: read_and_write(by_size[pages], format) for pages in sizes}
        for pages, (reading, writing) in seconds.items():
            ratio = (reading + writing) / sum(seconds[sizes[0]])
            rows.append([format, pages, *(f"{figure:.1f}" for figure in (reading, writing, reading + writing, ratio))])
    print_table(["format", "pages", "reading, s", "writing, s", "both, s", f"÷ {sizes[0]} pages"], rows)


if __name__ == "__main__":
    main()
