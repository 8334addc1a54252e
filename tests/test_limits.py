import subprocess
import sys
import zipfile
from pathlib import Path

import docx
import pytest

import softgrade
from softgrade.limits import LARGEST_DOCUMENT, LARGEST_PAIR_FILE, LARGEST_UNPACKED, LONGEST_LINE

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
    return folder


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("decode --lines --input line.txt", "line.txt, line 2: it is over the limit of 100,000 characters"),
        ("decode --input document.md", "document.md is over the limit of 50 MB"),
        ("decode", "standard input is over the limit of 50 MB"),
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


def test_a_line_at_the_limit_is_measured(cli):
    assert "words: 20,000" in cli("grade", stdin=b"word " * (LONGEST_LINE // 5)).out


@pytest.mark.parametrize("text", ["a" * (LONGEST_LINE + 1), ["Short.", "a" * (LONGEST_LINE + 1)]], ids=type)
def test_python_calls_have_the_same_limit(text):
    with pytest.raises(softgrade.SoftgradeError, match="over the limit"):
        softgrade.load().rewrite(text, 4)
