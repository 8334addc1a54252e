import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pytest

import softgrade
from softgrade.documents.formats import parse_bytes
from softgrade.limits import (
    LARGEST_DOCUMENT,
    LARGEST_PAIR_FILE,
    LARGEST_UNPACKED,
    LONGEST_LINE,
    MOST_LINES,
    MOST_PARAGRAPHS,
    MOST_WORDS,
)
from tests.word_files import cell, paragraph, table, word_file

# Too little to hold the file, or to load JAX. A refusal that needs neither is quick.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (150 * 10**6,) * 2)
from softgrade.cli.commands import main, run
try:
    run(main)
finally:
    assert "jax" not in sys.modules
"""


@pytest.fixture(scope="module")
def oversized(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oversized")
    (folder / "line.txt").write_text("Short.\n" + "a" * (LONGEST_LINE + 1))
    for name, size in (("document.md", LARGEST_DOCUMENT), ("pairs.tsv", LARGEST_PAIR_FILE)):
        with (folder / name).open("wb") as file:
            file.truncate(size + 1)
    with zipfile.ZipFile(folder / "packed.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr("word/document.xml", bytes(LARGEST_UNPACKED + 1))
    (folder / "packed.xlsx").symlink_to("packed.docx")
    document = docx.Document()
    document.add_paragraph("word " * LONGEST_LINE)
    document.save(folder / "paragraph.docx")
    (folder / "short.txt").write_text("It ran.\n\n" * (49 * 10**6 // 9))
    (folder / "words.txt").write_text(("a " * 1000 + "\n") * (MOST_WORDS // 1000) + "a")
    (folder / "cells.md").write_text("|a|b|\n" * (MOST_PARAGRAPHS // 2 + 1))
    (folder / "short.html").write_text("<p>It ran.</p>" * (49 * 10**6 // 14))
    (folder / "lines.txt").write_text("a\n" * (MOST_LINES + 1))
    (folder / "words.docx").write_bytes(word_file(paragraph("a " * 1000) * (MOST_WORDS // 1000 + 1)))
    (folder / "short.docx").write_bytes(word_file(paragraph("It ran.") * (MOST_PARAGRAPHS + 1)))
    return folder


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("decode --lines --input line.txt", "line.txt, line 2: it is over the limit of 100,000 characters"),
        ("decode --lines --input document.md", "document.md is over the limit of 50 MB"),
        ("decode --lines --input lines.txt", "over the limit of 500,000 lines"),
        ("decode --input short.txt", "short.txt is over the limit of 10 MB"),
        ("decode --input words.txt", "words.txt is over the limit of 600,000 words"),
        ("grade --input cells.md", "cells.md is over the limit of 100,000 paragraphs, lines or table cells"),
        ("grade --input words.docx", "words.docx is over the limit of 600,000 words"),
        ("grade --input short.docx", "short.docx is over the limit of 100,000 paragraphs"),
        ("grade --input short.html", "short.html is over the limit of 100,000 paragraphs"),
        ("decode", "standard input is over the limit of 10 MB"),
        ("decode --input packed.docx", "packed.docx, once unpacked, is over the limit of 200 MB"),
        ("grade --input paragraph.docx", "a paragraph that is over the limit"),
        ("train --data packed.xlsx", "packed.xlsx, once unpacked, is over the limit of 200 MB"),
        ("weights --data pairs.tsv", "pairs.tsv is over the limit of 1,000 MB"),
        ("decode --beam 101 Hello.", "--beam: must be from 1 to 100"),
        ("train --vocabulary-size 1000000", "--vocabulary-size"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(oversized, monkeypatch, arguments, cause):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    with Path("/dev/zero").open("rb") as endless:
        command = [sys.executable, "-c", CAPPED, *arguments.split()]
        result = subprocess.run(command, cwd=oversized, stdin=endless, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert cause in result.stderr


SHAPES = {
    "marks.md": lambda size: ("a **b** " * size).encode(),
    "links.md": lambda size: ("[a](b) `c`. " * size).encode(),
    "sentences.txt": lambda size: ("It ran. " * size).encode(),
    "wrapped.txt": lambda size: ("and the dog ran on and on\n" * size).encode(),
    "cells.md": lambda size: ("|a|b|\n|-|-|\n" + "|a|b|\n" * size).encode(),
    "cells.docx": lambda size: word_file(table(*[cell("a") + cell("b")] * size)),
}


@pytest.mark.parametrize("name", SHAPES)
def test_twice_the_document_is_twice_the_work(name):
    """Lines of Python are counted, since a clock can't be trusted on a busy machine."""

    def lines_run(size):
        count = 0

        def trace(frame, event, argument):
            nonlocal count
            count += 1
            return trace

        data, earlier = SHAPES[name](size), sys.gettrace()
        sys.settrace(trace)
        try:
            document = parse_bytes(data, name)
            document.blocks([segment.text for segment in document.segments])
        finally:
            sys.settrace(earlier)
        return count

    lines_run(1)  # For imports.
    assert lines_run(400) < 2.1 * lines_run(200)


def test_a_line_at_the_limit_is_measured(cli):
    assert "words: 20,000" in cli("grade", stdin=b"word " * (LONGEST_LINE // 5)).out


@pytest.mark.parametrize("text", ["a" * (LONGEST_LINE + 1), ["Short.", "a" * (LONGEST_LINE + 1)]], ids=type)
def test_python_calls_have_the_same_limit(text):
    with pytest.raises(softgrade.SoftgradeError, match="over the limit"):
        softgrade.load().rewrite(text, 4)
