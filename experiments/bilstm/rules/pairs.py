"""From sentences to graded pairs: each is cut and reworded only as far as its grade needs."""

from collections.abc import Iterable, Iterator, Mapping

import spacy
from spacy.tokens import Doc

from experiments.bilstm.rules.splitting import split
from experiments.bilstm.rules.syntax import root
from experiments.bilstm.rules.wording import reworded
from softgrade.corpus.pairs import Pair
from softgrade.text.readability import fkgl, nearest_grade, pooled_readability

PARSER = "en_core_web_md"


class Rewriter:
    def __init__(self, sentences: Iterable[str]) -> None:
        """Parses the sentences, then their halves, and so on. A cut stands only if both halves parse as sentences."""
        parser = spacy.load(PARSER, exclude=["ner"])
        self.sentences = waiting = list(dict.fromkeys(sentences))
        self._docs: dict[str, Doc] = {}
        cuts: dict[str, tuple[str, str]] = {}
        while waiting:
            for doc in parser.pipe(waiting, batch_size=128):
                doc.tensor = doc.tensor[:0].copy()  # Most of a parse's memory.
                self._docs[doc.text] = doc
            found = {text: halves for text in waiting if (halves := split(self._docs[text]))}
            cuts |= found
            waiting = list({half: None for halves in found.values() for half in halves if half not in self._docs})
        self._cuts = {text: halves for text, halves in cuts.items() if all(root(self._docs[h]) for h in halves)}

    def _pieces(self, sentence: str, grade: int) -> Iterator[str]:
        plain = reworded(self._docs[sentence], grade)
        if sentence in self._cuts and (fkgl(plain) or 0) > grade - 1:
            for half in self._cuts[sentence]:
                yield from self._pieces(half, grade)
        else:
            yield plain

    def pairs(self, sentence: str, slacks: Mapping[int, float]) -> Iterator[Pair]:
        """A pair for each grade, unless the rules leave the sentence further above it than that grade's slack."""
        source_level = fkgl(sentence) or 0
        for grade, slack in slacks.items():
            if source_level <= grade - 1:
                yield Pair(sentence, sentence, grade, nearest_grade(source_level))
                continue
            pieces = list(self._pieces(sentence, grade))
            if (pooled_readability(pieces).fkgl or 0) <= grade + slack:
                yield Pair(sentence, " ".join(pieces), grade, nearest_grade(source_level))
