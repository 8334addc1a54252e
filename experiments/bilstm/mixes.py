"""The pairs that each stage of the bundled BiLSTM trains on."""

import random
from collections.abc import Sequence
from functools import cached_property

from data_prep.benchmarks import benchmark_sources
from data_prep.near_copies import NearCopies
from data_prep.onestopenglish import articles
from data_prep.prepare import corpus_of
from experiments.bilstm.caution import attested, undo
from experiments.familiarity import keeps_its_facts, seen_in, unmatched
from experiments.variation import WordSwapper, curl_quotes
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import Splits
from softgrade.corpus.starter import ladders, starter_pairs
from softgrade.text.readability import fkgl, nearest_grade

_FAMILIAR_FROM = 4  # Sentences of the starter corpus.
_COMMON_FROM = 60
_MARGIN = 1.0  # Grades.


class Ingredients:
    def __init__(self, open_corpora: Splits) -> None:
        self._ladders = train = ladders("train")
        originals = [ladder.original for ladder in train]
        easiest = [ladder.rewrites[min(ladder.rewrites)] for ladder in train]
        self._familiar = seen_in(originals, _FAMILIAR_FROM) | seen_in(easiest, _FAMILIAR_FROM)
        self._attested = attested((ladder.pairs() for ladder in train), 2)
        self._swapper = WordSwapper(
            (pair.source for pair in open_corpora.train), self._familiar, seen_in(originals, _COMMON_FROM)
        )
        self.from_originals = self._cautious([pair for ladder in train for pair in ladder.pairs()])
        self.from_rungs = self._cautious([pair for ladder in train for pair in ladder.rung_pairs()])
        self.open = list(filter(keeps_its_facts, open_corpora.train))
        self._wikipedia = sorted({pair.source for pair in open_corpora.train if corpus_of(pair) != "onestopenglish"})
        self.valid = self._cautious([pair for ladder in ladders("valid") for pair in ladder.pairs()])

    @cached_property
    def by_rule(self) -> list[Pair]:
        """News and Wikipedia sentences at each grade that the rules come near. Low grades must come nearer."""
        from experiments.bilstm.rules.pairs import Rewriter  # It needs spaCy, and nothing else does.

        protected = NearCopies(benchmark_sources())
        news = [sentence for article in articles("train") for level in article.levels.values() for sentence in level]
        news = [sentence for sentence in news if 4 <= len(sentence.split()) <= 55 and sentence not in protected]
        rewriter = Rewriter(news + random.Random(0).sample(self._wikipedia, 30_000))
        slacks = {grade: 0.5 * grade - 0.5 for grade in range(2, 10)}
        return [pair for text in rewriter.sentences for pair in rewriter.pairs(text, slacks)]

    def _cautious(self, pairs: Sequence[Pair]) -> list[Pair]:
        """One-off substitutions are undone, and a pair is dropped if it still loses more than one rare word."""
        undone = (undo(pair, lambda edit: edit.key not in self._attested) for pair in pairs)
        return [
            pair
            for pair in undone
            if sum(word not in self._familiar for word in unmatched(pair.source, pair.target)) <= 1
        ]

    def already_easy(self, size: int, rng: random.Random) -> list[Pair]:
        """A rung that is asked for its own grade, or a higher one, stays as it is."""
        rungs = (rng.choice(list(ladder.rewrites.items())) for ladder in rng.sample(self._ladders, size))
        return [Pair(text, text, min(grade + rng.randint(1, 4), 12), grade) for grade, text in rungs]

    def high_grades(self, rng: random.Random) -> list[Pair]:
        """A few pairs above the starter corpus's grades, so that the model keeps them."""
        return rng.sample([pair for pair in self.open if pair.grade > 9], 1500)

    def varied(self, pairs: Sequence[Pair], rng: random.Random) -> list[Pair]:
        swapped = (self._swapper.swap(pair, rng.choice((0, 0.15, 0.3)), rng) for pair in pairs)
        return [curl_quotes(pair) if rng.random() < 0.4 else pair for pair in swapped]


def broad_mix(ingredients: Ingredients, rng: random.Random) -> list[Pair]:
    """Many kinds of sentence, to learn copying and splitting."""
    starter = ingredients.from_originals + rng.sample(ingredients.from_rungs, 12_000)
    return ingredients.varied(starter + ingredients.already_easy(1000, rng), rng) + ingredients.open


def _thinned(pairs: Sequence[Pair], shares: dict[int, float], rng: random.Random) -> list[Pair]:
    return [pair for pair in pairs if rng.random() < shares.get(pair.grade, 1)]


def _eased(pairs: Sequence[Pair]) -> list[Pair]:
    """A pair that is barely easier than its source would teach the model to ignore the grade."""
    return [pair for pair in pairs if pair.grade <= min(9, (pair.source_grade or 0) - 2)]


def syntax_mix(ingredients: Ingredients, rng: random.Random) -> list[Pair]:
    """The pairs made by rule beside the starter corpus, with more of the low grades, which take the most learning."""
    changed = [pair for pair in ingredients.by_rule if pair.source != pair.target]
    kept = [pair for pair in ingredients.by_rule if pair.source == pair.target]
    pairs = [
        *_thinned(2 * ingredients.from_originals, {7: 0.7, 8: 0.5, 9: 0.3}, rng),
        *rng.sample([pair for pair in ingredients.from_rungs if pair.grade < 7], 25_000),
        *_thinned(changed, {9: 0.5}, rng),
        *_thinned(kept, {2: 0.5, 3: 0.4, 4: 0.3, 5: 0.25, 6: 0.2, 7: 0.15, 8: 0.15, 9: 0.1}, rng),
        *ingredients.already_easy(1500, rng),
        *_eased(ingredients.open),
    ]
    return ingredients.varied(pairs, rng) + ingredients.high_grades(rng)


def _regraded(pairs: Sequence[Pair]) -> list[Pair]:
    """Each under its own target's FKGL, plus a margin, since beam search edits less than the pairs do."""
    return [pair._replace(grade=nearest_grade((fkgl(pair.target) or 0) + _MARGIN)) for pair in pairs]


def graded_mix(ingredients: Ingredients, rng: random.Random) -> list[Pair]:
    """Like the last, but a grade now says where the target lands, and not what its writer aimed at."""
    starter = _regraded(ingredients.varied(5 * ingredients.from_originals, rng))
    bold = [pair for pair in _regraded(ingredients.varied(2 * starter_pairs("train"), rng)) if pair.grade <= 4]
    rungs = _regraded(ingredients.varied(rng.sample(ingredients.from_rungs, 40_000), rng))
    changed = [pair for pair in ingredients.by_rule if pair.source != pair.target]
    kept = [
        pair for pair in ingredients.by_rule if pair.source == pair.target and pair.grade >= (pair.source_grade or 0)
    ]
    pairs = [
        *_thinned(starter, {7: 0.9, 8: 0.8, 9: 0.4, 10: 0.1, 11: 0.1, 12: 0.05}, rng),
        *bold,
        *(pair for pair in rungs if pair.grade < (pair.source_grade or 0) - 1),
        *ingredients.varied(
            [pair for pair in changed if (fkgl(pair.target) or 0) <= pair.grade + 0.2 * pair.grade], rng
        ),
        *ingredients.varied(
            rng.sample(kept, 6000) + ingredients.already_easy(1500, rng) + _eased(ingredients.open), rng
        ),
    ]
    return pairs + ingredients.high_grades(rng)
