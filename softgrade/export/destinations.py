"""The files that a draft goes to."""

from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

from softgrade.errors import SoftgradeError
from softgrade.export.formats import FORMATS, check_format, check_name, format_of


def destinations(
    output: Path, format: str, grades: Sequence[int], inputs: Sequence[Path] = ()
) -> dict[Path, Sequence[int]]:
    """Each file that `save` would write, with its grades. Call it before a long job, to hear of mistakes early.

    Args:
        output: a file, or a folder for a file at each grade.
        format: one of `FORMATS`.
        grades: those to write.
        inputs: files that must not be replaced.

    >>> [path.as_posix() for path in destinations(Path("versions"), "docx", [3, 5])]
    ['versions/grade-3.docx', 'versions/grade-5.docx']
    """
    check_format(format)
    check_name(output, format)
    kind = FORMATS[format]
    files: dict[Path, Sequence[int]] = {output: grades}
    needs_folder = len(grades) > 1 and (kind.one_grade or not format_of(output))
    if kind.per_grade and (output.is_dir() or needs_folder):
        if not output.is_dir() and (output.exists() or format_of(output)):
            raise SoftgradeError(f"--output {output} is a file, but {format} at several grades needs a folder")
        files = {output / f"grade-{grade}{kind.suffix}": [grade] for grade in grades}
    elif grades and output.suffix and not kind.is_text and not format_of(output):
        raise SoftgradeError(f"--output {output} would be a {format} file: end it with {kind.suffix}")
    for path in files:
        _check_writable(path, inputs)
    return files


def _check_writable(path: Path, inputs: Sequence[Path]) -> None:
    if path.exists() and not path.is_file():
        raise SoftgradeError(f"--output {path} is not a plain file")
    for source in inputs:
        if path.exists() and source.exists() and path.samefile(source):
            raise SoftgradeError(f"--output would overwrite the input, {source}")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    probe = folder / f".softgrade-{uuid4().hex}"
    try:
        probe.touch()  # On Windows, only trying tells.
    except OSError:
        advice = "choose another --output"
        raise SoftgradeError(f"cannot write {path}: {folder} is not a folder that you can write to; {advice}") from None
    probe.unlink()
