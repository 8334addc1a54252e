"""The verifier's pairs a second, beside its base in `transformers`. Both work in float32. Run it on a quiet machine.

python -m experiments.speed.verifier
"""

import argparse
import json
import random
from collections.abc import Callable, Sequence
from statistics import median
from time import perf_counter

from experiments.speed.trials import in_turns, spread
from experiments.speed.workload import Reading
from experiments.verifier.examples import DATA
from softgrade.cli.terminal import print_table
from softgrade.models.hub import VERIFIER_BASE, HubModel
from softgrade.verification.protocol import TextPair

_PEER_BATCH = 16
Verify = Callable[[Sequence[TextPair]], object]


def ours(pairs: int, per_call: int) -> Reading:
    """Whole verdicts from the bundled verifier, with the tokenizing and the doubtful places."""

    def load() -> Verify:
        from softgrade.verification.learned import load_learned_verifier

        return load_learned_verifier().verify

    return _timed(load, pairs, per_call)


def transformers(pairs: int, per_call: int) -> Reading:
    """The base's logits alone. Each call's pairs are sorted by length into batches, so that little is padding."""

    def load() -> Verify:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        base = HubModel.named(VERIFIER_BASE)
        tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision)
        model = AutoModelForSequenceClassification.from_pretrained(base.name, revision=base.revision).eval()

        def classify(texts: Sequence[TextPair]) -> None:
            rows = sorted((tokenizer(*pair) for pair in texts), key=lambda row: len(row["input_ids"]))
            with torch.inference_mode():
                for start in range(0, len(rows), _PEER_BATCH):
                    model(**tokenizer.pad(rows[start : start + _PEER_BATCH], return_tensors="pt"))

        return classify

    return _timed(load, pairs, per_call)


def _timed(load: Callable[[], Verify], count: int, per_call: int) -> Reading:
    """Seconds from the first import to the first verdict; then, after a pass that compiles, pairs a second."""
    rows = [json.loads(line) for line in (DATA / "ladder-rewrites.jsonl").read_text("utf-8").splitlines()]
    pairs = [(row["source"], row["rewrite"]) for row in random.Random(0).sample(rows, count)]
    started = perf_counter()
    verify = load()
    verify(pairs[:1])
    start_up = perf_counter() - started
    for _ in range(2):
        started = perf_counter()
        for start in range(0, count, per_call):
            verify(pairs[start : start + per_call])
    return {"rate": count / (perf_counter() - started), "start": start_up}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=96, help="default: %(default)s")
    parser.add_argument("--per-call", type=int, nargs="+", default=[8, 96], help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    arguments = parser.parse_args()
    for per_call in arguments.per_call:
        trials = {
            "softgrade": ["verifier.ours", arguments.pairs, per_call],
            "transformers": ["verifier.transformers", arguments.pairs, per_call],
        }
        found = in_turns(trials, arguments.rounds)
        our_rate = median(found["softgrade"]["rate"])
        rows = [
            [
                name,
                spread(readings["rate"], 1),
                f"{our_rate / median(readings['rate']):.2f}",
                spread(readings["start"], 1),
                f"{max(readings['memory']):.1f}",
            ]
            for name, readings in found.items()
        ]
        print_table([f"{per_call} pairs a call", "pairs a second", "softgrade ÷ this", "start, s", "peak GB"], rows)


if __name__ == "__main__":
    main()
