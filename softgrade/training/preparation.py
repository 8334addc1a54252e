"""From a config and its pairs to what the loop needs: a model, ids and the weight table."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import jax

from softgrade.config import Config, ModelConfig, flag, make_config
from softgrade.corpus.batches import Example
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import Splits
from softgrade.errors import SoftgradeError, warn
from softgrade.lexical.counts import WordCounts, count_ids, graded_texts
from softgrade.lexical.table import Table, weight_table
from softgrade.models.bilstm import BiLSTM
from softgrade.models.folder import TrainedModel
from softgrade.models.protocol import Model
from softgrade.text.vocabulary import learn_vocabulary


class Task(NamedTuple):
    start: TrainedModel  # With the weights that training starts from.
    table: Table
    train: list[Example]
    valid: list[Example]


def with_shape_of(config: Config, initial: TrainedModel) -> Config:
    """The config with the initial model's shape, unless it asks for another."""
    shape, preset = dataclasses.asdict(initial.model.config), make_config(config.preset)
    for field in dataclasses.fields(ModelConfig):
        asked, fixed = getattr(config, field.name), shape[field.name]
        if asked not in (fixed, getattr(preset, field.name)):
            raise SoftgradeError(f"--init {config.init} fixes {flag(field.name)} at {fixed}, so it cannot be {asked}")
    return dataclasses.replace(config, **shape)


def prepare(config: Config, splits: Splits, initial: TrainedModel | None) -> Task:
    if initial:
        model = initial.model
    else:
        texts = (text for pair in splits.train for text in (pair.source, pair.target))
        model = BiLSTM(config.model, learn_vocabulary(config.tokens, texts, config.vocabulary_size))
    train = _examples(model, splits.train, "training")
    if not splits.valid:
        warn("there are too few sources to hold any out, so validation uses the training pairs")
    valid = _examples(model, splits.valid, "validation") if splits.valid else train
    counted = graded_texts(splits.train, config.count_sides)
    start = TrainedModel(
        model=model,
        params=initial.params if initial else model.init(jax.random.key(config.seed)),
        word_counts=WordCounts.of(counted),
        grades=tuple(sorted({example.grade for example in train}.union(initial.grades if initial else ()))),
        origin=(*(initial.origin if initial else ()), f"{splits.origin} ({len(train):,} pairs)"),
        loss=config.loss,
        beam=config.beam,
        length_normalization=config.length_normalization,
    )
    return Task(start, token_weights(model, counted, config.loss, config.min_count), train, valid)


def token_weights(model: Model, counted: Sequence[tuple[str, int]], loss: str, min_count: int) -> Table:
    """f over the model's vocabulary. The end token is never counted, so it weighs 1."""
    counts = count_ids(((model.tokenize(text), grade) for text, grade in counted), model.vocabulary_size)
    # Unknown words are part of each grade's total, but are not one word that could suit a grade.
    return weight_table(counts, loss, min_count).at[model.unknown_id].set(1).at[0].set(0)


def _examples(model: Model, pairs: Sequence[Pair], purpose: str) -> list[Example]:
    examples = []
    for pair in pairs:
        source, target = model.tokenize(pair.source), model.tokenize(pair.target)
        if max(len(source), len(target)) <= model.max_length:
            examples.append(Example(model.source_ids(source, pair.grade), [*target, model.end_id], pair.grade))
    too_long = f"longer than --max-length, {model.max_length} tokens"
    if not examples:
        raise SoftgradeError(f"every {purpose} pair is {too_long}")
    if skipped := len(pairs) - len(examples):
        warn(f"skipped {skipped:,} of {len(pairs):,} {purpose} pairs that are {too_long}")
    return examples
