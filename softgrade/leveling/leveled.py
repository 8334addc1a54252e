"""A document at several grades, in every format."""

import dataclasses
import html
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from softgrade.documents.formats import FOR_ONE_GRADE, format_of, written_as
from softgrade.documents.segments import Document, without_prose
from softgrade.errors import SoftgradeError, warn
from softgrade.leveling.destinations import destinations
from softgrade.leveling.difficulty import Difficulty
from softgrade.leveling.records import NOT_PROSE, Rewrite
from softgrade.leveling.sources import sources_of
from softgrade.text.files import replacing
from softgrade.text.grades import format_grades
from softgrade.text.readability import pooled_readability
from softgrade.text.terms import Terms


def as_jsonl(records: Sequence[Rewrite]) -> str:
    # Escaped, so that no character in a text can pass for a line end.
    return "".join(json.dumps(dataclasses.asdict(record)) + "\n" for record in records)


class Leveled:
    """What `Simplifier.level` returns. docs/rewriting.md lists what of it is public."""

    def __init__(
        self,
        document: Document,
        grades: Sequence[int],
        records: Sequence[Rewrite],
        difficulty: Difficulty,
        kept: Terms,
        origin: Path | None,
    ) -> None:
        self.grades, self.records = tuple(grades), list(records)
        self._document, self._difficulty, self._kept, self._origin = document, difficulty, kept, origin
        self._text_format = "md" if document.format == "md" else "text"
        foreign = {record.index for record in records if any(notice.code == NOT_PROSE for notice in record.warnings)}
        self._segments = without_prose(document.segments, foreign)
        self._ranked: dict[int, dict[int, list[str]]] = {grade: defaultdict(list) for grade in grades}
        for record in records:
            self._ranked[record.grade][record.index].append(record.output)

    def _outputs(self, grade: int, rank: int = 1) -> list[str]:
        """A segment that has run out of outputs, such as a heading, repeats its last."""
        if grade not in self._ranked:
            raise SoftgradeError(f"the text was leveled for grade {format_grades(self.grades)}, not {grade}")
        return [ranked[:rank][-1] for ranked in self._ranked[grade].values()]

    def _prose(self, outputs: Sequence[str]) -> list[str]:
        return [text for text, segment in zip(outputs, self._segments, strict=True) if segment.is_prose]

    def text(self, grade: int, rank: int = 1) -> str:
        """Markdown if the source was, and otherwise plain text."""
        return str(written_as(self._text_format, self._document, self._outputs(grade, rank)))

    def fkgl(self, grade: int, rank: int = 1) -> float | None:
        """Of the prose, without the headings."""
        return pooled_readability(self._prose(self._outputs(grade, rank))).fkgl

    def hard_words(self, grade: int) -> list[str]:
        """Those that remain, the hardest first. Terms that were to be kept are not among them."""
        kept = {
            word
            for text in self._outputs(grade)
            for form in self._kept.found_in(text).values()
            for word in form.split()
        }
        sources = sources_of(self._segments, keep_quotes=False)
        texts = (source.masked(text) for source, text in zip(sources, self._outputs(grade), strict=True) if source)
        found = dict.fromkeys(word for text in texts for word in self._difficulty.hard_words(text, grade))
        return sorted((word for word in found if word not in kept), key=self._difficulty.grade_of, reverse=True)

    def html(self) -> str:
        """One self-contained page, with the source beside each grade."""
        from softgrade.leveling.page import Version, page

        firsts = [record for record in self.records if record.rank == 1]
        versions = [
            Version(grade, [r for r in firsts if r.grade == grade], self.fkgl(grade), self.hard_words(grade))
            for grade in self.grades
        ]
        return page(self._document, versions, self._kept.listed, self._origin.name if self._origin else None)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> list[Path]:
        """Writes what `decode --output` would, and gives the files. By default the format follows `path`'s ending."""
        format = format or format_of(Path(path)) or self._document.format
        files = destinations(Path(path), format, self.grades, [self._origin] if self._origin else [])
        contents = {file: self.content(format, grades) for file, grades in files.items()}
        with ExitStack() as drafts:  # No file takes its place until all are written.
            for file, content in contents.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                draft = drafts.enter_context(replacing(file.resolve()))
                draft.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(files)

    def content(self, format: str, grades: Sequence[int] = (), *, measured: bool = False) -> str | bytes:
        """One version stands alone, unless its FKGL is to be `measured` beside it. Several are labelled."""
        if format not in FOR_ONE_GRADE:
            return self.html() if format == "html" else as_jsonl(self.records)
        if self._document.format not in ("text", format):
            warn(f"{self._document.format} was turned into {format}, which loses some of its layout")
        ranks = max((record.rank for record in self.records), default=1)
        versions = {}
        for grade in grades or self.grades:
            for rank in range(1, max(map(len, self._ranked[grade].values()), default=1) + 1):
                content = written_as(format, self._document, self._outputs(grade, rank))
                if isinstance(content, bytes):
                    return content
                level = self.fkgl(grade, rank) if measured else None
                label = f"Grade {grade}" + f", rank {rank}" * (ranks > 1)
                versions[label + ("" if level is None else f" (FKGL {level:.1f})")] = content.removesuffix("\n")
        if len(versions) == 1 and not measured:
            return versions.popitem()[1] + "\n" * bool(self.records or content)
        if all("\n" not in text for text in versions.values()):
            return "".join(f"{label}: {text}\n" for label, text in versions.items())
        gap = "\n\n" if format == "md" else "\n"
        return "\n".join(f"{label}:{gap}{text}\n" for label, text in versions.items())

    def __str__(self) -> str:
        return str(self.content(self._text_format, measured=True))

    def _repr_html_(self) -> str:
        # In a frame, the page's styles stay out of the notebook's.
        frame = 'title="The leveled text" sandbox style="width: 100%; height: 36em; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html())}"></iframe>'
