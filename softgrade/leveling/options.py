"""A candidate, judged: what is wrong with it, what is worth a warning, and its risk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from softgrade.leveling.checks import check
from softgrade.leveling.constraints import Constraints
from softgrade.leveling.records import Notice
from softgrade.leveling.risk import BEST_OPINION, risk, signals
from softgrade.leveling.sources import Source
from softgrade.models.calibration import Calibration
from softgrade.search.generation import Candidate
from softgrade.text.readability import Readability, pooled_readability
from softgrade.text.words import has_phrase

_MOST_RISK_TO_AVOID_A_TERM = 0.5
_EXPECTED_IF_CONDENSED = dict.fromkeys(("second_opinion", "share_changed", "unusual_edits", "unreplaced_words"), 0.0)
_GUESSING = Notice("unsure", "the model is too unsure of the rewrite")
_FORCED = Notice("unsure", "the model was guessing in order to avoid a term, so compare the rewrite with its source")
_REQUOTED = Notice("quotation", "the quoted words were changed")


@dataclass(frozen=True)
class Option:
    text: str
    score: float | None = None
    confidence: float = 1.0
    risk: float = 0.0
    faults: tuple[Notice, ...] = ()  # Any one of them refuses it.
    cautions: tuple[Notice, ...] = ()

    @cached_property
    def counts(self) -> Readability:
        return pooled_readability([self.text])


def search_faults(candidate: Candidate) -> list[Notice]:
    faults = [] if candidate.text else [Notice("empty", "the model wrote nothing")]
    return faults if candidate.ended else [*faults, Notice("unfinished", "the rewrite breaks off at the length limit")]


@dataclass(frozen=True)
class Judge:
    calibration: Calibration
    constraints: Constraints
    opinions: Callable[[Sequence[tuple[str, str]]], list[float]]
    condensed: bool = False

    def unchanged(self, source: Source) -> Option:
        return Option(source.text, cautions=tuple(self.constraints.not_avoided(source.masked(source.text))))

    def __call__(self, found: Sequence[tuple[Source, Candidate]]) -> list[Option]:
        """A second opinion is slow, so it is sought only for those that would pass with the best one."""
        checked = [self._checked(source, candidate) for source, candidate in found]
        options = [weighed(BEST_OPINION) for weighed in checked]
        hopeful = [n for n, option in enumerate(options) if not option.faults and not self.condensed]
        opinions = self.opinions([(found[n][0].text, found[n][1].text) for n in hopeful])
        for n, opinion in zip(hopeful, opinions, strict=True):
            options[n] = checked[n](opinion)
        return options

    def _checked(self, source: Source, candidate: Candidate) -> Callable[[float], Option]:
        """The option, given a second opinion."""
        text, constraints = candidate.text, self.constraints
        faults = search_faults(candidate) or [
            *check(source.text, text, condensed=self.condensed),
            *constraints.lost(source.text, text),
            *_lost_literals(source, text),
        ]
        before, after = (constraints.avoid.found_in(source.masked(each)).keys() for each in (source.text, text))
        if after - before:
            faults.append(Notice("avoid", f"the rewrite brings in {', '.join(sorted(after - before))}"))
        cautions = constraints.not_avoided(source.masked(text))
        if any(words not in text for words in source.quoted):
            cautions.append(_REQUOTED)
        option = Option(text, candidate.score, candidate.confidence, faults=tuple(faults), cautions=tuple(cautions))
        return partial(self._weighed, option, signals(source.text, candidate), after < before)

    def _weighed(self, option: Option, found: dict[str, float], avoids_a_term: bool, opinion: float) -> Option:
        given = _EXPECTED_IF_CONDENSED if self.condensed else {"second_opinion": opinion}
        option = replace(option, risk=risk(found | given, self.calibration))
        if option.risk <= self.calibration.most_risk:
            return option
        if avoids_a_term and option.risk <= _MOST_RISK_TO_AVOID_A_TERM:
            return replace(option, cautions=(*option.cautions, _FORCED))
        return replace(option, faults=(*option.faults, _GUESSING))


def _lost_literals(source: Source, text: str) -> list[Notice]:
    lost = [part for part in source.hidden if text.count(part) != source.text.count(part)]
    lost += [
        part
        for part in source.fixed
        if has_phrase(source.text, part) > has_phrase(text, part) or part.lower() not in text.lower()
    ]
    return [Notice("markup", f"the rewrite does not keep {', '.join(dict.fromkeys(lost))} as it is")] if lost else []
