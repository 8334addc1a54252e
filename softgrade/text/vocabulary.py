"""Text to ids and back: whole words as in the paper, or lossless subwords."""

import base64
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import sentencepiece

from softgrade.config import GRADES
from softgrade.errors import SoftgradeError
from softgrade.text.words import WORD

PAD, END, UNKNOWN = 0, 1, 2
_GRADE_TOKENS = [f"<{grade}>" for grade in GRADES]
_RESERVED = ["<pad>", "</s>", "<unk>", *_GRADE_TOKENS]
FIRST_TEXT_ID = len(_RESERVED)


def grade_id(grade: int) -> int:
    return _RESERVED.index(f"<{grade}>")


class Vocabulary(Protocol):
    """Ids below FIRST_TEXT_ID are reserved. Text that spells one, such as "<2>", is encoded as plain text."""

    def __len__(self) -> int: ...

    def encode(self, text: str) -> list[int]: ...

    def decode(self, ids: Sequence[int]) -> str: ...

    def spelling(self, index: int) -> str:
        """One token, reserved or not, as a label."""

    def tokens(self) -> list[str]:
        """Every token as it is stored, with its marks for spacing, in the order of the ids."""

    def to_json(self) -> dict[str, Any]: ...


class WordVocabulary:
    """Cased whole tokens. A punctuation mark records which neighbours it touches, so spacing comes back."""

    _TOKEN = re.compile(rf"({WORD})|\S")
    _JOINER = "\t"  # White space, so that no token can contain it.

    def __init__(self, tokens: Sequence[str]) -> None:
        self._tokens = [*_RESERVED, *tokens]
        self._ids = {token: index for index, token in enumerate(tokens, FIRST_TEXT_ID)}

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "WordVocabulary":
        counts = Counter(token for text in texts for token in cls._split(text))
        return cls([token for token, _ in counts.most_common(size)])

    @classmethod
    def _split(cls, text: str) -> list[str]:
        tokens = []
        for match in cls._TOKEN.finditer(text):
            before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
            left = cls._JOINER if before.strip() else ""
            right = cls._JOINER if after.isalnum() else ""
            tokens.append(match[1] or left + match[0] + right)
        return tokens

    def __len__(self) -> int:
        return len(self._tokens)

    def encode(self, text: str) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in self._split(text)]

    def decode(self, ids: Sequence[int]) -> str:
        return re.sub(f" ?{self._JOINER} ?", "", " ".join(self._tokens[index] for index in ids))

    def spelling(self, index: int) -> str:
        return self._tokens[index].strip()

    def tokens(self) -> list[str]:
        return list(self._tokens)

    def to_json(self) -> dict[str, Any]:
        return {"kind": "words", "tokens": self._tokens[FIRST_TEXT_ID:]}


class SubwordVocabulary:
    """SentencePiece with byte fallback, so that any text round-trips.

    A word's initial capital is a token of its own. Splitting a sentence changes a word's case, and this
    way its pieces stay the same and can be copied.
    """

    _CAPITAL, _ESCAPE = "\ue000", "\ue001"
    _ESCAPED = (_CAPITAL, _ESCAPE, "▁")  # SentencePiece would read the last as a space.

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=model)

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "SubwordVocabulary":
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=map(cls._fold, texts),
                model_writer=model,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                byte_fallback=True,
                normalization_rule_name="identity",
                remove_extra_whitespaces=False,
                add_dummy_prefix=False,
                pad_id=PAD,
                eos_id=END,
                unk_id=UNKNOWN,
                bos_id=-1,
                control_symbols=_GRADE_TOKENS,
                user_defined_symbols=[cls._CAPITAL],
                minloglevel=2,
            )
        except RuntimeError as error:
            if "required_chars" not in str(error):
                raise
            raise SoftgradeError(
                f"--vocabulary-size {size} cannot hold the 256 bytes and this text's letters"
            ) from error
        return cls(model.getvalue())

    @classmethod
    def _fold(cls, text: str) -> str:
        text = re.sub(f"[{''.join(cls._ESCAPED)}]", lambda m: f"{cls._ESCAPE}{cls._ESCAPED.index(m[0])}", text)
        return re.sub(r"( ?)\b([A-Z])(?![A-Z])", lambda m: cls._CAPITAL + m[1] + m[2].lower(), " " + text)

    @classmethod
    def _unfold(cls, text: str) -> str:
        text = re.sub(f"{cls._CAPITAL}( ?)([a-z]?)", lambda m: m[1] + m[2].upper(), text)
        return re.sub(f"{cls._ESCAPE}([012])", lambda m: cls._ESCAPED[int(m[1])], text).removeprefix(" ")

    def __len__(self) -> int:
        return int(self._pieces.get_piece_size())

    def encode(self, text: str) -> list[int]:
        return list(self._pieces.encode(self._fold(text)))

    def decode(self, ids: Sequence[int]) -> str:
        return self._unfold(self._pieces.decode(list(ids))) if len(ids) else ""

    def spelling(self, index: int) -> str:
        return self._pieces.id_to_piece(index).replace(self._CAPITAL, "<capital>").lstrip("▁") or " "

    def tokens(self) -> list[str]:
        return [self._pieces.id_to_piece(index).replace(self._CAPITAL, "<capital>") for index in range(len(self))]

    def to_json(self) -> dict[str, Any]:
        return {"kind": "subwords", "sentencepiece": base64.b64encode(self._model).decode()}


def learn_vocabulary(kind: str, texts: Iterable[str], size: int) -> Vocabulary:
    return WordVocabulary.learn(texts, size) if kind == "words" else SubwordVocabulary.learn(texts, size)


def vocabulary_from_json(stored: dict[str, Any]) -> Vocabulary:
    if stored["kind"] == "words":
        return WordVocabulary(stored["tokens"])
    return SubwordVocabulary(base64.b64decode(stored["sentencepiece"]))
