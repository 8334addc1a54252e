"""An engine and a verifier that keep their answers on disk, so that another limit on risk costs little to try."""

import shelve
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.notices import Notice
from softgrade.verification.protocol import TextPair, Verdict, Verifier

Question = TypeVar("Question")
Answer = TypeVar("Answer")


def _remembered(
    path: Path, questions: Sequence[Question], keys: Sequence[str], ask: Callable[[Sequence[Question]], list[Answer]]
) -> list[Answer]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with shelve.open(str(path)) as known:
        new = {key: question for key, question in zip(keys, questions, strict=True) if key not in known}
        if new:
            known.update(zip(new, ask(list(new.values())), strict=True))
        return [known[key] for key in keys]


def _what_matters(request: Request) -> Request:
    """The bundled models read no context, and a greedy search has nothing to be patient for."""
    return replace(request, before="", after="", patient=request.patient and request.beam > 1)


class RememberingEngine(Engine):
    def __init__(self, engine: Engine, path: Path) -> None:
        self._engine, self._path = engine, path
        self.grades, self.beam, self.reads_feedback = engine.grades, engine.beam, engine.reads_feedback

    def generate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        keys = [repr(_what_matters(request)) for request in requests]
        return _remembered(self._path, requests, keys, self._engine.generate)

    def obstacle(self, text: str) -> Notice | None:
        return self._engine.obstacle(text)


class RememberingVerifier(Verifier):
    def __init__(self, verifier: Verifier, path: Path) -> None:
        self._verifier, self._path = verifier, path

    def verify(self, pairs: Sequence[TextPair]) -> list[Verdict]:
        return _remembered(self._path, pairs, [repr(pair) for pair in pairs], self._verifier.verify)
