"""Random worksheets, and a writer for each input format. None of this uses softgrade."""

import html
import io
import random
import re
from typing import NamedTuple

from tests.word_files import cell, design, item, level, listing, paragraph, run, table, word_file

WORDS = [
    *("river", "sand", "Zoë", "café", "carries", "5", "3.50", "1,200", "$4", "40%", "½", "µm", "√16", "π", "2*3"),
    *("a_b", "<b>", "&", "#", "7.", "[x]", "~9", "-4", "+", "=", "|", "____", "____ive"),
]
SCRIPTS = [("10", "³", ""), ("x", "²", ""), ("H", "₂", "O")]
SECRET = "SECRET"
_DIGITS = {"³": ("sup", "3"), "²": ("sup", "2"), "₂": ("sub", "2")}
_LABELS = {
    "decimal": [str(n) for n in range(1, 20)],
    "lowerLetter": "abcdefghijkl",
    "upperRoman": ["I", "II", "III", "IV", "V", "VI", "VII"],
}


class Part(NamedTuple):
    """A heading or a paragraph has one line of words, a list has one for each item, and a table has rows of them."""

    kind: str
    lines: list
    form: str = "decimal"
    start: int = 1

    def labels(self):
        return [f"{label}." for label in _LABELS[self.form][self.start - 1 :][: len(self.lines)]]


def worksheet(seed):
    rng = random.Random(seed)

    def words(count):
        return [rng.choice(WORDS) if rng.random() < 0.85 else "".join(rng.choice(SCRIPTS)) for _ in range(count)]

    def sentence():
        return ["The", "enormous", *words(rng.randint(1, 6)), rng.choice(["ends.", "ends?"])]

    parts = [Part("heading", [["Sheet", *words(1), "title"]])]
    for kind in rng.sample(["list", "list", "table", "table", "heading"], 4):
        parts.append(Part("paragraph", [sentence() + sentence()]))
        if kind == "list":
            form = rng.choice(list(_LABELS))
            start = rng.randint(1, 9 if form == "decimal" else 4)
            parts.append(Part(kind, [sentence() for _ in range(rng.randint(2, 3))], form, start))
        elif kind == "table":
            rows = [[words(rng.choice([0, 1, 1, 2])) for _ in range(2)] for _ in range(rng.randint(1, 3))]
            parts.append(Part(kind, [[["Crop"], ["May"], ["June"]], *([["Row"], *row] for row in rows)]))
        else:
            parts.append(Part(kind, [["Part", *words(1), "title"]]))
    return [*parts, Part("paragraph", [sentence()])]


def visible_words(parts):
    found = []
    for part in parts:
        for number, line in enumerate(part.lines):
            found += [part.labels()[number]] if part.kind == "list" else []
            found += [word for words in line for word in words] if part.kind == "table" else line
    return found


def visible_rows(parts):
    return [[" ".join(words) for words in row] for part in parts if part.kind == "table" for row in part.lines]


def as_text(parts):
    def lines(part):
        if part.kind == "table":
            return ["\t".join(map(" ".join, row)) for row in part.lines]
        labels = [[label] for label in part.labels()] if part.kind == "list" else [[]]
        return [" ".join(label + line) for label, line in zip(labels, part.lines, strict=True)]

    return "\n\n".join("\n".join(lines(part)) for part in parts).encode()


def _is_bold(number, word):
    return number % 4 == 3 and word != "enormous"  # A bold word is a key term, which no rewrite changes.


def _tagged(words, escape, bold):
    """With HTML's superscripts and subscripts."""
    written = [re.sub("[³²₂]", lambda m: "<{0}>{1}</{0}>".format(*_DIGITS[m[0]]), escape(word)) for word in words]
    return " ".join(bold.format(word) if _is_bold(number, word) else word for number, word in enumerate(written))


def as_markdown(parts):
    def line(words):
        return _tagged(words, lambda word: re.sub(r"[*_<>&#\[\]~|$]", r"\\\g<0>", word), "**{}**")

    def text(part):
        if part.kind == "table":
            rows = ["| " + " | ".join(map(line, row)) + " |" for row in part.lines]
            return "\n".join([rows[0], "|-|-|-|", *rows[1:]])
        if part.kind == "list":
            # Markdown counts from a list's first number, whatever the later ones are.
            labels = [f"{part.start}."] * 3 if part.form == "decimal" else part.labels()
            return "\n".join(f"{label} {line(words)}" for label, words in zip(labels, part.lines, strict=False))
        return f"# {line(part.lines[0])}" if part.kind == "heading" else f"{line(part.lines[0])} <!-- {SECRET} -->"

    return "\n\n".join(map(text, parts)).encode()


def as_html(parts):
    def line(words):
        return _tagged(words, html.escape, "<b>{}</b>")

    def element(part):
        if part.kind == "table":
            rows = ("".join(f"<td>{line(words)}</td>" for words in row) for row in part.lines)
            return '<table border="1">' + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
        if part.kind == "list":
            items = "".join(f"<li>{line(words)}</li>" for words in part.lines)
            return f'<ol type="{_LABELS[part.form][0]}" start="{part.start}">{items}</ol>'
        if part.kind == "heading":
            return f"<h2>{line(part.lines[0])}</h2>"
        return f"<p>{line(part.lines[0])}<span hidden>{SECRET}</span></p>"

    return f'<!doctype html><meta charset="utf-8"><body><article>{"".join(map(element, parts))}</article>'.encode()


def as_word(parts):
    def runs(words):
        found = []
        for number, word in enumerate(words):
            found += [run(" ")] if number else []
            for piece in filter(None, re.split("([³²₂µ])", word)):
                if piece in _DIGITS:
                    script, digit = _DIGITS[piece]
                    found.append(run(digit, f'<w:vertAlign w:val="{"super" if script == "sup" else "sub"}script"/>'))
                else:
                    found.append(run(piece, "<w:b/>" if _is_bold(number, word) else ""))
        return "".join(found)

    body = numbering = lists = ""
    for number, part in enumerate(parts, 1):
        if part.kind == "table":
            body += table(*("".join(cell(runs(words)) for words in row) for row in part.lines))
        elif part.kind == "list":
            numbering += design(number, level(0, part.form, "%1.", part.start))
            lists += listing(number, number)
            body += "".join(item(runs(words), number) for words in part.lines)
        elif part.kind == "heading":
            body += paragraph(runs(part.lines[0]), properties='<w:outlineLvl w:val="0"/>')
        else:
            body += paragraph(runs(part.lines[0]), run(SECRET, "<w:vanish/>"))
    return word_file(body, numbering=numbering + lists)


def as_pdf(parts):
    """In the font that ReportLab brings, with its Symbol font for what that lacks."""
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

    styles = getSampleStyleSheet()

    def line(words, style="BodyText", label=None):
        return Paragraph(_tagged(words, html.escape, "<b>{}</b>"), styles[style], bulletText=label)

    story = []
    for part in parts:
        if part.kind == "table":
            grid = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
            story.append(Table([[line(words) for words in row] for row in part.lines], [140] * 3, style=grid))
        elif part.kind == "list":
            story += [line(words, "Definition", label) for label, words in zip(part.labels(), part.lines, strict=True)]
        else:
            story.append(line(part.lines[0], "Heading1" if part.kind == "heading" else "BodyText"))
        story.append(Spacer(0, 10))
    SimpleDocTemplate(saved := io.BytesIO()).build(story)
    return saved.getvalue()


WRITERS = {".txt": as_text, ".md": as_markdown, ".docx": as_word, ".html": as_html, ".pdf": as_pdf}
