"""The verifiers that every checked rewrite meets, one after another."""

from collections.abc import Callable, Sequence
from threading import Lock

from softgrade.progress import OnProgress, ignore_progress
from softgrade.verification.protocol import TextPair, Verdict, Verifier
from softgrade.verification.rules import Rules


def _learned(on_progress: OnProgress) -> Verifier:
    from softgrade.verification.learned import load_learned_verifier  # It imports JAX.

    return load_learned_verifier(on_progress)


# A new verifier is one line here. The quickest comes first.
VERIFIERS: list[Callable[[OnProgress], Verifier]] = [
    lambda on_progress: Rules(),
    _learned,
]
_LOADED: dict[Callable[[OnProgress], Verifier], Verifier] = {}
_LOADING = Lock()


class InTurn(Verifier):
    """Several verifiers as one. The highest risk counts, and what one is sure is wrong is not shown to the next."""

    def __init__(self, *verifiers: Verifier) -> None:
        self._verifiers = verifiers

    def verify(self, pairs: Sequence[TextPair]) -> list[Verdict]:
        verdicts = [Verdict()] * len(pairs)
        for verifier in self._verifiers:
            undecided = [place for place, verdict in enumerate(verdicts) if verdict.risk < 1]
            if not undecided:
                break
            for place, verdict in zip(undecided, verifier.verify([pairs[place] for place in undecided]), strict=True):
                higher, lower = sorted((verdict, verdicts[place]), key=lambda each: -each.risk)
                verdicts[place] = Verdict(higher.risk, higher.faults + lower.faults)
        return verdicts


def load_verifier(on_progress: OnProgress = ignore_progress) -> Verifier:
    """All of `VERIFIERS`, as one. Each is loaded once in a process.

    Args:
        on_progress: told of the first run's download.

    Raises:
        SoftgradeError: if a model that they need is not on this machine, and can't be downloaded.
    """
    with _LOADING:
        for load in VERIFIERS:
            if load not in _LOADED:
                _LOADED[load] = load(on_progress)
    return InTurn(*(_LOADED[load] for load in VERIFIERS))
