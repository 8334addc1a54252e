"""The four corpora drawn from Wikipedia."""

import ast
import csv
import gzip
from collections.abc import Iterator

from data_prep.detokenize import detokenize
from data_prep.downloads import fetch, fetch_lines
from data_prep.records import RawPair
from softgrade.text.files import split_lines

_KAUCHAK_PARALLEL = [
    *((f"kauchak-v1/wiki.{part}.complex", f"kauchak-v1/wiki.{part}.simple") for part in ("test", "tuning")),
    *((f"kauchak-v2-samples/a/src_{part}.txt", f"kauchak-v2-samples/a/tgt_{part}.txt") for part in ("test", "valid")),
    *(
        (f"kauchak-v2-samples/d/wiki_paragh.{part}.complex", f"kauchak-v2-samples/d/wiki_paragh.{part}.simple")
        for part in ("test", "valid")
    ),
]


def _detokenized(source: str, target: str, corpus: str) -> RawPair:
    return RawPair(detokenize(source), detokenize(target), corpus)


def kauchak() -> Iterator[RawPair]:
    for sources, targets in _KAUCHAK_PARALLEL:
        for source, target in zip(fetch_lines(sources), fetch_lines(targets), strict=True):
            yield _detokenized(source, target, "kauchak")
    for part in ("test", "valid"):
        for line in fetch_lines(f"kauchak-v2-samples/b/{part}.txt"):
            fields = dict(field.split(":", 1) for field in line.split("\t"))
            yield _detokenized(fields["text"], fields["labels"], "kauchak")


def wiki_auto() -> Iterator[RawPair]:
    with fetch("wiki-auto-valid/wikiauto_sents_valid.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            target = " ".join(ast.literal_eval(row["simple"]))
            yield RawPair(" ".join(row["complex"].split()), " ".join(target.split()), "wiki-auto", row["title"])


def wikisplit() -> Iterator[RawPair]:
    for part in ("test", "tune", "validation"):
        for line in fetch_lines(f"wikisplit/{part}.tsv"):
            source, target = line.split("\t")
            yield _detokenized(source, target.replace("<::::>", " "), "wikisplit")


def med_wiki() -> Iterator[RawPair]:
    for part in ("expert", "automatic"):
        text = gzip.decompress(fetch(f"med-wiki/{part}_fully_aligned.txt.gz").read_bytes()).decode()
        for line in split_lines(text):
            source, target, *_ = line.split("\t")
            yield _detokenized(source, target, "med-wiki")
