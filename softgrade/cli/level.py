"""Write easier versions of a file, each with a glossary, and a page to review them on. No file is replaced."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from softgrade import export
from softgrade.cli import rewriting
from softgrade.cli.arguments import Parser
from softgrade.cli.terminal import print_text, printable, showing_progress
from softgrade.documents.formats import read_document
from softgrade.errors import SoftgradeError
from softgrade.export.handouts import file_name_ending
from softgrade.export.options import Options
from softgrade.leveling.draft import Draft
from softgrade.leveling.flags import MISSED, TO_CHECK
from softgrade.leveling.requests import check_engine_suits, known_grades, usual_grades
from softgrade.text.grades import parse_grades
from softgrade.verification.loading import load_verifier

_FORMATS = ("text", "md", "docx", "pdf")


def _parser() -> Parser:
    parser = Parser("softgrade level", __doc__)
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="a plain text, Markdown, Word, HTML or PDF file")
    add("--grades", help="such as 3,5,7 (default: three grades, two apart, below the text's own)")
    add("--output", type=Path, metavar="DIR", help="the folder to write to (default: the file's)")
    add("--format", choices=_FORMATS, help="default: the file's; Word for a PDF or a web page, so that you can edit it")
    rewriting.add_handout_flags(parser, glossary=True)
    parser.add_encoding()
    rewriting.add_term_flags(parser)
    rewriting.add_model_flags(parser)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    asked = None if arguments.grades is None else parse_grades(arguments.grades)
    source: Path = arguments.file
    document = read_document(source, arguments.encoding)
    settings = rewriting.settings_from(arguments)
    level = Draft(document, ()).source_fkgl()
    if level is None:
        raise SoftgradeError(f"{source} has no English sentences to rewrite")
    format = arguments.format or (document.format if document.format in ("text", "md") else "docx")
    folder = arguments.output or source.parent
    _check_writable(folder, source.stem)
    skills = rewriting.skills_of(arguments)
    check_engine_suits(skills, settings)
    grades = known_grades(skills, asked or usual_grades(level, skills.grades))
    if not grades:
        raise SoftgradeError(f"{source} reads at grade {level:.1f}, which is as low as softgrade goes")

    model = rewriting.load_model(arguments)
    with showing_progress() as on_progress:
        load_verifier(on_progress)  # Without it, this stops here, rather than write the source as its own versions.
        draft = model.draft(document, grades, settings, source, on_progress)

    options = rewriting.options_from(arguments)
    versions, review = _free_paths(folder, source.stem, grades, format, options)
    with export.gathering_losses():
        contents = {path: export.content(draft, format, [grade], options) for grade, path in versions.items()}
        contents[review] = export.content(draft, "html", options=options)
    export.write_together(contents)

    alike = rewriting.same_versions(draft)
    summary = [
        f"{source.name} reads at grade {level:.1f}, by the Flesch-Kincaid formula.",
        *(_summary(draft, grade, versions[grade]) for grade in sorted(grades, reverse=True)),
        f"Read each beside its source before you use it{f' ({alike})' if alike else ''}: {review}",
    ]
    print_text("".join(printable(line) + "\n" for line in summary))


def _free_paths(
    folder: Path, stem: str, grades: Sequence[int], format: str, options: Options
) -> tuple[dict[int, Path], Path]:
    """A file for each grade, and the review page. If any name is taken, they all get the next free number."""
    suffix = export.FORMATS[format].suffix
    endings = {grade: file_name_ending([grade], grades, options) + suffix for grade in grades}
    for number in count(1):
        name = stem if number == 1 else f"{stem}-{number}"
        versions = {grade: folder / f"{name}-{ending}" for grade, ending in endings.items()}
        review = folder / f"{name}-review.html"
        if not any(path.exists() or path.is_symlink() for path in [*versions.values(), review]):
            break
    return versions, review


def _check_writable(folder: Path, stem: str) -> None:
    """Refuses a folder that can't be written to, before the long job and not after it."""
    _, review = _free_paths(folder, stem, [], "html", Options())
    export.destinations(review, "html", [], [])


def _summary(draft: Draft, grade: int, path: Path) -> str:
    level = draft.fkgl(grade) or 0
    indexes = range(len(draft.segments))
    changed = sum(draft.choice(index, grade) is not draft.unchanged(index) for index in indexes)
    flagged = sum(any(notice.code in TO_CHECK for notice in draft.notices(index, grade)) for index in indexes)
    reached = f"{'still ' if level > grade + MISSED else ''}reads at {level:.1f}"
    sentences = "1 sentence" if changed == 1 else f"{changed} sentences"
    return f"Grade {grade}: {reached}; {sentences} changed, {flagged} to check: {path}"
