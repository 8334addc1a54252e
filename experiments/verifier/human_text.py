"""Data files about sentences of the open corpora, which hold none of those sentences.

The open corpora have licences of their own. So a row names its sentence by a hash, and keeps each rewrite as edits
against that sentence. `read_rows` puts the text back from the pair files that `python -m data_prep` writes.

A data file is JSON Lines. A row has `source`, which a model wrote, or else `source_hash`. In a ladder the two keys are
`original` and `original_hash`. Any other text in a row with a hash may be packed, as `pack` describes.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from softgrade.errors import SoftgradeError

Row = dict[str, Any]
Packed = dict[str, list[str | list[int]]]

OPEN_PAIRS = Path("data", "open")
_SENTENCE_KEYS = ("source", "original")
_SHORTEST_COPY = 2  # words; one word alone is nobody's text


def text_hash(text: str) -> str:
    """Return the twelve hexadecimal digits that stand for `text`.

    >>> text_hash("abc")
    'ba7816bf8f01'
    """
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def human_sentences(folder: Path = OPEN_PAIRS) -> dict[str, str]:
    """Return, by their hashes, the texts that a data file may refer to.

    They are both sides of the pairs in `folder`, in whichever split, but for OneStopEnglish's test articles, on which
    results are reported. For example, `human_sentences(Path("data/open"))[row["source_hash"]]` is a row's source.
    """
    if not (folder / "train.jsonl").exists():
        raise SoftgradeError(f"{folder} has no pair files: write them with python -m data_prep --out {folder}")
    pairs = _json_lines(folder / "train.jsonl") + _json_lines(folder / "valid.jsonl")
    pairs += [pair for pair in _json_lines(folder / "test.jsonl") if not pair["document"].startswith("onestopenglish/")]
    return {text_hash(pair[side]): pair[side] for pair in pairs for side in ("source", "target")}


def pack(source: str, text: str) -> Packed:
    """Return `text` as new strings and ranges `[start, stop]` of the words of `source`, in order.

    >>> pack("The cat sat on the mat.", "The cat rested on the mat.")
    {'edits': [[0, 2], 'rested', [3, 6]]}
    """
    source_words = source.split(" ")
    words = text.split(" ")
    edits: list[str | list[int]] = []
    while words:
        start, length = _longest_copy(source_words, words)
        if length >= _SHORTEST_COPY:
            edits.append([start, start + length])
            words = words[length:]
        elif edits and isinstance(edits[-1], str):
            edits[-1] += " " + words.pop(0)
        else:
            edits.append(words.pop(0))
    return {"edits": edits}


def unpack(source: str, packed: Packed) -> str:
    """Return the text that `pack` made `packed` from, given the same `source`.

    >>> unpack("The cat sat on the mat.", {"edits": [[0, 2], "rested", [3, 6]]})
    'The cat rested on the mat.'
    """
    source_words = source.split(" ")
    pieces = [edit if isinstance(edit, str) else " ".join(source_words[edit[0] : edit[1]]) for edit in packed["edits"]]
    return " ".join(pieces)


def read_rows(path: Path, sentences: Mapping[str, str]) -> list[Row]:
    """Return the rows of the data file at `path`, each with its `source` or `original`, and all its texts plain.

    `sentences` comes from `human_sentences`: `read_rows(path, human_sentences())[0]["rewrite"]` is a string.
    """
    rows = []
    for row in _json_lines(path):
        for key in _SENTENCE_KEYS:
            hashed = row.pop(f"{key}_hash", None)
            if hashed is None:
                continue
            if hashed not in sentences:
                raise SoftgradeError(f"{path} refers to sentence {hashed}, which the open corpora's pair files lack")
            row = {key: sentences[hashed], **_unpacked(sentences[hashed], row)}
        rows.append(row)
    return rows


def write_rows(path: Path, rows: Iterable[Row], sentences: Mapping[str, str]) -> None:
    """Write plain `rows` to `path`, with a hash and packed texts wherever the source is one of `sentences`.

    After `write_rows(path, rows, sentences)`, `read_rows(path, sentences)` equals `rows`.
    """
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            file.write(json.dumps(_stored(row, sentences), ensure_ascii=False, separators=(",", ":")) + "\n")


def _json_lines(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file if line.strip()]


def _longest_copy(source_words: list[str], words: list[str]) -> tuple[int, int]:
    """Return the start and the length of the longest run of `source_words` that `words` begins with."""
    best_start, best_length = 0, 0
    for start in range(len(source_words)):
        length = 0
        for source_word, word in zip(source_words[start:], words, strict=False):
            if source_word != word:
                break
            length += 1
        if length > best_length:
            best_start, best_length = start, length
    return best_start, best_length


def _stored(row: Row, sentences: Mapping[str, str]) -> Row:
    for key in _SENTENCE_KEYS:
        if key in row and text_hash(row[key]) in sentences:
            rest = {name: value for name, value in row.items() if name != key}
            return {f"{key}_hash": text_hash(row[key]), **_packed(row[key], rest)}
    return row


def _packed(source: str, value: Any) -> Any:
    """Return `value` with every string in it that copies from `source` packed."""
    if isinstance(value, dict):
        return {key: _packed(source, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_packed(source, item) for item in value]
    if isinstance(value, str):
        packed = pack(source, value)
        if packed["edits"] != [value]:
            return packed
    return value


def _unpacked(source: str, value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"edits"}:
        return unpack(source, value)
    if isinstance(value, dict):
        return {key: _unpacked(source, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_unpacked(source, item) for item in value]
    return value
