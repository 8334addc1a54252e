"""Rows about public text are stored without that text, and come back whole."""

import json
import random
from pathlib import Path

import pytest

from experiments.verifier.human_text import human_sentences, pack, read_rows, text_hash, unpack, write_rows
from softgrade.errors import SoftgradeError

SOURCE = "The keeper, who was elderly, climbed the narrow stairs every evening."
SENTENCES = {text_hash(SOURCE): SOURCE}
DATA = Path(__file__).parents[1] / "experiments" / "verifier" / "data"


def test_any_text_survives_packing():
    generator = random.Random(0)
    words = [*SOURCE.split(), "", "“new”", "two\nlines"]
    for _ in range(300):
        source, text = (" ".join(generator.choices(words, k=generator.randrange(25))) for _ in range(2))
        assert unpack(source, pack(source, text)) == text


def test_a_file_holds_no_two_words_of_a_public_sentence_and_reads_back(tmp_path):
    rows = [
        {
            "source": SOURCE,
            "rewrite": "He climbed the narrow stairs. The keeper, who was old.",
            "lost": ["was elderly,"],
        },
        {"original": SOURCE, "rewrites": {"3": "The old keeper climbed the narrow stairs every evening."}},
        {"source": "A model wrote this.", "rewrite": "A model wrote it.", "kind": None},
    ]
    path = tmp_path / "rows.jsonl"
    write_rows(path, rows, SENTENCES)

    stored = path.read_text(encoding="utf-8")
    words = SOURCE.split()
    assert not [start for start in range(len(words) - 1) if " ".join(words[start : start + 2]) in stored]
    assert read_rows(path, SENTENCES) == rows
    with pytest.raises(SoftgradeError, match=text_hash(SOURCE)):
        read_rows(path, {})


def test_the_articles_that_results_are_reported_on_cannot_be_named(tmp_path):
    for split in ("train", "valid", "test"):
        pairs = [
            {"source": f"{split} {corpus}", "target": f"{split} {corpus}", "document": f"{corpus}/1"}
            for corpus in ("onestopenglish", "kauchak")
        ]
        (tmp_path / f"{split}.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    wikipedia = {"train kauchak", "valid kauchak", "test kauchak"}
    assert set(human_sentences(tmp_path).values()) == wikipedia | {"train onestopenglish", "valid onestopenglish"}


def test_the_validation_sources_are_in_no_other_file():
    def sources(path):
        rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        return {row.get("source_hash") or row.get("source") for row in rows}

    valid = DATA / "judged-valid.jsonl"
    others = [sources(path) for path in DATA.glob("*.jsonl") if path != valid]
    assert others
    assert sources(valid).isdisjoint(set().union(*others))
