"""ASSET and TurkCorpus. They are for tuning and reporting, and nothing trains on them."""

from typing import NamedTuple

from data_prep.downloads import fetch_lines


class Benchmark(NamedTuple):
    sources: list[str]
    references: list[list[str]]  # One list for each reference, as long as the sources.


def _read(stem: str, references: int) -> Benchmark:
    return Benchmark(fetch_lines(f"{stem}.orig"), [fetch_lines(f"{stem}.simp.{index}") for index in range(references)])


def asset(split: str) -> Benchmark:
    return _read(f"asset/dataset/asset.{split}", 10)


def turkcorpus(split: str) -> Benchmark:
    return _read(f"easse/test_sets/turkcorpus/{'tune' if split == 'valid' else split}.truecase.detok", 8)


def benchmark_sources() -> list[str]:
    return sorted(
        {source for read in (asset, turkcorpus) for split in ("valid", "test") for source in read(split).sources}
    )
