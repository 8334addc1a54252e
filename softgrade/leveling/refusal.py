"""Where a rewrite is refused: for the verifier's verdict, or for breaking what the user or the document asks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from softgrade.engines.protocol import Candidate
from softgrade.leveling.options import Option
from softgrade.leveling.settings import Settings
from softgrade.leveling.sources import Source
from softgrade.notices import Notice
from softgrade.text.alignment import edits_between, with_edits
from softgrade.text.quotations import quotations
from softgrade.text.words import has_phrase, words
from softgrade.verification.protocol import Fault, Verdict, Verifier

UNFINISHED = "unfinished"

_DENIAL = re.compile(
    r"\b(?:not?|never|none|nor|neither|cannot|without|unless|except|hardly|scarcely|rarely|seldom|fail\w*|refus\w+)\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_SHORTEST_DETAIL = 3  # Words. Fewer can be a hedge or a denial, so the verifier is shown that they are gone.


def judge(found: Sequence[tuple[Source, Candidate]], verifier: Verifier, settings: Settings) -> list[Option]:
    """Each candidate as an option, with its verdict and, if it is not to be used, the reason.

    Args:
        found: candidates, each with its source.
        verifier: it is not asked about a candidate that is refused already.
        settings: the terms, and the most risk allowed.
    """
    sure_faults = [tuple(_sure_faults(source, candidate, settings)) for source, candidate in found]
    unverified = [pair for pair, faults in zip(found, sure_faults, strict=True) if not faults]
    pairs = [(_what_must_stay(source, candidate, settings), candidate.text) for source, candidate in unverified]
    verdicts = iter(verifier.verify(pairs) if pairs else [])
    options = []
    for (source, candidate), faults in zip(found, sure_faults, strict=True):
        if faults:
            verdict = Verdict(1.0, faults)
        else:
            verdict = _without_source_places(next(verdicts)) if settings.condense else next(verdicts)
        refusal = _refusal(source, candidate.text, verdict, settings)
        cautions = cautions_for(source, candidate.text, settings)
        options.append(Option(candidate.text, candidate.score, verdict, refusal, cautions))
    return options


def _refusal(source: Source, text: str, verdict: Verdict, settings: Settings) -> Notice | None:
    """Why the rewrite is not used, or None if it may be."""
    if verdict.risk <= settings.most_risk:
        return None
    terms_removed = _avoided_terms(source, source.text, settings) - _avoided_terms(source, text, settings)
    if terms_removed and verdict.intact:
        return None  # The user wants that term gone, so a doubtful rewrite is used, and flagged.
    if verdict.risk >= 1 and verdict.faults:
        return Notice(verdict.faults[0].code, verdict.faults[0].message)
    return Notice("unsure", "the rewrite may change the meaning")


def cautions_for(source: Source, text: str, settings: Settings) -> tuple[Notice, ...]:
    """What to tell the reader of a text that is used: terms to avoid that remain, and changed quotations."""
    cautions = [Notice("avoid", f"could not avoid {term}") for term in sorted(_avoided_terms(source, text, settings))]
    if _changes_a_quotation(source, text):
        cautions.append(Notice("quotation", "the quoted words were changed"))
    return tuple(cautions)


def _changes_a_quotation(source: Source, text: str) -> bool:
    """Quoted words are lost, or the marks now stand around other words."""
    if any(_times_in(text, quotation) == 0 for quotation in source.quoted):
        return True
    # A new draft asks this of every sentence as it stands, and those need no second reading.
    return text != source.text and sorted(quotations([text])[0]) != sorted(quotations([source.text])[0])


def evident_faults(source: str, candidate: Candidate, settings: Settings) -> Iterator[Fault]:
    """Those that need no verifier, so that `--raw` reports them too: no text, a text cut off, and a lost term."""
    if not candidate.text:
        yield Fault("empty", "the model wrote nothing")
    if not candidate.ended:
        yield Fault(UNFINISHED, "the rewrite breaks off at the length limit")
    still_there = settings.keep.found_in(candidate.text)
    for term, form in settings.keep.found_in(source).items():
        if term not in still_there:
            yield Fault("keep", f"the rewrite loses {term}", source=_place_of(form, source))


def _sure_faults(source: Source, candidate: Candidate, settings: Settings) -> Iterator[Fault]:
    text = candidate.text
    yield from evident_faults(source.text, candidate, settings)
    changed = [part for part in source.hidden if _times_in(text, part) != _times_in(source.text, part)]
    changed += [part for part in source.fixed if not _keeps_phrase(source.text, text, part)]
    for part in dict.fromkeys(changed):
        yield Fault("markup", f"the rewrite does not keep {part} as it is", source=_place_of(part, source.text))
    for term in sorted(_avoided_terms(source, text, settings) - _avoided_terms(source, source.text, settings)):
        yield Fault("avoid", f"the rewrite brings in {term}")


def _times_in(text: str, part: str) -> int:
    """How often the part stands in the text, but not inside a word, as "no" does in "enormous"."""
    opening = r"(?<![^\W_])" if part[:1].isalnum() else ""
    closing = r"(?![^\W_])" if part[-1:].isalnum() else ""
    return len(re.findall(opening + re.escape(part) + closing, text))


def _keeps_phrase(source: str, rewrite: str, phrase: str) -> bool:
    """As a whole word, unless it was only part of one in the source too."""
    if has_phrase(source, phrase):
        return has_phrase(rewrite, phrase)
    return phrase.lower() in rewrite.lower()


def _avoided_terms(source: Source, text: str, settings: Settings) -> set[str]:
    return set(settings.avoid.found_in(source.masked(text))) if settings.avoid else set()


def _place_of(phrase: str, text: str) -> tuple[int, int] | None:
    match = re.search(re.escape(phrase), text, re.IGNORECASE)
    return match.span() if match else None


def _what_must_stay(source: Source, candidate: Candidate, settings: Settings) -> str:
    """The source or, for a condensed rewrite, the source without what the rewrite simply leaves out."""
    if not settings.condense:
        return source.text
    omissions = []
    for edit in edits_between(source.text, candidate.text):
        left_out = source.text[edit.start : edit.end]
        is_a_detail = len(words(left_out)) >= _SHORTEST_DETAIL and not _DENIAL.search(left_out)
        if is_a_detail and not words(edit.new):
            omissions.append(edit)
    return with_edits(source.text, omissions)


def _without_source_places(verdict: Verdict) -> Verdict:
    """They are places in what `_what_must_stay` gave, and would mark the wrong words of the whole source."""
    return Verdict(verdict.risk, tuple(replace(fault, source=None) for fault in verdict.faults))
