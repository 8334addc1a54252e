"""The mixes of pairs that the T5 adapter can be trained on."""

import random
from collections.abc import Sequence
from pathlib import Path

from data_prep.prepare import corpus_of
from experiments.familiarity import keeps_its_facts
from experiments.variation import curl_quotes, cut_from_quotation, make_unspellable, straighten_quotes
from softgrade.corpus.pairs import Pair
from softgrade.corpus.starter import Ladder, ladders, read_ladders

MIXES = ("starter", "ladders", "open")  # Each adds to the one before.
_HIGHEST_GRADE = 9  # The ladders have no higher.


def more_ladders() -> list[Ladder]:
    """Model-written, for kinds of sentence that the starter corpus has few of."""
    return [ladder for path in sorted(Path(__file__).with_name("ladders").iterdir()) for ladder in read_ladders(path)]


def _from_rungs(found: Sequence[Ladder], rng: random.Random) -> list[Pair]:
    """Users' text is often easier than the originals, and may be easy enough already."""
    pairs = [rng.choice(ladder.rung_pairs()) for ladder in found]
    for ladder in rng.sample(found, len(found) // 4):
        grade, text = rng.choice(list(ladder.rewrites.items()))
        pairs.append(Pair(text, text, min(grade + rng.randint(1, 4), _HIGHEST_GRADE), grade))
    return pairs


def _condensed(open_pairs: Sequence[Pair]) -> list[Pair]:
    shorter = [pair for pair in open_pairs if 0.5 <= len(pair.target.split()) / len(pair.source.split()) <= 0.9]
    return [pair._replace(condense=True) for pair in shorter]


def varied(pair: Pair, rng: random.Random) -> Pair:
    """With either kind of quotation mark and, now and then, a stray one or a word that T5 cannot spell."""
    pair = rng.choice((curl_quotes, straighten_quotes))(pair)
    if rng.random() < 0.04:
        pair = cut_from_quotation(pair, rng)
    return make_unspellable(pair, rng) if rng.random() < 0.06 else pair


def mix(name: str, open_pairs: Sequence[Pair], rng: random.Random) -> list[Pair]:
    """The pairs of one of `MIXES`, given the open corpora's training pairs."""
    usable = [pair for pair in open_pairs if pair.grade <= _HIGHEST_GRADE]
    found = ladders("train") + (2 * more_ladders() if name != "starter" else [])
    pairs = [pair for ladder in found for pair in ladder.pairs()] + _from_rungs(found, rng)
    if name != "starter":
        pairs += _condensed(usable)
    if name == "open":
        whole = list(filter(keeps_its_facts, usable))
        pairs += whole + [pair for pair in whole if corpus_of(pair) == "onestopenglish"]
    return [varied(pair, rng) for pair in pairs]
