"""A draft's versions as one file to download."""

import io
import json
import re
import zipfile
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from starlette.responses import Response

from softgrade import export
from softgrade.export.formats import check_format
from softgrade.export.handouts import file_name_ending
from softgrade.export.options import Options
from softgrade.web.caught import caught_warnings
from softgrade.web.open_draft import OpenDraft

WARNINGS_HEADER = "Softgrade-Warnings"
_MOST_WARNINGS = 10  # Clients limit the size of headers.
_LONGEST_STEM = 80
# The page prints this file from a frame. It has styles and pictures of its own, and needs no script.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"


def download(draft: OpenDraft, format: str, grades: Sequence[int], options: Options, *, inline: bool) -> Response:
    """The versions in one of `export.FORMATS`. Several versions of a format that holds just one come as a zip file.

    Args:
        draft: its source's name names the files.
        format: such as "docx".
        grades: some of the draft's.
        options: the paper, the label and the glossary.
        inline: a browser should show the file, and not save it.
    """
    check_format(format)
    kind, stem = export.FORMATS[format], _safe_stem(draft.about.name)

    def name_of(held: Sequence[int], suffix: str) -> str:
        return f"{stem}-{file_name_ending(held, draft.grades, options)}{suffix}"

    with caught_warnings() as warnings, export.gathering_losses():
        if kind.one_grade and len(grades) > 1:
            contents = {grade: export.content(draft, format, [grade], options) for grade in grades}
            files = {name_of([grade], kind.suffix): content for grade, content in contents.items()}
            content, name, media_type = _zipped(files), name_of(grades, ".zip"), "application/zip"
        else:
            content, name = export.content(draft, format, grades, options), name_of(grades, kind.suffix)
            media_type = kind.media_type
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"and {len(warnings) - _MOST_WARNINGS} more"]
    headers = {
        "Content-Disposition": f"{'inline' if inline else 'attachment'}; filename*=UTF-8''{quote(name, safe='')}",
        WARNINGS_HEADER: json.dumps(warnings),
    }
    if format == "html":
        headers["Content-Security-Policy"] = _POLICY
    return Response(content, media_type=media_type, headers=headers)


def _safe_stem(file_name: str) -> str:
    r"""A name that leads to no other folder, and that every system allows.

    >>> _safe_stem("..\\up/Zoë: notes?.docx")
    'Zoë notes'
    """
    stem = PurePosixPath(file_name.replace("\\", "/")).stem
    return re.sub(r'[<>:"|?*\x00-\x1f]', "", stem)[:_LONGEST_STEM].strip(". ") or "text"


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
