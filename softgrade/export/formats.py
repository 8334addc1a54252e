"""The formats that a draft can be written in, and which of them a file's name asks for."""

from pathlib import Path
from typing import NamedTuple

from softgrade.errors import SoftgradeError


class Format(NamedTuple):
    """One kind of file. Its `module` has `write(draft, grades, options) -> bytes`."""

    module: str
    suffix: str
    media_type: str
    is_text: bool = True  # It can be printed in a terminal.
    one_grade: bool = False  # A file holds one grade, so several need a folder.
    per_grade: bool = True  # A folder can be given, for a file at each grade.


_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FORMATS = {
    "text": Format("softgrade.export.plain", ".txt", "text/plain; charset=utf-8", one_grade=True),
    "md": Format("softgrade.export.markdown", ".md", "text/markdown; charset=utf-8", one_grade=True),
    "docx": Format("softgrade.export.word", ".docx", _WORD, is_text=False, one_grade=True),
    "pdf": Format("softgrade.export.pdf", ".pdf", "application/pdf", is_text=False),
    "html": Format("softgrade.export.review", ".html", "text/html; charset=utf-8", per_grade=False),
    "jsonl": Format("softgrade.export.jsonl", ".jsonl", "application/jsonl", per_grade=False),
}
_OTHER_SPELLINGS = {".markdown": "md", ".htm": "html", ".ndjson": "jsonl", ".text": "text"}
# A program that opens one of these expects something that we don't write. Other endings, such as .out, say nothing.
_OTHER_KINDS = (
    ".doc .docm .dot .dotx .odt .ott .fodt .rtf .pages .wps .wpd .gdoc .epub .mobi .tex .ps .xps .mht .xhtml .xml "
    ".ppt .pptx .odp .key .xls .xlsx .ods .numbers .csv .json .yaml .png .jpg .jpeg .gif .svg .zip .gz .mp3 .wav"
)


def format_of(path: str | Path) -> str | None:
    """The format that a file's name says, if it is one of ours.

    >>> format_of("Handout.PDF"), format_of("versions")
    ('pdf', None)
    """
    suffix = Path(path).suffix.lower()
    return next((name for name, format in FORMATS.items() if format.suffix == suffix), _OTHER_SPELLINGS.get(suffix))


def choose_format(path: str | Path | None, asked: str | None, source: str) -> str:
    """The format to write. A file's ending decides it, and a call that disagrees with the ending is refused.

    Args:
        path: the file or folder to write, if any.
        asked: the format that the user named, if any.
        source: the document's format, which is the default.

    >>> choose_format("out.md", None, "docx"), choose_format("versions", None, "docx"), choose_format(None, None, "pdf")
    ('md', 'docx', 'text')
    """
    if asked is not None:
        check_format(asked)
    if path is None:
        return asked or (source if source in ("md", "docx") else "text")
    named = None if Path(path).is_dir() else format_of(path)
    format = asked or named or (source if source in ("text", "md", "pdf") else "docx")
    check_name(Path(path), format)
    return format


def check_format(format: str) -> None:
    """Refuses a name that is no format's."""
    if format not in FORMATS:
        raise SoftgradeError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")


def check_name(path: Path, format: str) -> None:
    """Refuses a name whose ending promises another kind of file."""
    if path.is_dir():
        return
    suffix, named = path.suffix.lower(), format_of(path)
    if named and named != format:
        raise SoftgradeError(
            f"--output {path} names a {named} file, but the format is {format}: end it with {FORMATS[format].suffix}"
        )
    if suffix in _OTHER_KINDS.split() and (suffix, format) != (".json", "jsonl"):
        endings = ", ".join(format.suffix for format in FORMATS.values())
        raise SoftgradeError(f"cannot write {suffix} files: end --output {path} with one of {endings}")
