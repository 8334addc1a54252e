"""The open corpora as graded pairs, split by document."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from data_prep.benchmarks import benchmark_sources
from data_prep.filters import Filters
from data_prep.near_copies import bare_words
from data_prep.onestopenglish import onestopenglish
from data_prep.records import RawPair
from data_prep.wikipedia import kauchak, med_wiki, wiki_auto, wikisplit
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import SPLITS, split_pairs
from softgrade.text.readability import measured_grade


class Prepared(NamedTuple):
    splits: dict[str, list[Pair]]
    outcomes: dict[str, Counter[str]]  # For "read", each reason to drop a pair, and "kept": the pairs by corpus.

    @property
    def dropped(self) -> dict[str, int]:
        """How many pairs were dropped for each reason. With those that were kept, they add up to those read."""
        totals = {outcome: counts.total() for outcome, counts in self.outcomes.items()}
        return {outcome: total for outcome, total in totals.items() if total and outcome not in ("read", "kept")}


def corpus_of(pair: Pair) -> str:
    return (pair.document or "").partition("/")[0]


def _open_pairs() -> Iterator[RawPair]:
    # Those that name their documents come first, so that theirs is the copy kept of a repeated pair.
    for read in (onestopenglish, wiki_auto, kauchak, wikisplit, med_wiki):
        yield from read()


def prepare_open_corpora() -> Prepared:
    return prepare(_open_pairs(), benchmark_sources())


def prepare(raw_pairs: Iterable[RawPair], protected: Sequence[str]) -> Prepared:
    """Filters, grades and splits the pairs, and counts all that it drops. No pair near a `protected` text is kept."""
    filters = Filters(protected)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    splits: dict[str, list[Pair]] = {split: [] for split in SPLITS}
    unsplit: list[Pair] = []
    for raw in raw_pairs:
        outcomes["read"][raw.corpus] += 1
        if reason := filters.reason_to_drop(raw):
            outcomes[reason][raw.corpus] += 1
            continue
        # Where a corpus names no documents, each distinct source stands for one. The name decides its split, so
        # it is a hash: with a running number, one pair more or less would deal all the later ones anew.
        name = raw.document or hashlib.sha256(_key(raw.source).encode()).hexdigest()[:12]
        pair = Pair(
            raw.source, raw.target, measured_grade(raw.target), measured_grade(raw.source), f"{raw.corpus}/{name}"
        )
        (splits[raw.split] if raw.split else unsplit).append(pair)
    for split, pairs in zip(SPLITS, split_pairs(unsplit), strict=True):
        splits[split] += pairs

    # The corpora overlap, so one source can land in two splits. The later split keeps it.
    held_out: set[str] = set()
    for split in reversed(SPLITS):
        outcomes["held out elsewhere"].update(
            corpus_of(pair) for pair in splits[split] if _key(pair.source) in held_out
        )
        splits[split] = [pair for pair in splits[split] if _key(pair.source) not in held_out]
        held_out.update(_key(pair.source) for pair in splits[split])
    outcomes["kept"].update(corpus_of(pair) for pairs in splits.values() for pair in pairs)
    return Prepared(splits, dict(outcomes))


def _key(text: str) -> str:
    return " ".join(bare_words(text))
