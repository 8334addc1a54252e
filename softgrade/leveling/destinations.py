"""The files that a leveled document goes to."""

import os
from collections.abc import Sequence
from pathlib import Path

from softgrade.documents.formats import FOR_ONE_GRADE, SUFFIXES, format_of
from softgrade.errors import SoftgradeError


def destinations(output: Path, format: str, grades: Sequence[int], inputs: Sequence[Path]) -> dict[Path, Sequence[int]]:
    """Each file, with its grades. None is one of the `inputs`."""
    if format not in SUFFIXES:
        raise SoftgradeError(f"the format must be one of {', '.join(SUFFIXES)}, not {format!r}")
    files: dict[Path, Sequence[int]] = {output: grades}
    if format in FOR_ONE_GRADE and (len(grades) > 1 or output.is_dir()):
        if not output.is_dir() and (output.exists() or format_of(output)):
            raise SoftgradeError(f"--output {output} is a file, but {format} at several grades needs a folder")
        files = {output / f"grade-{grade}{SUFFIXES[format]}": [grade] for grade in grades}
    for path in files:
        if path.exists() and not path.is_file():
            raise SoftgradeError(f"--output {path} is not a plain file")
        for source in inputs:
            if path.exists() and source.exists() and path.samefile(source):
                raise SoftgradeError(f"--output would overwrite the input, {source}")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise SoftgradeError(f"cannot write --output {path}: {folder} is not a folder that you can write to")
    return files
