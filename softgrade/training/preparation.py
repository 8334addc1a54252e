"""From a config and its pairs to what the loop needs: a model, ids and the weight table."""

import dataclasses
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from softgrade.config import BiLSTMConfig, Config, LossSettings, T5Config, flag, make_config
from softgrade.corpus.batches import Example
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import Splits
from softgrade.errors import SoftgradeError, warn
from softgrade.lexical.counts import WordCounts, count_ids, graded_texts
from softgrade.lexical.table import Table, weight_table
from softgrade.lexical.token_table import TokenTable
from softgrade.models.bilstm.model import BiLSTM
from softgrade.models.folder import TrainedModel
from softgrade.models.hub import download
from softgrade.models.protocol import Model
from softgrade.models.t5.model import T5
from softgrade.models.t5.pretrained import Pretrained
from softgrade.progress import OnProgress, ignore_progress
from softgrade.text.readability import measured_grade
from softgrade.text.vocabulary import learn_vocabulary
from softgrade.training.own_table import OwnTable, table_for

Sides = tuple[list[int], list[int]]  # A source's ids, and its target's.


class Task(NamedTuple):
    """All that a run trains from."""

    start: TrainedModel  # With the weights that training starts from.
    counts: NDArray[np.int64]  # Of the model's tokens, by grade.
    table: Table
    train: list[Example]
    valid: list[Example]


def with_shape_of(config: Config, initial: TrainedModel) -> Config:
    """The config with the initial model's shape, unless it asks for another."""
    model = initial.model
    if isinstance(model, T5) != (config.preset == "t5"):
        kind, preset_name = ("T5", "t5") if isinstance(model, T5) else ("BiLSTM", "small")
        raise SoftgradeError(f"--init {config.init} is a {kind}, so it needs --preset {preset_name}")
    shape, preset = model.settings, make_config(config.preset)
    for name, fixed in shape.items():
        if (asked := getattr(config, name)) not in (fixed, getattr(preset, name)):
            raise SoftgradeError(f"--init {config.init} fixes {flag(name)} at {fixed}, so it cannot be {asked}")
    return dataclasses.replace(config, **shape)


def _new_model(config: Config, pairs: Sequence[Pair]) -> BiLSTM | T5:
    if isinstance(config, BiLSTMConfig):
        texts = (text for pair in pairs for text in (pair.source, pair.target))
        return BiLSTM(config.model, learn_vocabulary(config.tokens, texts, config.vocabulary_size))
    if isinstance(config, T5Config) and config.base:
        return T5(
            pretrained=Pretrained.named(config.base),
            lora_rank=config.lora_rank,
            max_length=config.max_length,
            grade_token=config.grade_token,
        )
    raise SoftgradeError("this config names no model: build it with make_config")


def _measured(pairs: Sequence[Pair]) -> list[Pair]:
    """A source with no grade is measured where one is needed."""
    return [pair._replace(grade=measured_grade(pair.target), source_grade=None) for pair in pairs]


def prepare(
    config: Config,
    splits: Splits,
    initial: TrainedModel | None,
    table: OwnTable | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Task:
    """Builds the model, unless an `initial` one is given, and turns the pairs into ids.

    The weight table comes from the training pairs' counts, unless the caller has a `table` of their own.
    """
    if config.grade_labels == "measured":
        splits = splits._replace(train=_measured(splits.train), valid=_measured(splits.valid))
    model = initial.model if initial else _new_model(config, splits.train)
    if isinstance(model, T5):
        download([model.pretrained], on_progress)
    condensed = sum(pair.condense for pair in splits.train)
    if condensed and not model.can_condense:
        warn(f"only T5 has a control for condense, so those {condensed:,} pairs train like the rest")
    tokenized = _tokenized(model, splits.train)
    train = _examples(model, splits.train, tokenized, "training")
    if not splits.valid:
        warn("there are too few sources to hold any out, so validation uses the training pairs")
    valid = _examples(model, splits.valid, _tokenized(model, splits.valid), "validation") if splits.valid else train
    counted = graded_texts(splits.train, config.count_sides)
    start = TrainedModel(
        model=model,
        params=model.start_of_training(jax.random.key(config.seed), initial.params if initial else None),
        word_counts=WordCounts.of(counted, config.count_sides),
        grades=tuple(sorted({example.grade for example in train}.union(initial.grades if initial else ()))),
        origin=(*(initial.origin if initial else ()), f"{splits.origin} ({len(train):,} pairs)"),
        loss=config.loss,
        beam=config.beam,
        length_normalization=config.length_normalization,
        condenses=model.can_condense and bool(condensed or (initial and initial.condenses)),
    )
    # In the order of `counted`, which has the sources only if they count.
    ids = chain((target for _, target in tokenized), (source for source, _ in tokenized))
    graded_ids = zip(ids, (grade for _, grade in counted), strict=False)
    counts = count_ids(graded_ids, model.vocabulary_size)
    weights = token_weights(model, counts, config) if table is None else table_for(model, table, config.strength)
    start = dataclasses.replace(start, token_table=TokenTable(counts, np.asarray(weights)))
    return Task(start, counts, weights, train, valid)


def token_weights(model: Model, counts: NDArray[np.int64], config: LossSettings) -> Table:
    """f over the model's vocabulary. The end token is never counted, so it weighs 1."""
    shaping = {name: getattr(config, name) for name in ("strength", "count_smoothing", "grade_smoothing")}
    # Unknown words are part of each grade's total, but are not one word that could suit a grade.
    return weight_table(counts, config.loss, config.min_count, **shaping).at[model.unknown_id].set(1).at[0].set(0)


def _tokenized(model: Model, pairs: Sequence[Pair]) -> list[Sides]:
    of_source = cache(model.tokenize)  # A source comes again for each of its grades.
    return [(of_source(pair.source), model.tokenize(pair.target, pair.source)) for pair in pairs]


def _examples(model: Model, pairs: Sequence[Pair], tokenized: Sequence[Sides], purpose: str) -> list[Example]:
    examples = [
        Example(model.source_ids(source, pair.grade, pair.condense), [*target, model.end_id], pair.grade)
        for pair, (source, target) in zip(pairs, tokenized, strict=True)
        if max(len(source), len(target)) <= model.max_length
    ]
    too_long = f"longer than --max-length, {model.max_length} tokens"
    if not examples:
        raise SoftgradeError(f"every {purpose} pair is {too_long}")
    if skipped := len(pairs) - len(examples):
        warn(f"skipped {skipped:,} of {len(pairs):,} {purpose} pairs that are {too_long}")
    return examples
