"""Verdicts on any system's output, for `softgrade check` and `evaluate --meaning`."""

from collections.abc import Sequence

from softgrade.errors import SoftgradeError
from softgrade.progress import OnProgress, Progress, ignore_progress
from softgrade.text.typed import as_typed
from softgrade.verification.loading import load_verifier
from softgrade.verification.protocol import TextPair, Verdict

_AT_ONCE = 128  # Pairs between two reports of progress.


def check_pairs(
    sources: Sequence[str], rewrites: Sequence[str], on_progress: OnProgress = ignore_progress
) -> list[Verdict]:
    """A verdict for each source and its rewrite. Only one that is not intact lists faults.

    The faults' places are in the texts as `as_typed` gives them, which for most texts is as they are.
    """
    if len(sources) != len(rewrites):
        raise SoftgradeError(f"there are {len(sources):,} sources but {len(rewrites):,} rewrites")
    verifier = load_verifier(on_progress)
    pairs = [(as_typed(source), as_typed(rewrite)) for source, rewrite in zip(sources, rewrites, strict=True)]
    verdicts: list[Verdict] = []
    for start in range(0, len(pairs), _AT_ONCE):
        on_progress(Progress("checking", start, len(pairs)))
        verdicts += verifier.verify(pairs[start : start + _AT_ONCE])
    return [Verdict(verdict.risk) if verdict.intact else verdict for verdict in verdicts]


class IntactJudge:
    """Says which rewrites are intact, as `metrics.meaning` asks. It reads each pair once, however often it is asked."""

    def __init__(self, on_progress: OnProgress = ignore_progress) -> None:
        self._on_progress = on_progress
        self._known: dict[TextPair, bool] = {}

    def __call__(self, sources: Sequence[str], rewrites: Sequence[str]) -> list[bool]:
        pairs = list(zip(sources, rewrites, strict=True))
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._known]
        verdicts = check_pairs([source for source, _ in new], [rewrite for _, rewrite in new], self._on_progress)
        self._known.update(zip(new, (verdict.intact for verdict in verdicts), strict=True))
        return [self._known[pair] for pair in pairs]
