"""Segments in, a record for each segment, grade and rank out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce

from softgrade.corpus.pairs import Pair
from softgrade.documents.segments import Segment, without_prose
from softgrade.errors import SoftgradeError, warn
from softgrade.leveling.constraints import Constraints
from softgrade.leveling.difficulty import Difficulty
from softgrade.leveling.leveler import Leveler
from softgrade.leveling.options import Judge, Option
from softgrade.leveling.passages import passages
from softgrade.leveling.raw import rewrite_raw
from softgrade.leveling.records import NOT_PROSE, Notice, Rewrite
from softgrade.leveling.risk import second_opinions
from softgrade.leveling.searching import UNKNOWN_WORD, OnProgress, Searcher
from softgrade.lexical.table import Table
from softgrade.models.folder import TrainedModel, calibration_of
from softgrade.search.generation import SearchSettings
from softgrade.text.english import what_else
from softgrade.text.grades import format_grades, parse_grade, parse_grades

Grades = int | str | Iterable[int]


@dataclass(frozen=True, kw_only=True)
class Decoding:
    beam: int | None = None
    nbest: int = 1
    raw: bool = False
    condense: bool = False
    constraints: Constraints = field(default_factory=Constraints)
    bias: Table | None = None  # Added to each token's logit, by grade.

    def search_settings(self, trained: TrainedModel) -> SearchSettings:
        """Unless `raw`, the whole beam is kept for the checks to choose from, and its stragglers are not waited for."""
        if self.condense and not trained.condenses:
            raise SoftgradeError("this model was not trained to --condense: use --model t5")
        if self.raw and self.constraints.keep_quotes:
            raise SoftgradeError("--keep-quotes needs the checks, which --raw turns off")
        beam = max(trained.beam, self.nbest) if self.beam is None else self.beam
        if not 1 <= self.nbest <= max(beam, 1):
            raise SoftgradeError(f"--nbest must be from 1 to the --beam, which is {beam}, not {self.nbest}")
        kept = self.nbest if self.raw else beam
        normalization = trained.length_normalization
        return SearchSettings(beam=beam, nbest=kept, length_normalization=normalization, patient=self.raw)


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


def _not_prose(segments: Sequence[Segment], *, kept: bool) -> dict[int, tuple[Notice, ...]]:
    """What the document itself marks as code or maths needs no warning."""
    opening = "kept as written: it" if kept else "the source"
    texts = (reduce(lambda text, code: text.replace(code, " "), segment.code, segment.written) for segment in segments)
    kinds = enumerate(map(what_else, texts))
    return {n: (Notice(NOT_PROSE, f"{opening} looks like {kind}, and not English prose"),) for n, kind in kinds if kind}


def rewrite(
    trained: TrainedModel,
    segments: Sequence[Segment],
    grades: Grades,
    decoding: Decoding,
    *,
    separately: bool = False,
    on_progress: OnProgress | None = None,
) -> list[Rewrite]:
    """`separately` brings each segment to the grade on its own, and not as part of a passage."""
    settings, wanted, constraints = (
        decoding.search_settings(trained),
        known_grades(trained, grades),
        decoding.constraints,
    )
    texts = [segment.text for segment in segments]
    constraints.warn_of_absent_terms(texts)
    searcher = Searcher(
        trained, settings, constraints, texts, condense=decoding.condense, bias=decoding.bias, on_progress=on_progress
    )
    foreign = _not_prose(segments, kept=not decoding.raw)
    if decoding.raw:
        ranked = rewrite_raw(segments, wanted, searcher, constraints)
    else:
        segments = without_prose(segments, foreign)
        judge = Judge(calibration_of(trained), constraints, partial(second_opinions, trained), decoding.condense)
        leveler = Leveler(segments, searcher, judge, Difficulty(trained.word_counts), trained.grades)
        parts = [[n] for n, segment in enumerate(segments) if segment.is_prose] if separately else passages(segments)
        ranked = leveler.level(parts, wanted, every_sentence=decoding.nbest > 1)
    return [
        Rewrite(
            index=index,
            paragraph=segment.paragraph,
            grade=grade,
            rank=rank,
            source=segment.text,
            output=option.text,
            score=option.score,
            fkgl=option.counts.fkgl,
            warnings=option.faults + option.cautions + foreign.get(index, ()),
        )
        for index, segment in enumerate(segments)
        for grade in wanted
        for rank, option in enumerate((ranked.get((index, grade)) or [Option(segment.text)])[: decoding.nbest], 1)
    ]


def rewrite_pairs(
    trained: TrainedModel,
    pairs: Sequence[Pair],
    *,
    beam: int | None = None,
    bias: Table | None = None,
    on_progress: OnProgress | None = None,
) -> list[str]:
    """The raw output for each pair's source, at that pair's grade."""
    outputs: dict[int, str] = {}
    flagged = 0
    known_grades(trained, {pair.grade for pair in pairs})
    controls = [(pair.grade, pair.condense and trained.condenses) for pair in pairs]
    for grade, condense in sorted(set(controls)):
        segments = [Segment(pair.source, n) for n, pair in enumerate(pairs) if controls[n] == (grade, condense)]
        for record in rewrite(trained, segments, grade, Decoding(beam=beam, raw=True, condense=condense, bias=bias)):
            outputs[record.paragraph] = record.output
            flagged += any(notice.code not in (UNKNOWN_WORD.code, NOT_PROSE) for notice in record.warnings)
        if on_progress:
            on_progress(len(outputs), len(pairs))
    if flagged:
        warn(f"{flagged:,} of {len(pairs):,} outputs are blank, cut off, or the source itself because it is too long")
    return [outputs[place] for place in range(len(pairs))]
