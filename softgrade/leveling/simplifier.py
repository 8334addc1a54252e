"""A loaded model, ready to rewrite text."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from softgrade.documents.formats import parse_document, read_document
from softgrade.documents.segments import Segment
from softgrade.errors import warn
from softgrade.leveling.constraints import Constraints
from softgrade.leveling.difficulty import Difficulty
from softgrade.leveling.leveled import Leveled
from softgrade.leveling.records import Rewrite
from softgrade.leveling.rewriting import Decoding, Grades, known_grades, rewrite
from softgrade.models.folder import TrainedModel
from softgrade.text.files import check_lines
from softgrade.text.terms import Terms

Words = str | Iterable[str]


class Simplifier:
    """What `softgrade.load` and `softgrade.fit` return."""

    def __init__(self, trained: TrainedModel) -> None:
        self._trained = trained

    @property
    def grades(self) -> tuple[int, ...]:
        """The grades that the model was trained for."""
        return self._trained.grades

    def simplify(
        self,
        text: str,
        grade: int,
        *,
        keep: Words = (),
        avoid: Words = (),
        keep_quotes: bool = False,
        condense: bool = False,
    ) -> str:
        """The text at one grade, with its paragraphs. What needs checking goes to Python's `warnings`."""
        leveled = self.level(text, [grade], keep=keep, avoid=avoid, keep_quotes=keep_quotes, condense=condense)
        for record in leveled.records:
            for notice in record.warnings:
                warn(f"{notice.message}: {record.source}")
        return leveled.text(leveled.grades[0])

    def level(
        self,
        document: str | os.PathLike[str],
        grades: Grades,
        *,
        keep: Words = (),
        avoid: Words = (),
        keep_quotes: bool = False,
        condense: bool = False,
        markdown: bool = False,
        encoding: str = "utf-8",
    ) -> Leveled:
        """A whole document at each grade. The result shows itself in a notebook, and can `save` itself.

        Args:
            document: the text itself, or the `Path` of a plain text, Markdown or .docx file.
            grades: such as 4, [3, 5] or "2-8".
            keep: words and phrases that must stay, in any case or inflection: a list, or a string with commas.
            avoid: those that should not appear.
            keep_quotes: leave quotations as they are.
            condense: a shorter style, which leaves details out. The model must have been trained for it.
            markdown: the text is Markdown. A file's format is told by its name.
            encoding: a text file's.
        """
        path = None if isinstance(document, str) else Path(document)
        read = read_document(path, encoding) if path else parse_document(str(document), markdown=markdown)
        decoding = Decoding(condense=condense, constraints=Constraints(Terms(keep), Terms(avoid), keep_quotes))
        wanted = known_grades(self._trained, grades)
        records = rewrite(self._trained, read.segments, wanted, decoding)
        return Leveled(read, wanted, records, Difficulty(self._trained.word_counts), decoding.constraints.keep, path)

    def rewrite(
        self,
        text: str | Sequence[str],
        grades: Grades,
        *,
        beam: int | None = None,
        nbest: int = 1,
        raw: bool = False,
        keep: Words = (),
        avoid: Words = (),
        keep_quotes: bool = False,
        condense: bool = False,
    ) -> list[Rewrite]:
        """A record for each segment, grade and rank, in that order. The other arguments are those of `level`.

        Args:
            text: prose, which is split into sentences; or a list, each item of which is one segment on its own.
            beam: the search's width; by default, the model's own.
            nbest: the most outputs for each segment and grade.
            raw: plain beam search, with no checks or selection.
        """
        constraints = Constraints(Terms(keep), Terms(avoid), keep_quotes)
        decoding = Decoding(beam=beam, nbest=nbest, raw=raw, condense=condense, constraints=constraints)
        if isinstance(text, str):
            return rewrite(self._trained, parse_document(text).segments, grades, decoding)
        segments = [Segment(line, number) for number, line in enumerate(text)]
        check_lines("\n".join(segment.text for segment in segments), "the list")
        return rewrite(self._trained, segments, grades, decoding, separately=True)
