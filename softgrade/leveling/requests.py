"""What the engine is asked for, and what must be true of it first."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from softgrade.engines.protocol import Engine, Request, Skills
from softgrade.errors import SoftgradeError
from softgrade.leveling.settings import Settings
from softgrade.text.grades import format_grades, parse_grade, parse_grades
from softgrade.text.terms import Terms
from softgrade.text.words import words

Grades = int | str | Iterable[int]


def known_grades(skills: Skills, grades: Grades) -> list[int]:
    """The grades as numbers, in the order given. One that the writer can't write for is refused.

    Args:
        skills: the writer's.
        grades: such as 4, [3, 5] or "2-8".
    """
    if isinstance(grades, str) or not isinstance(grades, Iterable):
        wanted = parse_grades(str(grades))
    else:
        wanted = list(dict.fromkeys(map(parse_grade, grades)))
    if unknown := set(wanted) - set(skills.grades):
        raise SoftgradeError(
            f"the model was not trained for grade {format_grades(unknown)}: it knows {format_grades(skills.grades)}"
        )
    return wanted


def usual_grades(level: float | None, known: Sequence[int]) -> list[int]:
    """Three grades, two apart, below a text's own `level`, in rising order. They are closer where there is no room.

    >>> [usual_grades(level, range(2, 10)) for level in (9.2, 14.0, 6.0, 3.9, 1.5)]
    [[3, 5, 7], [5, 7, 9], [2, 3, 4], [2, 3], []]
    """
    own = round(level or 0)
    below = [grade for grade in known if grade < own]
    highest = max((grade for grade in below if grade <= own - 2), default=0)
    spread = [highest - 4, highest - 2, highest]
    if set(spread) <= set(below):
        return spread
    well_below = [grade for grade in below if grade <= highest]
    return well_below[-3:] if len(well_below) >= 3 else below[-3:]


def check_engine_suits(skills: Skills, settings: Settings) -> None:
    """Refuses settings that the engine would silently ignore."""
    if settings.condense and not skills.condenses:
        raise SoftgradeError("this model was not trained to --condense: use --model t5-large or t5")


def request_for(text: str, grade: int, engine: Engine, settings: Settings, fixed: Sequence[str] = ()) -> Request:
    """The request to rewrite one text under these settings. `fixed` are phrases that its markup needs."""
    beam = settings.width(engine.beam)
    return Request(
        text=text,
        grade=grade,
        count=settings.nbest if settings.raw else beam,
        beam=beam,
        patient=settings.raw,
        keep=_as_written([*settings.keep.found_in(text).values(), *fixed], text),
        avoid=_spellings(settings.avoid),
        condense=settings.condense,
    )


def _as_written(phrases: Sequence[str], text: str) -> tuple[str, ...]:
    """Those of the phrases that the text has, with its own capitals and hyphens."""
    patterns = [r"\W+".join(map(re.escape, words(phrase))) for phrase in phrases if words(phrase)]
    matches = (re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", text, re.IGNORECASE) for pattern in patterns)
    return tuple(dict.fromkeys(match[0] for match in matches if match))


@lru_cache(maxsize=4)
def _spellings(terms: Terms) -> tuple[str, ...]:
    return tuple(terms.spellings())
