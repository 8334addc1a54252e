"""A loaded model, ready to rewrite text."""

from collections.abc import Iterable, Sequence

from softgrade.corpus.pairs import Pair
from softgrade.documents.plain import read_prose
from softgrade.documents.segments import Segment
from softgrade.errors import SoftgradeError, warn
from softgrade.leveling.records import Rewrite
from softgrade.leveling.rewriting import OnProgress, rewrite_segments
from softgrade.models.folder import TrainedModel
from softgrade.search.generation import SearchSettings
from softgrade.text.grades import format_grades, parse_grade, parse_grades

Grades = int | str | Iterable[int]


class Simplifier:
    """What `softgrade.load` and `softgrade.fit` return."""

    def __init__(self, trained: TrainedModel) -> None:
        self._trained = trained

    @property
    def grades(self) -> tuple[int, ...]:
        """The grades that the model was trained for."""
        return self._trained.grades

    def simplify(self, text: str, grade: int, *, condense: bool = False) -> str:
        """The text at one grade, with its paragraphs. What needs checking goes to Python's `warnings`."""
        document = read_prose(text)
        records = rewrite(self._trained, document.segments, [grade], condense=condense)
        for record in records:
            for notice in record.warnings:
                warn(f"{notice.message}: {record.source}")
        return document.render([record.output for record in records])

    def rewrite(
        self,
        text: str | Sequence[str],
        grades: Grades,
        *,
        beam: int | None = None,
        nbest: int = 1,
        raw: bool = False,
        condense: bool = False,
    ) -> list[Rewrite]:
        """A record for each segment, grade and rank, in that order.

        Args:
            text: prose, which is split into sentences; or a list, each item of which is one segment.
            grades: such as 4, [3, 5] or "2-8".
            beam: the search's width; by default, the model's own.
            nbest: the most outputs for each segment and grade.
            raw: plain beam search, with no checks or selection.
            condense: a shorter style, which leaves details out. The model must have been trained for it.
        """
        segments = read_prose(text).segments if isinstance(text, str) else [Segment(t, n) for n, t in enumerate(text)]
        return rewrite(self._trained, segments, grades, beam=beam, nbest=nbest, raw=raw, condense=condense)


def known_grades(trained: TrainedModel, grades: Grades) -> list[int]:
    if isinstance(grades, str) or not isinstance(grades, Iterable):
        wanted = parse_grades(str(grades))
    else:
        wanted = list(dict.fromkeys(map(parse_grade, grades)))
    if unknown := set(wanted) - set(trained.grades):
        raise SoftgradeError(
            f"the model was not trained for grade {format_grades(unknown)}: it knows {format_grades(trained.grades)}"
        )
    return wanted


def search_settings(
    trained: TrainedModel, beam: int | None, nbest: int, *, raw: bool, condense: bool
) -> SearchSettings:
    """Unless `raw`, the whole beam is kept, for the checks to choose from."""
    if condense and not trained.condenses:
        raise SoftgradeError("this model was not trained to --condense: use --model t5")
    beam = max(trained.beam, nbest) if beam is None else beam
    if not 1 <= nbest <= max(beam, 1):
        raise SoftgradeError(f"--nbest must be from 1 to the --beam, which is {beam}, not {nbest}")
    return SearchSettings(beam=beam, nbest=nbest if raw else beam, length_normalization=trained.length_normalization)


def rewrite(
    trained: TrainedModel,
    segments: Sequence[Segment],
    grades: Grades,
    *,
    beam: int | None = None,
    nbest: int = 1,
    raw: bool = False,
    condense: bool = False,
    on_progress: OnProgress | None = None,
) -> list[Rewrite]:
    settings = search_settings(trained, beam, nbest, raw=raw, condense=condense)
    wanted = known_grades(trained, grades)
    return rewrite_segments(
        trained.model,
        trained.params,
        segments,
        wanted,
        settings,
        nbest=nbest,
        raw=raw,
        condense=condense,
        on_progress=on_progress,
    )


def rewrite_pairs(
    trained: TrainedModel, pairs: Sequence[Pair], *, beam: int | None = None, on_progress: OnProgress | None = None
) -> list[str]:
    """The raw output for each pair's source, at that pair's grade."""
    outputs: dict[int, str] = {}
    flagged = 0
    known_grades(trained, {pair.grade for pair in pairs})
    controls = [(pair.grade, pair.condense and trained.condenses) for pair in pairs]
    for grade, condense in sorted(set(controls)):
        segments = [Segment(pair.source, n) for n, pair in enumerate(pairs) if controls[n] == (grade, condense)]
        for record in rewrite(trained, segments, grade, beam=beam, raw=True, condense=condense):
            outputs[record.paragraph] = record.output
            flagged += any(notice.code != "unknown_word" for notice in record.warnings)
        if on_progress:
            on_progress(len(outputs), len(pairs))
    if flagged:
        warn(f"{flagged:,} of {len(pairs):,} outputs are blank, cut off, or the source itself because it is too long")
    return [outputs[place] for place in range(len(pairs))]
