"""Makes the sample PDFs that are missing: `python -m tests.pdf_samples.make`.

It needs `chromium`, `soffice` and `pdflatex`, and the Liberation, DejaVu and Latin Modern fonts.
"""

import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

from tests.pdf_samples import markup
from tests.pdf_samples.markup import Layout
from tests.pdf_samples.passages import PASSAGES

FOLDER = Path(__file__).parent
SERIF, SANS = "Liberation Serif", "Liberation Sans"
MODERN = r"\usepackage[T1]{fontenc}\usepackage{lmodern}"
TIMES = r"\usepackage[T1]{fontenc}\usepackage{mathptmx}"
BOOK = {"paper": (5.5, 8.5), "margin": 0.8, "justified": True, "indented": True}
JOURNAL = {"columns": 2, "justified": True, "indented": True}

# A sample's name is its program, its layout and its passage.
SAMPLES = {
    "chromium-plain-river": Layout(SANS, 12, spacing=1.4),
    "chromium-plain-worksheet": Layout(SANS, 12, spacing=1.4),
    "chromium-book-keeper": Layout(SERIF, **BOOK),
    "chromium-journal-river": Layout(SERIF, 12, **JOURNAL),
    "chromium-newsletter-keeper": Layout(SANS, columns=2),
    "chromium-newsletter-worksheet": Layout(SERIF, columns=2, grid=False),
    "chromium-large-keeper": Layout(SANS, 16, spacing=1.6),
    "libreoffice-plain-keeper": Layout(SERIF, 12),
    "libreoffice-plain-worksheet": Layout(SANS),
    "libreoffice-book-river": Layout(SERIF, grid=False, **BOOK),
    "libreoffice-journal-keeper": Layout(SERIF, 12, **JOURNAL),
    "libreoffice-newsletter-river": Layout(SANS, 12, columns=2),
    "libreoffice-double-river": Layout(SERIF, 12, spacing=2.4, indented=True),
    "latex-plain-river": Layout(MODERN, 12),
    "latex-plain-worksheet": Layout(justified=True, grid=False),
    "latex-book-keeper": Layout(**BOOK),
    "latex-book-river": Layout(TIMES, grid=False, **BOOK),
    "latex-journal-river": Layout(size=10, paper=(8, 7.5), **JOURNAL),
    "latex-journal-keeper": Layout(TIMES, 12, **JOURNAL),
    "latex-journal-worksheet": Layout(MODERN, 10, **JOURNAL),
}

DROP_CAPITAL = "h1 + p::first-letter { initial-letter: 3; margin-right: 3pt }"
FLOATS = "aside { float: right; width: 30%; margin: 8pt !important } figure { float: left; margin: 0 1em 1em 0 }"
DARK = "html { background: #123; color: white } h2 { letter-spacing: 0.2em } aside { border-radius: 12pt }"
STRIPES = "tr:nth-child(odd) { background: #def } h2 { border-bottom: 1px solid } blockquote { text-align: center }"
WATERMARK = (
    "body::before { content: 'SAMPLE'; position: fixed; top: 40%; rotate: -40deg; font-size: 90pt; opacity: 0.1 }"
)
BITMAP_FONTS = r"\usepackage[T1]{fontenc}"
PALATINO = r"\usepackage[T1]{fontenc}\usepackage{mathpazo}"
HELVETICA = r"\usepackage[T1]{fontenc}\usepackage{helvet}\renewcommand{\familydefault}{\sfdefault}"
A4, LANDSCAPE = (8.27, 11.69), (11, 8.5)

# These were first read after the reader had been written to suit those above.
SAMPLES |= {
    "chromium-magazine-bees": Layout("DejaVu Serif", 12, paper=A4, justified=True, extra=DROP_CAPITAL + FLOATS),
    "chromium-leaflet-bees": Layout(SERIF, 12, columns=3, paper=LANDSCAPE, margin=0.7, grid=False, extra=STRIPES),
    "chromium-dark-bees": Layout("DejaVu Sans", 13, spacing=1.5, extra=DARK),
    "chromium-centered-keeper": Layout("DejaVu Serif", 13, margin=1.5, extra=STRIPES + WATERMARK + DROP_CAPITAL),
    "chromium-slides-river": Layout(SANS, 18, paper=(10, 5.6), margin=0.6, grid=False, extra=STRIPES),
    "libreoffice-leaflet-bees": Layout(SANS, 11, columns=3, paper=LANDSCAPE, justified=True, margin=0.6),
    "libreoffice-typed-bees": Layout("Liberation Mono", 11, spacing=1.8, indented=True, grid=False),
    "libreoffice-hanging-keeper": Layout(SANS, 12, paper=A4, extra='fo:margin-left="30pt" fo:text-indent="-30pt"'),
    "libreoffice-pocket-worksheet": Layout("DejaVu Serif", 10, paper=(4.25, 6.5), margin=0.4, justified=True),
    "latex-bitmap-bees": Layout(BITMAP_FONTS, 11, paper=A4, margin=1.5, justified=True, indented=True),
    "latex-leaflet-bees": Layout(PALATINO, 10, columns=3, paper=LANDSCAPE, justified=True, indented=True, grid=False),
    "latex-ragged-bees": Layout(HELVETICA, 11, columns=2, paper=A4, spacing=1.5),
}

PROGRAMS = {
    "chromium": (
        markup.html,
        "sample.html",
        "chromium --headless --no-sandbox --disable-background-networking --user-data-dir=profile "
        "--no-pdf-header-footer --print-to-pdf=sample.pdf",
    ),
    "libreoffice": (markup.flat_odt, "sample.fodt", "soffice -env:UserInstallation={profile} --convert-to pdf"),
    "latex": (markup.latex, "sample.tex", "pdflatex -interaction=batchmode -halt-on-error"),
}


def main():
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        picture = Image.new("RGB", (120, 90), "steelblue")
        ImageDraw.Draw(picture).polygon([(60, 5), (10, 80), (110, 80)], fill="tan")
        picture.save(markup.PICTURE)
        for name, layout in SAMPLES.items():
            if (FOLDER / f"{name}.pdf").exists():
                continue
            program, _, passage = name.split("-")
            write, source, command = PROGRAMS[program]
            Path(source).write_text(write(PASSAGES[passage], layout), encoding="utf-8")
            command = command.format(profile=Path(scratch, "office").as_uri())
            subprocess.run([*command.split(), source], check=True, capture_output=True)
            shutil.move("sample.pdf", FOLDER / f"{name}.pdf")


if __name__ == "__main__":
    main()
