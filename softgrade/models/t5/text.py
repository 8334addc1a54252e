"""How a T5 reads and writes text, whichever engine runs it. This needs no JAX."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from softgrade.models.t5.pretrained import Pretrained
from softgrade.text.t5_vocabulary import END, PAD, UNKNOWN, T5Vocabulary


def prompt(grade: int | None, condense: bool = False) -> str:
    """The words in front of the source. A model that is not told the grade has None."""
    task = "Shorten" if condense else "Rewrite"
    return f"{task}:" if grade is None else f"{task} for grade {grade}:"


@dataclass(frozen=True, kw_only=True)
class T5Text:
    """The tokeniser's half of `models.protocol.Model`, which documents these methods.

    The grade, and the wish for a shorter text, are words in front of the source: "Rewrite for grade 3: ...".
    """

    pretrained: Pretrained
    max_length: int
    grade_token: bool

    end_id = END
    unknown_id = UNKNOWN
    can_condense = True

    @cached_property
    def vocabulary(self) -> T5Vocabulary:
        return T5Vocabulary(self.pretrained.file("spiece.model").read_bytes())

    @cached_property
    def vocabulary_size(self) -> int:
        return self.pretrained.shape().vocabulary

    @property
    def banned_ids(self) -> tuple[int, ...]:
        return (PAD, UNKNOWN, *range(self.vocabulary.stand_ins.stop, self.vocabulary_size))

    def tokenize(self, text: str, source: str = "") -> list[int]:
        return self.vocabulary.encode(text, source)

    def detokenize(self, ids: Sequence[int], source: str = "") -> str:
        return self.vocabulary.decode(ids, source)

    def source_ids(self, tokens: Sequence[int], grade: int, condense: bool = False) -> list[int]:
        return [*self.tokenize(prompt(grade if self.grade_token else None, condense)), *tokens, END]

    def output_limit(self, tokens: int) -> int:
        return 3 * tokens // 2 + 16
