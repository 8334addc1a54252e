"""A stored model's tokens, with their counts and weights. It reads none of the network's own weights."""

from functools import cached_property

import numpy as np

from softgrade.errors import warn
from softgrade.lexical.counts import COLUMNS
from softgrade.lexical.token_table import TokenTable
from softgrade.models.stored import StoredModel
from softgrade.text.t5_vocabulary import T5Vocabulary
from softgrade.text.vocabulary import PAD, UNKNOWN, Vocabulary


class Lexicon:
    """The vocabulary and the token table of one model.

    >>> from softgrade.models.stored import open_model
    >>> Lexicon(open_model("bilstm")).tokens[:4]
    ['<pad>', '</s>', '<unk>', '<2>']
    """

    def __init__(self, stored: StoredModel) -> None:
        self._stored = stored

    @cached_property
    def vocabulary(self) -> Vocabulary | T5Vocabulary:
        """What turns text into the model's ids."""
        base = self._stored.base
        return T5Vocabulary(base.file("spiece.model").read_bytes()) if base else self._stored.vocabulary()

    @cached_property
    def tokens(self) -> list[str]:
        """The token of each id. A T5 has a few spare ids at the end, which stand for nothing."""
        tokens = self.vocabulary.tokens()
        size = self._stored.base.shape().vocabulary if self._stored.base else len(tokens)
        return tokens + [f"<unused_{index}>" for index in range(len(tokens), size)]

    @cached_property
    def table(self) -> TokenTable:
        """The one that training used or, with a warning, an estimate if the model's folder lacks it."""
        return self._stored.token_table() or self._estimated_table()

    def _estimated_table(self) -> TokenTable:
        from softgrade.lexical.table import weight_table

        warn(
            "this model does not store its tokens' counts and weights, so they are estimated from its counts of "
            f"lowercased words, with the default settings of {self._stored.loss}"
        )
        words = self._stored.word_counts()
        counts = np.zeros((len(self.tokens), COLUMNS), np.int64)
        for word, row in words.rows.items():
            for token in self.vocabulary.encode(word):
                counts[token] += words.matrix[row]
        weights = np.array(weight_table(counts, self._stored.loss))
        weights[UNKNOWN], weights[PAD] = 1, 0
        return TokenTable(counts, weights)
