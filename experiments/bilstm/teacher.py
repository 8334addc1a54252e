"""Have T5 rewrite many sentences, for the BiLSTM to learn from. It takes minutes on a GPU, and days on a CPU."""

import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from data_prep.benchmarks import benchmark_sources
from data_prep.near_copies import NearCopies
from data_prep.onestopenglish import articles
from experiments.t5.mixes import more_ladders
from softgrade.command_line import Parser, progress_bar, run
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import load_splits
from softgrade.corpus.starter import ladders
from softgrade.text.files import read_lines, write_text


class Lesson(NamedTuple):
    source: str
    grade: int
    output: str
    confidence: float


def questions(open_pairs: Sequence[Pair], rng: random.Random) -> list[tuple[str, int]]:
    """News and ladders at five grades each, since they are most like users' text, and Wikipedia at three."""
    protected = NearCopies(benchmark_sources())
    news = (sentence for article in articles("train") for level in article.levels.values() for sentence in level)
    near = [text for text in news if 4 <= len(text.split()) <= 55 and text not in protected]
    near += [ladder.original for ladder in ladders("train") + more_ladders()]
    times = {pair.source: 3 for pair in open_pairs} | dict.fromkeys(near, 5)
    return [(text, grade) for text, count in times.items() for grade in rng.sample(range(2, 10), count)]


def answer(asked: Sequence[tuple[str, int]], teacher: str, out: Path) -> None:
    from softgrade.models.folder import load_model
    from softgrade.search.generation import Request, SearchSettings, generate

    trained = load_model(teacher, "bfloat16")
    tokens = {text: trained.model.tokenize(text) for text in dict(asked)}
    requests = [Request(text, tokens[text], grade) for text, grade in asked if len(tokens[text]) <= 88]
    lessons = {}
    with progress_bar("rewriting") as on_progress:
        for place, (best,) in generate(trained.model, trained.params, requests, SearchSettings(beam=1)):
            confidence = round(best.confidence, 3) if best.ended else 0
            lessons[place] = Lesson(requests[place].text, requests[place].grade, best.text, confidence)
            on_progress(len(lessons), len(requests))
    write_text(out, "".join(json.dumps(lessons[place], ensure_ascii=False) + "\n" for place in sorted(lessons)))


def read_lessons(path: Path) -> list[Lesson]:
    return [Lesson(*json.loads(line)) for line in read_lines(path)]


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("python -m experiments.bilstm.teacher", __doc__)
    parser.add_argument("--open", default="data/open", metavar="DIR", help="what python -m data_prep wrote")
    parser.add_argument("--model", default="t5", metavar="DIR", help="default: %(default)s")
    parser.add_argument("--out", type=Path, default=Path("data/lessons.jsonl"), help="default: %(default)s")
    arguments = parser.parse_args(argv)
    answer(questions(load_splits(arguments.open).train, random.Random(0)), arguments.model, arguments.out)


if __name__ == "__main__":
    run(main)
