"""Verdicts on any system's output, for `softgrade check`."""

from collections.abc import Sequence

from softgrade.errors import SoftgradeError
from softgrade.progress import OnProgress, Progress, ignore_progress
from softgrade.text.typed import as_typed
from softgrade.verification.loading import load_verifier
from softgrade.verification.protocol import Verdict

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
