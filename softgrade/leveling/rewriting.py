"""Segments in, a record for each segment, grade and rank out."""

import unicodedata
from collections.abc import Callable, Sequence

from softgrade.documents.segments import Segment
from softgrade.leveling.choice import Option, as_found, choose
from softgrade.leveling.records import Notice, Rewrite
from softgrade.models.protocol import Model, Params
from softgrade.search.generation import Candidate, Request, SearchSettings, generate
from softgrade.text.readability import fkgl

OnProgress = Callable[[int, int], None]  # Searches done, and their number.


def rewrite_segments(
    model: Model,
    params: Params,
    segments: Sequence[Segment],
    grades: Sequence[int],
    settings: SearchSettings,
    *,
    nbest: int,
    raw: bool,
    condense: bool = False,
    on_progress: OnProgress | None = None,
) -> list[Rewrite]:
    """A sentence that occurs twice is searched once."""
    options: dict[tuple[str, int], list[Option]] = {}
    requests: dict[tuple[str, int], Request] = {}
    easy = set()
    for text in dict.fromkeys(segment.text for segment in segments if segment.is_prose):
        level, tokens = fkgl(text), model.tokenize(_composed(text))
        if level is None:
            continue
        obstacle = _obstacle(model, tokens, raw=raw)
        for grade in grades:
            if not raw and level <= grade:
                easy.add((text, grade))
            if obstacle and (text, grade) not in easy:
                options[text, grade] = [Option(text, None, (obstacle,))]
            elif not obstacle and (nbest > 1 or (text, grade) not in easy):
                requests[text, grade] = Request(_composed(text), tokens, grade, condense)

    def ranked(key: tuple[str, int], candidates: list[Candidate]) -> list[Option]:
        if not raw:
            return choose(_composed(key[0]), candidates, already_easy=key in easy, condensed=condense)
        lost = (_UNKNOWN_IN_RAW,) if model.unknown_id in requests[key].tokens else ()
        return [option._replace(notices=option.notices + lost) for option in map(as_found, candidates)]

    keys = list(requests)
    for done, (position, candidates) in enumerate(generate(model, params, list(requests.values()), settings), 1):
        options[keys[position]] = ranked(keys[position], candidates)[:nbest]
        if on_progress:
            on_progress(done, len(keys))

    return [
        Rewrite(
            index=index,
            paragraph=segment.paragraph,
            grade=grade,
            rank=rank,
            source=segment.text,
            output=option.text,
            score=option.score,
            fkgl=fkgl(option.text),
            warnings=option.notices,
        )
        for index, segment in enumerate(segments)
        for grade in grades
        for rank, option in enumerate(
            (segment.is_prose and options.get((segment.text, grade))) or [Option(segment.text)], 1
        )
    ]


_UNKNOWN_IN_RAW = Notice("unknown_word", "the source has a word that this model cannot read or write")


def _composed(text: str) -> str:
    """Some systems save "ë" as two characters. Training text has it as one."""
    return unicodedata.normalize("NFC", text)


def _obstacle(model: Model, tokens: Sequence[int], *, raw: bool) -> Notice | None:
    if len(tokens) > model.max_length:
        return Notice(
            "too_long", f"kept as written: it has {len(tokens):,} tokens, and the model takes {model.max_length}"
        )
    if not raw and model.unknown_id in tokens:
        return Notice(_UNKNOWN_IN_RAW.code, f"kept as written: {_UNKNOWN_IN_RAW.message}")
    return None
