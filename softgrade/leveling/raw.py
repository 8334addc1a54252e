"""The paper's decoding: each segment's beam search, with no checks or choice."""

from collections.abc import Sequence

from softgrade.corpus.pairs import Pair
from softgrade.engines.protocol import Candidate, Engine
from softgrade.errors import warn
from softgrade.leveling.draft import Draft
from softgrade.leveling.flags import kept_as_written
from softgrade.leveling.options import Option
from softgrade.leveling.refusal import UNFINISHED, cautions_for, evident_faults
from softgrade.leveling.requests import known_grades, request_for
from softgrade.leveling.settings import Settings
from softgrade.leveling.sources import Source
from softgrade.notices import Notice
from softgrade.progress import OnProgress, Progress, ignore_progress
from softgrade.text.typed import as_typed
from softgrade.text.words import words

_AT_ONCE = 256  # Requests between two reports of progress.
_UNUSABLE = {
    "empty": "blank",
    UNFINISHED: "cut off at the length limit",
    "too_long": "their source, which is too long for the model",
}


def rewrite_raw(draft: Draft, engine: Engine, on_progress: OnProgress = ignore_progress) -> None:
    """Fills the draft with the engine's best outputs, as they are.

    Args:
        draft: its settings have `raw`.
        engine: the writer.
        on_progress: told how many searches are done.
    """
    indexes = [index for passage in draft.passages for index in passage]
    places = [(index, grade) for index in indexes for grade in draft.grades]
    asked = [(draft.sources[index].text, grade) for index, grade in places]
    for (index, grade), options in zip(places, _ranked(asked, engine, draft.settings, on_progress), strict=True):
        draft.settle_ranked(index, grade, options)
    for index in indexes:
        draft.finish(index)


def rewrite_pairs(
    engine: Engine,
    pairs: Sequence[Pair],
    name: str,
    *,
    beam: int | None = None,
    on_progress: OnProgress = ignore_progress,
) -> list[str]:
    """The raw output for each pair's source, at that pair's grade, for scoring. Warnings call the system `name`."""
    known_grades(engine, {pair.grade for pair in pairs})
    chosen: dict[int, Option] = {}
    for condense in (False, True):
        places = [place for place, pair in enumerate(pairs) if (pair.condense and engine.condenses) == condense]
        asked = [(" ".join(as_typed(pairs[place].source).split()), pairs[place].grade) for place in places]
        ranked = _ranked(asked, engine, Settings(raw=True, beam=beam, condense=condense), on_progress)
        chosen |= {place: options[0] for place, options in zip(places, ranked, strict=True)}
    for code, what in _UNUSABLE.items():
        if count := sum(option.has_caution(code) for option in chosen.values()):
            warn(f"{name}: {count:,} of {len(pairs):,} outputs are {what}; they are scored as they stand")
    return [chosen[place].text for place in range(len(pairs))]


def _ranked(
    asked: Sequence[tuple[str, int]], engine: Engine, settings: Settings, on_progress: OnProgress
) -> list[list[Option]]:
    """At least one option for each text and grade. A text that can't be searched stands for itself."""
    obstacles = {text: engine.obstacle(text) for text, _ in asked}
    too_long = {text for text, obstacle in obstacles.items() if obstacle and obstacle.code == "too_long"}
    searches = [(text, grade) for text, grade in dict.fromkeys(asked) if words(text) and text not in too_long]
    searches.sort(key=lambda search: -len(search[0]))  # Texts of one length pad each other least.
    found: dict[tuple[str, int], list[Candidate]] = {}
    for start in range(0, len(searches), _AT_ONCE):
        on_progress(Progress("rewriting", start, len(searches)))
        batch = searches[start : start + _AT_ONCE]
        answers = engine.generate([request_for(text, grade, engine, settings) for text, grade in batch])
        found.update(zip(batch, answers, strict=True))

    def options(text: str, grade: int) -> list[Option]:
        obstacle = obstacles[text]
        if (text, grade) not in found:
            return [Option(text, cautions=(kept_as_written(obstacle),) if obstacle else ())]
        return [_option(text, candidate, obstacle, settings) for candidate in found[text, grade] or [Candidate("")]]

    return [options(text, grade) for text, grade in asked]


def _option(source: str, candidate: Candidate, obstacle: Notice | None, settings: Settings) -> Option:
    text = " ".join(candidate.text.split())
    faults = [Notice(fault.code, fault.message) for fault in evident_faults(source, candidate, settings)]
    cautions = (*faults, *filter(None, [obstacle]), *cautions_for(Source(source), text, settings))
    return Option(text, candidate.score, cautions=cautions)
