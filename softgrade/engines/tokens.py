"""A request as tokens: what the engines that run a model on this machine have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from softgrade.engines.protocol import Candidate, Request
from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_BEAM
from softgrade.notices import Notice
from softgrade.text.words import words

Ids = tuple[int, ...]


class Tokenizer(Protocol):
    """The part of `models.protocol.Model` that deals with text. The methods are documented there."""

    @property
    def unknown_id(self) -> int: ...

    @property
    def max_length(self) -> int: ...

    def tokenize(self, text: str, source: str = "") -> list[int]: ...

    def detokenize(self, ids: Sequence[int], source: str = "") -> str: ...

    def source_ids(self, tokens: Sequence[int], grade: int, condense: bool = False) -> list[int]: ...

    def output_limit(self, tokens: int) -> int: ...


@dataclass(frozen=True, kw_only=True)
class Job:
    """One search.

    Attributes:
        request: what was asked for.
        source: the encoder's whole input.
        beam: the search's width.
        limit: the most tokens to write, counting the end token.
        prefix: the tokens to begin with.
        banned: the sequences that may not be written.
    """

    request: Request
    source: Ids
    beam: int
    limit: int
    prefix: Ids
    banned: frozenset[Ids]


def make_jobs(tokenizer: Tokenizer, requests: Sequence[Request], *, condenses: bool) -> dict[int, Job]:
    """The job for each request, by its position. A text that is too long for the model gets none."""
    jobs = {}
    for position, request in enumerate(requests):
        beam = max(request.beam, request.count)
        if request.beam < 1 or request.count < 1 or beam > LARGEST_BEAM:
            raise SoftgradeError(f"--beam and --nbest must be from 1 to {LARGEST_BEAM}")
        tokens = tokenizer.tokenize(request.text)
        if len(tokens) > tokenizer.max_length:
            continue
        limit = tokenizer.output_limit(len(tokens))
        prefix = tuple(tokenizer.tokenize(request.prefix, request.text)) if request.prefix.strip() else ()
        jobs[position] = Job(
            request=request,
            source=tuple(tokenizer.source_ids(tokens, request.grade, request.condense and condenses)),
            beam=beam,
            limit=limit,
            prefix=prefix if len(prefix) < limit and tokenizer.unknown_id not in prefix else (),
            banned=_banned_phrases(tokenizer, request),
        )
    return jobs


def _banned_phrases(tokenizer: Tokenizer, request: Request) -> frozenset[Ids]:
    """A ban on "art" would also bar "art" + "ist". So one that begins another word nearby is left to the checks."""
    if not request.avoid:
        return frozenset()
    avoided = {spelling.lower() for spelling in request.avoid}
    openings: set[Ids] = set()
    for word in set(words(f"{request.before} {request.text} {request.after}")):
        if word.lower().removesuffix("'s").removesuffix("’s") not in avoided:
            ids = tuple(tokenizer.tokenize(word, request.text))
            openings.update(ids[:length] for length in range(1, len(ids) + 1))
    phrases = {tuple(tokenizer.tokenize(spelling, request.text)) for spelling in request.avoid if spelling.strip()}
    return frozenset(ids for ids in phrases - openings if ids and tokenizer.unknown_id not in ids)


def continues_a_word(tokenizer: Tokenizer, last: int, following: int) -> bool:
    """Whether the token `following` joins on to the word that `last` ends, as "ist" does to "art"."""
    word = tokenizer.detokenize([last])
    return tokenizer.detokenize([last, following]).removeprefix(word)[:1].isalnum()


def spell(tokenizer: Tokenizer, job: Job, ids: Sequence[int]) -> str:
    """An output's text, on one line."""
    # A placeholder may stand for a word that only the prefix has.
    return " ".join(tokenizer.detokenize(ids, f"{job.request.text} {job.request.prefix}").split())


def in_order(found: dict[int, list[Candidate]], requests: Sequence[Request]) -> list[list[Candidate]]:
    """What `Engine.generate` returns, from the candidates of those requests that had a job."""
    return [found.get(position, []) for position in range(len(requests))]


def obstacle(tokenizer: Tokenizer, text: str) -> Notice | None:
    """What `Engine.obstacle` returns."""
    tokens = tokenizer.tokenize(text)
    if len(tokens) > tokenizer.max_length:
        message = f"kept as written: it has {len(tokens):,} tokens, and the model takes {tokenizer.max_length}"
        return Notice("too_long", message)
    if tokenizer.unknown_id in tokens:
        return Notice("unknown_word", "the source has a word that this model cannot read or write")
    return None
