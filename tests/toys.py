"""A corpus and a network small enough to train in seconds."""

import json
from itertools import product

from safetensors.numpy import load_file

from softgrade.corpus.pairs import Pair

TINY = {
    "tokens": "words",
    "embedding_size": 16,
    "hidden_size": 32,
    "attention_size": 16,
    "batch_size": 10,
    "learning_rate": 0.02,
    "warmup_steps": 10,
    "validate_every": 100,
    "beam": 3,
}
SIZE_WORDS = {2: "big", 5: "huge", 8: "enormous"}


def flags(settings):
    return [str(part) for name, value in settings.items() for part in ("--" + name.replace("_", "-"), value)]


def weights(run):
    return load_file(run / "model" / "weights.safetensors")


def metrics(run):
    return [json.loads(line) for line in (run / "metrics.jsonl").read_text().splitlines()]


def graded_pairs():
    """Each grade has its own word for "colossal". The held-out sources are new combinations of known words."""
    splits = {"train": [], "valid": [], "test": []}
    animals, verbs = ("dog", "cat", "bird", "horse", "fish", "goat"), ("ran", "slept", "ate", "sat", "hid")
    for number, (animal, verb) in enumerate(product(animals, verbs)):
        split = {3: "valid", 11: "valid", 17: "test", 24: "test"}.get(number, "train")
        for grade, word in SIZE_WORDS.items():
            splits[split].append(Pair(f"The colossal {animal} {verb}.", f"The {word} {animal} {verb}.", grade))
    return splits
