import io
import json
import sys

import pytest

from softgrade.cli.terminal import print_text
from softgrade.corpus.starter import ladders
from softgrade.text.english import what_else

OTHERS = {
    "La photosynthèse est un processus important pour la vie.": "another language",
    "Los estudiantes no pueden salir de la escuela sin permiso.": "another language",
    "Der Ausschuss hat den Vorschlag nicht genehmigt.": "another language",
    "河流把沙子带到海里。": "another language",
    "x = (-b ± sqrt(b^2 - 4ac)) / 2a": "a formula",
    "6CO2 + 6H2O → C6H12O6 + 6O2": "a formula",
    "3 + 4 × (12 − 5) / 7": "a formula",
    "Mercury    4,879    0": "a table's row",
    "| Planet | Diameter | Moons |": "a table's row",
}
ENGLISH = [
    "Solve for x when y = 3.",
    "Mitochondria synthesize adenosine triphosphate.",
    "Zoë visited São Paulo, where 水 appeared on a sign.",
    "See example.org/?a=b today.",
    "Name: ____    Date: ____    Period: ____",
    "This   line   was   justified   in   a   PDF.",
]


def test_english_is_never_taken_for_something_else():
    texts = [text for ladder in ladders("valid") for text in (ladder.original, *ladder.rewrites.values())]
    assert [text for text in texts + ENGLISH if what_else(text)] == []


@pytest.mark.parametrize("mode", [[], ["--lines"]])
def test_what_is_not_english_prose_passes_through_with_one_warning(cli, mode):
    text = "\n\n".join(OTHERS) + "\n"
    assert cli("decode", "--grades", 2, *mode, stdin=text.encode()).out == text
    rows = map(
        json.loads, cli("decode", "--grades", 2, "--format", "jsonl", *mode, stdin=text.encode()).out.splitlines()
    )
    assert [row["warnings"] for row in rows if row["source"]] == [
        [{"code": "not_prose", "message": f"kept as written: it looks like {kind}, and not English prose"}]
        for kind in OTHERS.values()
    ]


def test_marked_maths_needs_no_warning(cli):
    assert cli("decode", "--grades", 8, "--format", "md", "Hi there.\n\n$E = mc^2$").err == ""


@pytest.mark.parametrize(("terminal", "shown"), [(True, "\\x1b[2J\\x9bé\ta\n"), (False, "\x1b[2J\x9bé\ta\n")])
def test_a_terminal_is_never_sent_control_characters(monkeypatch, terminal, shown):
    monkeypatch.setattr(sys, "stdout", out := type("Stream", (io.StringIO,), {"isatty": lambda _: terminal})())
    print_text("\x1b[2J\x9bé\ta\n")
    assert out.getvalue() == shown
