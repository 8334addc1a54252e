"""A draft as the bytes of a file, and as files on disk."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from softgrade.documents.losses import gathering_losses
from softgrade.export.destinations import destinations
from softgrade.export.formats import FORMATS, check_format, choose_format
from softgrade.export.options import Options
from softgrade.text.files import write_together

if TYPE_CHECKING:
    from softgrade.leveling.draft import Draft


def content(draft: "Draft", format: str, grades: Sequence[int] | None = None, options: Options | None = None) -> bytes:
    """One file's bytes. What the format can't carry is named in a warning, with its place.

    Args:
        draft: what to write.
        format: one of `FORMATS`. A Word file holds one grade.
        grades: by default, all the draft's.
        options: the paper, the versions' labels, and whether to add the glossary.

    >>> from softgrade.documents.formats import parse_document
    >>> from softgrade.leveling.draft import Draft
    >>> content(Draft(parse_document("- Ants dig."), [3, 5]), "text", [5], Options(label="grade"))
    b'- Ants dig.\\n\\nGrade 5\\n'
    """
    check_format(format)
    grades, options = grades or draft.grades, options or Options()
    for grade in grades:
        draft.check_grade(grade)
    if options.label == "auto":
        options = replace(options, label="sign" if len(grades) > 1 and not FORMATS[format].one_grade else "none")
    with gathering_losses():
        written: bytes = import_module(FORMATS[format].module).write(draft, grades, options)
    return written


def save(
    draft: "Draft",
    path: str | PathLike[str],
    format: str | None = None,
    *,
    options: Options | None = None,
    inputs: Sequence[Path] = (),
) -> list[Path]:
    """Writes what `decode --output` would. The files are replaced all together, or not at all.

    Args:
        draft: what to write.
        path: a file, or a folder for grade-3.docx, grade-5.docx and so on.
        format: by default that of `path`'s ending, or else the source's.
        options: as for `content`.
        inputs: files that must not be replaced, besides the draft's source.

    Returns:
        The files that were written.

    Example:
        save(draft, "handouts.pdf", options=Options(paper="a4", glossary=True))
    """
    format = choose_format(Path(path), format, draft.document.format)
    files = destinations(Path(path), format, draft.grades, [*inputs, *filter(None, [draft.origin])])
    with gathering_losses():
        contents = {file.resolve(): content(draft, format, grades, options) for file, grades in files.items()}
    write_together(contents)
    return list(files)


def version_text(draft: "Draft", grade: int, rank: int = 1) -> str:
    """One version alone: in Markdown if the source was, and otherwise in plain text."""
    from softgrade.export.plain import plain_document

    outputs = draft.outputs(grade, rank)
    if draft.document.format in ("text", "md"):
        return str(draft.document.render(outputs))
    with gathering_losses(quietly=True):
        return plain_document(draft.document.blocks(outputs))
