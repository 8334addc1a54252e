"""Fit a model's risk to labelled rewrites of validation text, and measure each check on them."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data_prep.onestopenglish import advanced_sentences
from experiments.reading import fingerprint, read_labels
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.running import run
from softgrade.cli.terminal import print_table
from softgrade.corpus.starter import ladders
from softgrade.leveling.checks import CHECKS, check
from softgrade.leveling.constraints import Constraints
from softgrade.leveling.rewriting import Decoding
from softgrade.leveling.risk import second_opinions, signals
from softgrade.leveling.searching import Query, Searcher
from softgrade.models.calibration import Calibration
from softgrade.models.folder import load_model
from softgrade.search.generation import Candidate
from softgrade.text.files import write_text
from softgrade.text.readability import fkgl

_GRADES = range(2, 9)
_CONFIDENT = 0.55
_FOLDS, _RIDGE = 5, 0.1
Floats = NDArray[np.float64]


class Output(NamedTuple):
    source: str
    grade: int
    candidate: Candidate

    @property
    def key(self) -> str:
        return fingerprint(self.source, self.candidate.text)


def _searched(model: str, count: int, expository: int, confident: bool) -> list[tuple[str, int, list[Candidate]]]:
    """Each sentence is asked for at a grade below its own. With `confident`, the rest add their surest outputs."""
    trained, rng = load_model(model), random.Random(0)
    searcher = Searcher(trained, Decoding().search_settings(trained), Constraints(), [])
    texts = [
        text for text in advanced_sentences("valid") if (fkgl(text) or 0) > _GRADES[0] and not searcher.too_long(text)
    ]
    rng.shuffle(texts)
    queries = [Query(text, rng.choice([g for g in _GRADES if g < (fkgl(text) or 0)])) for text in texts[:count]]
    originals = rng.sample([ladder.original for ladder in ladders("valid")], expository)
    queries += [Query(text, rng.choice(_GRADES)) for text in originals]
    others = [Query(text, _GRADES[0]) for text in texts[count:] if confident]
    searcher.search(queries + others)
    beams = {query: searcher.found[query] for query in queries}
    beams |= {query: [c for c in searcher.found[query] if c.confidence > _CONFIDENT] for query in others}
    return sorted((query.text, query.grade, found) for query, found in beams.items())


def outputs_to_label(
    model: str, count: int, kept: Path | None, expository: int = 0, confident: bool = False
) -> list[Output]:
    """Of each beam's outputs that differ from the source, the best and the most confident."""
    if kept and kept.exists():
        beams = [(text, grade, [Candidate(*c) for c in found]) for text, grade, found in json.loads(kept.read_bytes())]
    else:
        beams = _searched(model, count, expository, confident)
        if kept:
            write_text(kept, json.dumps(beams))
    outputs = []
    for text, grade, found in beams:
        if changed := [candidate for candidate in found if candidate.text != text]:
            picked = dict.fromkeys([changed[0], max(changed, key=lambda candidate: candidate.confidence)])
            outputs += [Output(text, grade, candidate) for candidate in picked]
    return outputs


def logistic_weights(features: Floats, faulty: Floats) -> Floats:
    """By Newton's method. The first column is all ones, and has no penalty."""
    weights, ridge = np.zeros(features.shape[1]), np.diag([0, *[_RIDGE] * (features.shape[1] - 1)])
    for _ in range(25):
        chance = 1 / (1 + np.exp(-features @ weights))
        curvature = features.T * (chance * (1 - chance)) @ features + ridge
        weights -= np.linalg.solve(curvature, features.T @ (chance - faulty) + ridge @ weights)
    return weights


def auc(scores: Floats, faulty: Floats) -> float:
    """The chance that a faulty output outscores an intact one."""
    return float((np.sign(np.subtract.outer(scores[faulty == 1], scores[faulty == 0])).mean() + 1) / 2)


def _report_checks(outputs: Sequence[Output], faulty: dict[str, bool]) -> list[Output]:
    """Gives those that pass."""
    codes = {o.key: {notice.code for notice in check(o.source, o.candidate.text)} for o in outputs}
    raised = {code: [faulty[key] for key, found in codes.items() if code in found] for code in CHECKS}
    raised["any"] = [faulty[key] for key, found in codes.items() if found]
    raised["all outputs"] = [faulty[key] for key in codes]
    print_table(["refused by", "faulty", "intact"], [[code, sum(f), len(f) - sum(f)] for code, f in raised.items()])
    return [output for output in outputs if not codes[output.key]]


def _fitted(model: str, passing: Sequence[Output], labels: dict[str, bool], most_risk: float) -> Calibration:
    """What is printed is cross-validated. A sentence's outputs share a fold."""
    opinions = second_opinions(load_model(model), [(output.source, output.candidate.text) for output in passing])
    found = [signals(o.source, o.candidate, opinion) for o, opinion in zip(passing, opinions, strict=True)]
    features = np.array([[1, *row.values()] for row in found])
    faulty = np.array([labels[output.key] for output in passing], float)
    folds = np.unique([output.source for output in passing], return_inverse=True)[1] % _FOLDS
    risks = np.zeros(len(passing))
    for fold in range(_FOLDS):
        weights = logistic_weights(features[folds != fold], faulty[folds != fold])
        risks[folds == fold] = 1 / (1 + np.exp(-features[folds == fold] @ weights))
    alone, together = auc(features[:, 1], faulty), auc(risks, faulty)
    print(f"\nAUC on the {len(passing)} that pass: confidence {alone:.2f}, risk {together:.2f}\n")
    limits = sorted({0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 1.0, most_risk})
    rows = [[limit, int((risks <= limit).sum()), int((1 - faulty[risks <= limit]).sum())] for limit in limits]
    print_table(["risk up to", "outputs", "intact"], [[str(limit), *row] for limit, *row in rows])
    intercept, *others = logistic_weights(features, faulty).round(3).tolist()
    return Calibration(intercept, dict(zip(found[0], others, strict=True)), most_risk)


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.calibration", __doc__)
    parser.add_argument("--model", default="bilstm", metavar="DIR|NAME", help="default: %(default)s")
    parser.add_argument("--sentences", type=positive, default=240, metavar="N", help="default: %(default)s")
    parser.add_argument("--expository", type=positive, default=0, metavar="N", help="also so many starter sentences")
    parser.add_argument("--confident", action="store_true", help="for a model that is seldom so: search for more")
    parser.add_argument("--outputs", type=Path, metavar="FILE", help="keep the searches here, and reuse them")
    parser.add_argument("--most-risk", type=float, default=0.2, metavar="P", help="default: %(default)s")
    parser.add_argument("--write", type=Path, metavar="FILE", help="the calibration.json of the model's folder")
    arguments = parser.parse_args(argv)
    outputs = outputs_to_label(
        arguments.model, arguments.sentences, arguments.outputs, arguments.expository, arguments.confident
    )
    labels = read_labels()
    for output in (output for output in outputs if output.key not in labels):
        print(f"{output.key}  grade {output.grade}  unlabelled\n  {output.source}\n  {output.candidate.text}")
    faulty = {output.key: labels[output.key] != "intact" for output in outputs if output.key in labels}
    if len(set(faulty.values())) == 2:
        passing = _report_checks([output for output in outputs if output.key in faulty], faulty)
        calibration = (
            json.dumps(_fitted(arguments.model, passing, faulty, arguments.most_risk)._asdict(), indent=1) + "\n"
        )
        write_text(arguments.write, calibration) if arguments.write else print(calibration)


if __name__ == "__main__":
    run(main)
