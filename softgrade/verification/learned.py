"""The learned verifier: a network reads a source beside its rewrite, and says how likely a fault is, and where.

`bundled/verifier/README.md` describes the shipped one: its data, its figures and what it misses.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from softgrade.models.deberta.adapter import Adapter, load_adapter
from softgrade.models.deberta.pretrained import Pretrained
from softgrade.models.deberta.scorer import Logits, Scorer
from softgrade.models.deberta.tokens import NEITHER, REWRITE, SOURCE, EncodedPair
from softgrade.models.hub import HubModel
from softgrade.progress import OnProgress, Progress, ignore_progress
from softgrade.text.words import words
from softgrade.verification.doubts import MEANING, DoubtedText, doubtful_places
from softgrade.verification.protocol import Fault, TextPair, Verdict, Verifier

BUNDLED = Path(__file__).parents[1] / "bundled" / "verifier"
TOO_LONG = "too_long"
LEAST_RISK_WITH_PLACES = 0.1  # A rewrite that is safer than this has no place worth a look.


def load_learned_verifier(on_progress: OnProgress = ignore_progress, folder: Path = BUNDLED) -> "LearnedVerifier":
    """The learned verifier, ready to use. The first time, this downloads its base model, which is 0.7 GB.

        verifier = load_learned_verifier()
        [verdict] = verifier.verify([("The carriages had left.", "The cars had left.")])

    Args:
        on_progress: hears of the download and of the loading.
        folder: an adapter's folder, if not the bundled one.

    Raises:
        SoftgradeError: if the base model is not on this computer, and can't be downloaded.
    """
    adapter = load_adapter(folder)
    base = Pretrained(HubModel(adapter.base, adapter.revision), on_progress)
    on_progress(Progress("loading the verifier"))
    return LearnedVerifier(base, adapter)


class LearnedVerifier(Verifier):
    """Judges rewrites with an adapter on its base. `load_learned_verifier` makes one."""

    def __init__(self, base: Pretrained, adapter: Adapter) -> None:
        self._tokenizer = base.tokenizer
        self._scorer = Scorer(base, adapter.weights)
        self._max_tokens = base.config.max_tokens
        self._entailment = base.labels.index("entailment")
        self._calibration = adapter.calibration

    def verify(self, pairs: Sequence[TextPair]) -> list[Verdict]:
        """A verdict for each pair of source and rewrite.

        The risk is the chance of a fault that a teacher would have to correct. Above `LEAST_RISK_WITH_PLACES`, the
        verdict has at least one fault, of code "meaning". A pair that is too long to read whole is not judged: it
        gets a risk of 1, and a fault of code "too_long".
        """
        verdicts: dict[TextPair, Verdict] = {}
        unread = []
        for pair in dict.fromkeys(pairs):
            if verdict := self._verdict_without_reading(*pair):
                verdicts[pair] = verdict
            else:
                unread.append(pair)
        encoded = [self._tokenizer.encode(*pair) for pair in unread]
        for pair, tokens, logits in zip(unread, encoded, self._scorer.score(encoded), strict=True):
            verdicts[pair] = self._verdict(pair, tokens, logits)
        return [verdicts[pair] for pair in pairs]

    def signals(self, pairs: Sequence[TextPair]) -> list[dict[str, float]]:
        """For each pair, the numbers that the calibration weighs, by name. `calibrated_risk` makes a risk of them."""
        encoded = [self._tokenizer.encode(*pair) for pair in pairs]
        return [self._signals(*scored) for scored in zip(encoded, self._scorer.score(encoded), strict=True)]

    def _verdict_without_reading(self, source: str, rewrite: str) -> Verdict | None:
        if source.split() == rewrite.split():
            return Verdict()
        if self._tokenizer.count(source, rewrite) > self._max_tokens:
            return Verdict(1.0, (Fault(TOO_LONG, "is too long to check: check it a sentence or two at a time"),))
        if not words(rewrite):
            return Verdict(1.0, (Fault(MEANING, "the rewrite has no words", source=(0, len(source))),))
        if not words(source):
            return Verdict(1.0, (Fault(MEANING, "the source has no words", output=(0, len(rewrite))),))
        return None

    def _verdict(self, pair: TextPair, tokens: EncodedPair, logits: Logits) -> Verdict:
        risk = calibrated_risk(self._signals(tokens, logits), self._calibration)
        if risk <= LEAST_RISK_WITH_PLACES:
            return Verdict(risk)
        doubts = _sigmoid(logits.tokens)
        source, rewrite = (
            DoubtedText(text, tokens.spans[tokens.sides == side], doubts[tokens.sides == side])
            for text, side in zip(pair, (SOURCE, REWRITE), strict=True)
        )
        return Verdict(risk, doubtful_places(source, rewrite))

    def _signals(self, tokens: EncodedPair, logits: Logits) -> dict[str, float]:
        other_classes = np.delete(logits.classes, self._entailment)
        return {
            "constant": 1.0,
            "pair": float(np.logaddexp.reduce(other_classes) - logits.classes[self._entailment]),
            "tokens": float(np.logaddexp.reduce(logits.tokens[tokens.sides != NEITHER])),
        }


def calibrated_risk(signals: Mapping[str, float], calibration: Mapping[str, float]) -> float:
    """The chance of a fault, by logistic regression on the signals.

    >>> calibrated_risk({"constant": 1.0, "pair": 2.0}, {"constant": -1.0, "pair": 0.5})
    0.5
    """
    return float(_sigmoid(np.array(sum(weight * signals[name] for name, weight in calibration.items()))))


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))
