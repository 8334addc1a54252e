"""Compares softgrade's sentence splitter with whichever of five libraries are installed.

    pip install syntok pysbd sentencex nupunkt blingfire
    python -m experiments.splitters

The hard cases are those of the tests, so our rules were written with them in view. The third set is the starter
corpus's originals, nearly all of which are single sentences, joined in threes.
"""

import json
import time
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from softgrade.corpus.starter import ladders

INPUTS = Path(__file__).parents[1] / "tests" / "inputs"
Case = tuple[str, list[str]]  # A paragraph and its sentences.

SPLITTERS: dict[str, Callable[[Any, str], list[str]]] = {
    "softgrade.text.sentences": lambda module, text: module.sentences(text),
    "syntok.segmenter": lambda module, text: [
        "".join(token.spacing + token.value for token in sentence) for part in module.analyze(text) for sentence in part
    ],
    "pysbd": lambda module, text: module.Segmenter().segment(text),
    "sentencex": lambda module, text: list(module.segment("en", text)),
    "nupunkt": lambda module, text: module.sent_tokenize(text),
    "blingfire": lambda module, text: module.text_to_sentences(text).split("\n"),
}


def case_sets() -> dict[str, list[Case]]:
    """The sets of paragraphs, by name."""
    faults = [json.loads(line) for line in (INPUTS / "sentences.jsonl").read_text("utf-8").splitlines()]
    lines = (INPUTS / "more_sentences.txt").read_text("utf-8").splitlines()[1:]
    originals = [ladder.original for ladder in ladders("train")]
    threes = [originals[start : start + 3] for start in range(0, len(originals), 3)]
    return {
        "known faults": [(case["text"], case["sentences"]) for case in faults],
        "more hard cases": [(line.replace(" | ", " ").replace("|", ""), line.split("|")) for line in lines],
        "starter corpus": [(" ".join(three), three) for three in threes],
    }


def main() -> None:
    sets = case_sets()
    print("splitter", *(f"{name} ({len(cases)})" for name, cases in sets.items()), "CPU ms for the last", sep=" | ")
    for name, split in SPLITTERS.items():
        if not find_spec(name.partition(".")[0]):
            continue
        module, right = import_module(name), []
        for cases in sets.values():
            started = time.process_time()
            right.append(sum(_stripped(split(module, text)) == _stripped(expected) for text, expected in cases))
        print(name.partition(".")[0], *right, round((time.process_time() - started) * 1000), sep=" | ")


def _stripped(sentences: list[str]) -> list[str]:
    return [sentence.strip() for sentence in sentences if sentence.strip()]


if __name__ == "__main__":
    main()
