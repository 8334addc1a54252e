"""Sharing the models between a long job and a teacher who is waiting.

The long job does its work in small portions. Between them it gives way, and it can be stopped.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import Condition, Lock
from typing import TypeVar

from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.leveling.leveler import Leveler
from softgrade.notices import Notice
from softgrade.verification.protocol import TextPair, Verdict, Verifier

_REQUESTS_IN_A_PORTION = 48  # Enough for a full batch.
_PAIRS_IN_A_PORTION = 6  # About one of the verifier's chunks of tokens. An edit's check may share the CPU with these.

Item = TypeVar("Item")
BeforePortion = Callable[[], None]


class Turns:
    """Lends out one engine and one verifier.

    Example:
        turns.in_background(raise_if_cancelled).level(draft)

        with turns.at_once() as leveler:  # In another thread.
            leveler.judge_typed(draft, 0, "The cat slept.")
    """

    def __init__(self, engine: Engine, verifier: Verifier) -> None:
        self._engine = engine
        self._verifier = verifier
        self._engine_lock = Lock()  # An engine need not be safe in two threads. The verifiers hold no state.
        self._waiting_teachers = 0
        self._quiet = Condition()

    @contextmanager
    def at_once(self) -> Iterator[Leveler]:
        """A leveler for short work. The background job starts no portion until this is over."""
        with self._quiet:
            self._waiting_teachers += 1
        try:
            yield self._leveler(lambda: None)
        finally:
            with self._quiet:
                self._waiting_teachers -= 1
                self._quiet.notify_all()

    def in_background(self, check: BeforePortion) -> Leveler:
        """A leveler for long work. `check` is called before each portion, and may raise `Cancelled`."""

        def give_way() -> None:
            with self._quiet:
                self._quiet.wait_for(lambda: self._waiting_teachers == 0)
            check()

        return self._leveler(give_way)

    def _leveler(self, before_portion: BeforePortion) -> Leveler:
        engine = _EngineInPortions(self._engine, self._engine_lock, before_portion)
        return Leveler(engine, _VerifierInPortions(self._verifier, before_portion))


class _EngineInPortions(Engine):
    def __init__(self, engine: Engine, lock: Lock, before_portion: BeforePortion) -> None:
        self._engine, self._lock, self._before_portion = engine, lock, before_portion
        self.grades, self.beam = engine.grades, engine.beam
        self.condenses, self.reads_feedback = engine.condenses, engine.reads_feedback

    def generate(self, requests: Sequence[Request]) -> list[list[Candidate]]:
        answers = []
        for portion in _portions(requests, _REQUESTS_IN_A_PORTION):
            self._before_portion()
            with self._lock:
                answers += self._engine.generate(portion)
        return answers

    def obstacle(self, text: str) -> Notice | None:
        return self._engine.obstacle(text)


class _VerifierInPortions(Verifier):
    def __init__(self, verifier: Verifier, before_portion: BeforePortion) -> None:
        self._verifier, self._before_portion = verifier, before_portion

    def verify(self, pairs: Sequence[TextPair]) -> list[Verdict]:
        verdicts = []
        for portion in _portions(pairs, _PAIRS_IN_A_PORTION):
            self._before_portion()
            verdicts += self._verifier.verify(portion)
        return verdicts


def _portions(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
