"""List the hard words that have no definition yet, those that school texts use most first.

    python -m experiments.glossary.candidates OPEN/train.jsonl --count 500

The argument is the open corpora's training pairs. No text that the glossary is measured on is read.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from wordfreq import top_n_list, word_frequency

from softgrade.corpus.pair_files import read_pairs
from softgrade.corpus.starter import ladders, read_ladders
from softgrade.leveling.difficulty import grade_of
from softgrade.leveling.senses import senses_of
from softgrade.text.word_forms import content_lemmas, known_lemmas
from softgrade.text.words import words

_MORE_LADDERS = Path(__file__).parents[1] / "t5" / "ladders"
# What a document that has the word counts for. The more like a school text, the more it counts.
_WEIGHTS = {"starter": 2.0, "ladders": 1.2, "onestopenglish": 1.0, "wikipedia": 0.25}
_WEIGHT_OF_ONCE_IN_A_MILLION = 0.9  # In English at large.
_LOWEST_GRADE = 3


def _sentences(pairs_file: Path) -> Iterator[tuple[str, str, str]]:
    """Each sentence, after its corpus and its document."""
    for ladder in ladders("train"):
        yield "starter", ladder.document, ladder.original
    for path in sorted(_MORE_LADDERS.glob("*.jsonl")):
        for ladder in read_ladders(path):
            yield "ladders", ladder.document, ladder.original
    for pair in read_pairs(pairs_file):
        document = pair.document or pair.source
        yield "onestopenglish" if document.startswith("onestop") else "wikipedia", document, pair.source


def scores(sentences: Iterable[tuple[str, str, str]]) -> dict[str, float]:
    """How much each lemma is used: its weighted count of documents, plus its frequency in English."""
    documents = defaultdict(set)
    for corpus, document, sentence in sentences:
        for lemma in content_lemmas(" ".join(filter(str.islower, words(sentence)))):
            documents[lemma].add((corpus, document))
    common = {word for word in top_n_list("en", 30_000) if word in known_lemmas(word)}
    return {
        lemma: sum(_WEIGHTS[corpus] for corpus, _ in documents[lemma])
        + _WEIGHT_OF_ONCE_IN_A_MILLION * 1e6 * word_frequency(lemma, "en")
        for lemma in sorted({*documents, *common})
    }


def main() -> None:
    """Runs the command."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--count", type=int, default=500)
    arguments = parser.parse_args()

    ranked = [lemma for lemma, _ in Counter(scores(_sentences(arguments.pairs))).most_common()]
    missing = [lemma for lemma in ranked if not senses_of(lemma) and grade_of(lemma) > _LOWEST_GRADE]
    print("\n".join(missing[: arguments.count]))


if __name__ == "__main__":
    main()
