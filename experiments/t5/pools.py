"""The three pools of pairs that `t5-large` learns from, and the fixed order in which its stages take them."""

import hashlib
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from experiments.t5.mixes import mix, varied
from experiments.verifier.human_text import human_sentences, read_rows
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import load_splits
from softgrade.corpus.starter import Ladder
from softgrade.text.readability import measured_grade

POOLS = ("safe", "general", "closing")
_SAFE_LADDERS = Path(__file__).with_name("safe")
_CLOSING_LADDERS = Path(__file__).with_name("closing")
_LABELLED = Path(__file__).parents[1] / "verifier" / "data"
_HIGHEST_GRADE = 9
_LOW_GRADES = range(2, 6)
_LOW_GRADE_WEIGHT = 2  # How much sooner their safe pairs come. Most faults are made at these grades.
_STRICT = "strict"  # Begins the documents of the ladders that were written to the strictest rules, and read again.
_STRICT_WEIGHT = 8
# Of a safe or closing pool's size, taken over from the general pool so that the model keeps these two skills.
_CONDENSED_SHARE, _UNCHANGED_SHARE = 0.03, 0.015


def general_pool(open_pairs: Path) -> list[Pair]:
    """The mix that the `t5` adapter learnt from: bold paraphrases, at grades 2 to 9."""
    return mix("ladders", load_splits(open_pairs).train, random.Random(0))


def safe_pool(open_pairs: Path, general: Sequence[Pair]) -> list[Pair]:
    """Pairs that reach their grade by splitting and sure swaps, and the model's own rewrites, corrected."""
    sentences = human_sentences(open_pairs)
    return _rounded_out([*_ladder_pairs(_SAFE_LADDERS, sentences), *_labelled_pairs(sentences)], general)


def closing_pool(open_pairs: Path, general: Sequence[Pair]) -> list[Pair]:
    """Safe pairs of other sources, which end the training. They measure a little below their grade."""
    return _rounded_out(list(_ladder_pairs(_CLOSING_LADDERS, human_sentences(open_pairs))), general)


def _rounded_out(pairs: Sequence[Pair], general: Sequence[Pair]) -> list[Pair]:
    """With varied punctuation, and with a few pairs that condense or that change nothing."""
    # Each pair has its own seed, so that it stays as it is when others are added.
    varying = [varied(pair, random.Random(pair.source + pair.target)) for pair in pairs]
    # The general pool is taken from the front, so its last pairs have not been seen.
    last_first = [pair for _, pair in reversed(in_order("general", general))]
    condensed = [pair for pair in last_first if pair.condense][: round(_CONDENSED_SHARE * len(pairs))]
    unchanged = [pair for pair in last_first if pair.source == pair.target][: round(_UNCHANGED_SHARE * len(pairs))]
    return varying + condensed + unchanged


def in_order(pool: str, pairs: Sequence[Pair]) -> list[tuple[float, Pair]]:
    """Each distinct pair with its place, which depends on nothing but that pair.

    So one number says how far training has got, even after the pool has grown.
    """
    by_content = {(pair.source, pair.target, pair.grade, pair.condense): pair for pair in pairs}
    return sorted(((_place(pool, pair), pair) for pair in by_content.values()), key=lambda placed: placed[0])


def _place(pool: str, pair: Pair) -> float:
    """A weighted shuffle (Efraimidis and Spirakis 2006), with a hash for its random number."""
    digest = hashlib.sha256(f"{pool}\n{pair.source}\n{pair.target}\n{pair.grade}".encode()).digest()
    uniform = (int.from_bytes(digest[:6]) + 1) / 2**48
    return -math.log(uniform) / (_weight_when_safe(pair) if pool == "safe" else 1)


def _weight_when_safe(pair: Pair) -> float:
    """How much sooner a pair comes, so that a short run sees the best ones, and some of each skill."""
    comes_first = (pair.document or "").startswith(_STRICT) or pair.condense or pair.source == pair.target
    return (_STRICT_WEIGHT if comes_first else 1) * (_LOW_GRADE_WEIGHT if pair.grade in _LOW_GRADES else 1)


def _ladder_pairs(folder: Path, sentences: Mapping[str, str]) -> Iterator[Pair]:
    for path in _for_training(folder, "*.jsonl"):
        for row in read_rows(path, sentences):
            rewrites = {int(grade): text for grade, text in row["rewrites"].items()}
            yield from Ladder(row["document"], row["original"], rewrites).pairs()


def _labelled_pairs(sentences: Mapping[str, str]) -> Iterator[Pair]:
    """The verifier's sound and corrected rewrites."""
    found = []
    for path in _for_training(_LABELLED, "edits-*.jsonl"):
        for row in read_rows(path, sentences):
            sound = [rewrite["text"] for rewrite in row["rewrites"] if rewrite["level"] == 0]
            found += [(row, text) for text in sound[:1]]  # The others differ from the first by a word or two.
    for path in _for_training(_LABELLED, "judged-*.jsonl"):
        found += [(row, row["corrected"]) for row in read_rows(path, sentences) if row.get("corrected")]
    for row, text in found:
        # A rewrite that fell far short of its grade would teach the model to fall short too.
        grade = max(row["grade"], measured_grade(text) - 1)
        if grade <= _HIGHEST_GRADE and text != row["source"]:
            yield Pair(row["source"], text, grade)


def _for_training(folder: Path, pattern: str) -> list[Path]:
    return [path for path in sorted(folder.glob(pattern)) if "valid" not in path.name]
