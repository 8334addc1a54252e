"""What `softgrade.load` returns, and what its `level` does."""

import html
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from softgrade import export
from softgrade.documents.formats import parse_document, read_document
from softgrade.documents.plain import read_by_line
from softgrade.documents.segments import Document
from softgrade.engines.protocol import Engine
from softgrade.errors import SoftgradeError, warn
from softgrade.export.options import Options, Paper
from softgrade.leveling.draft import Draft
from softgrade.leveling.leveler import Leveler, needs_rewriting
from softgrade.leveling.raw import rewrite_raw
from softgrade.leveling.records import Rewrite, records_of
from softgrade.leveling.requests import Grades, check_engine_suits, known_grades
from softgrade.leveling.settings import MOST_RISK, Settings
from softgrade.models.lexicon import Lexicon
from softgrade.progress import OnProgress, ignore_progress
from softgrade.text.files import check_lines
from softgrade.text.terms import Terms
from softgrade.verification.loading import load_verifier
from softgrade.verification.protocol import Verifier

Words = str | Iterable[str]


class Leveled(Draft):
    """A `Draft` that can show and save itself. In a notebook it appears as the review page."""

    @property
    def records(self) -> list[Rewrite]:
        """A record for each segment and grade, as the draft now stands."""
        return records_of(self)

    def text(self, grade: int) -> str:
        """One version: Markdown if the source was, and otherwise plain text."""
        return export.version_text(self, grade)

    def html(self) -> str:
        """One self-contained page, with the source beside each grade."""
        return export.content(self, "html").decode()

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        glossary: bool = False,
        paper: Paper = "letter",
    ) -> list[Path]:
        """Writes what `decode --output` would.

        Args:
            path: a file or, for text, Markdown and Word at several grades, a folder.
            format: "text", "md", "docx", "pdf", "html" or "jsonl". By default, that of `path`'s name or the source's.
            glossary: end each version with its glossary.
            paper: "letter" or "a4", for PDF.

        Returns:
            The files that were written.
        """
        return export.save(self, Path(path), format, options=Options(glossary=glossary, paper=paper))

    def __str__(self) -> str:
        format = "md" if self.document.format == "md" else "text"
        return export.content(self, format, options=Options(show_fkgl=True)).decode()

    def _repr_html_(self) -> str:
        # In a frame, the page's styles stay out of the notebook's.
        frame = 'title="The leveled text" sandbox style="width: 100%; height: 36em; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self.html())}"></iframe>'


class Simplifier:
    """A loaded model. `softgrade.load` and `softgrade.fit` make one.

    Attributes:
        engine: what writes the candidates.
    """

    def __init__(
        self, engine: Engine, verifier: Verifier | None = None, on_progress: OnProgress = ignore_progress
    ) -> None:
        self.engine = engine
        self._verifier = verifier
        self._on_progress = on_progress

    @property
    def grades(self) -> tuple[int, ...]:
        """The grades that the model was trained for."""
        return self.engine.grades

    @property
    def vocabulary(self) -> list[str]:
        """The model's tokens. A token's place is its id, and its row of `counts` and `weight_table`."""
        return self._lexicon.tokens

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each token occurs in training text of each grade: [vocabulary, 13], with grade l in column l."""
        return self._lexicon.table.counts

    @property
    def weight_table(self) -> NDArray[np.float32]:
        """f for each token and grade, as the model was trained with it. `fit(table=)` takes an array like it."""
        return self._lexicon.table.weights

    def tokenize(self, text: str) -> list[int]:
        """The ids of a text's tokens, with no grade or end token.

        Example:
            model.weight_table[model.tokenize("big"), 2]  # The word's weight at grade 2, piece by piece.
        """
        return self._lexicon.vocabulary.encode(text)

    @cached_property
    def _lexicon(self) -> Lexicon:
        stored = getattr(self.engine, "stored", None)
        if stored is None:
            raise SoftgradeError("only a model that softgrade trained has a vocabulary, counts and a weight table")
        return Lexicon(stored)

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
        """The text at one grade, with its paragraphs. The other arguments are those of `level`.

        What needs checking goes to Python's `warnings`, as `SoftgradeWarning`.

        Example:
            model.simplify("The committee did not approve the proposal.", 4)
        """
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
        most_risk: float = MOST_RISK,
    ) -> Leveled:
        """A whole document at each grade.

        Args:
            document: the text itself, or the `Path` of a plain text, Markdown, Word, HTML or PDF file.
            grades: such as 4, [3, 5] or "2-8".
            keep: words and phrases that must stay, in any case or inflection: a list, or a string with commas.
            avoid: those that should not appear.
            keep_quotes: leave quotations as they are.
            condense: a shorter style, which leaves details out. The model must have been trained for it.
            markdown: the text is Markdown. A file's format is told by its name.
            encoding: a text file's.
            most_risk: a rewrite that is likelier than this to be faulty is not used.

        Returns:
            The draft, which can be read, revised and saved.

        Example:
            model.level(Path("handout.docx"), [3, 5, 7], keep=["erosion"]).save("versions")
        """
        if isinstance(document, str) and export.format_of(Path(document)) and os.path.isfile(document):  # noqa: PTH113
            raise SoftgradeError(f"{document} is a file: to level what is in it, give Path({document!r})")
        origin = None if isinstance(document, str) else Path(document)
        read = read_document(origin, encoding) if origin else parse_document(str(document), markdown=markdown)
        settings = Settings(
            keep=Terms(keep), avoid=Terms(avoid), keep_quotes=keep_quotes, condense=condense, most_risk=most_risk
        )
        return self.draft(read, grades, settings, origin)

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
        most_risk: float = MOST_RISK,
    ) -> list[Rewrite]:
        """Records of the rewrites. The other arguments are those of `level`.

        Args:
            text: prose, which is split into sentences; or a list, each item of which is one segment on its own.
            beam: the search's width.
            nbest: the most outputs for each segment and grade.
            raw: plain beam search, with no checks or choice.

        Returns:
            A record for each segment, grade and rank, in that order.

        Example:
            [record.output for record in model.rewrite(["One segment.", "Another."], "2-8", raw=True)]
        """
        settings = Settings(
            keep=Terms(keep),
            avoid=Terms(avoid),
            keep_quotes=keep_quotes,
            condense=condense,
            most_risk=most_risk,
            raw=raw,
            beam=beam,
            nbest=nbest,
            separately=not isinstance(text, str),
        )
        if isinstance(text, str):
            return self.draft(parse_document(text), grades, settings).records
        lines = "".join(item.replace("\n", " ") + "\n" for item in text)
        check_lines(lines, "the list")
        return self.draft(read_by_line(lines), grades, settings).records

    def draft(
        self,
        document: Document,
        grades: Grades,
        settings: Settings,
        origin: Path | None = None,
        on_progress: OnProgress | None = None,
    ) -> Leveled:
        """Levels a document that has been read. The other calls, and the commands, come through here."""
        on_progress = on_progress or self._on_progress
        check_engine_suits(self.engine, settings)
        draft = Leveled(document, known_grades(self.engine, grades), settings, origin)
        _warn_of_absent_terms(draft)
        if settings.raw:
            rewrite_raw(draft, self.engine, on_progress)
        elif needs_rewriting(draft) and (verifier := self._verifier_or_warning(on_progress)):
            Leveler(self.engine, verifier).level(draft, on_progress)
        return draft

    def _verifier_or_warning(self, on_progress: OnProgress) -> Verifier | None:
        """Rules alone let most faults through, so without the verifier nothing is rewritten."""
        try:
            return self._verifier or load_verifier(on_progress)
        except SoftgradeError as error:
            warn(f"the text stays as it is, since rewrites can't be checked: {error}. --raw rewrites without checks")
            return None


def _warn_of_absent_terms(draft: Draft) -> None:
    keep = draft.settings.keep
    present = set(chain.from_iterable(keep.found_in(source.text) for source in draft.sources))
    if absent := [term for term in keep.listed if term not in present]:
        warn(f"the text does not have these terms to keep: {', '.join(absent)}")
