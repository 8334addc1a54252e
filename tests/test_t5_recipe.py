"""The staged recipe of `t5-large`, on a toy base."""

import json
from itertools import groupby, pairwise

import pytest
from safetensors.numpy import load_file

from experiments.t5 import pools, stages
from experiments.t5.stages import PoolUsedUp, Stage, Workshop, next_stage, stages_behind
from experiments.verifier.human_text import text_hash
from softgrade.corpus.pair_files import read_pairs
from softgrade.corpus.pairs import Pair
from softgrade.corpus.starter import ladders
from softgrade.progress import Cancelled, ignore_progress
from softgrade.text.files import read_lines
from tests.toys import graded_pairs


def test_another_machine_goes_on_from_the_kept_adapter_with_new_pairs(toy_t5, tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "general_pool", lambda _: graded_pairs()["train"])
    monkeypatch.setattr(stages, "starter_pairs", lambda split: graded_pairs()[split])
    kept = tmp_path / "kept"
    here, there = (Workshop(tmp_path / name, tmp_path, None, str(toy_t5), kept) for name in ("here", "there"))

    def stop_after_two(progress):
        if progress.done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        here.train(Stage(pool="general", steps=3, learning_rate=0.01), stop_after_two)
    here.wrap_up()
    there.train(Stage(pool="general", steps=9, learning_rate=1e-9), ignore_progress)

    first, second = (
        read_pairs(tmp_path / stage / "pairs" / "train.jsonl") for stage in ("here/stage-1", "there/stage-2")
    )
    assert sorted(first + second) == sorted(graded_pairs()["train"])
    assert [stage.seen for stage in stages_behind(kept)] == [24, 78 - 36]
    before, after = (load_file(folder / "weights.safetensors") for folder in (tmp_path / "here/stage-1/adapter", kept))
    for name, array in before.items():  # At that rate, the second stage ends where it began.
        assert array.dtype == "float16" and array.any()
        assert after[name] == pytest.approx(array, abs=1e-6)
    with pytest.raises(PoolUsedUp):
        there.train(Stage(pool="general", steps=1, learning_rate=0.01), ignore_progress)


def test_the_whole_recipe_takes_40_000_pairs_and_each_pools_rate_falls_evenly():
    done = [Stage(pool=pool, steps=50, learning_rate=1e-3, pairs=600) for pool in ("general", "safe")]
    while stage := next_stage(done):
        done.append(Stage(**vars(stage) | {"pairs": stage.steps * stages.BATCH}))
    assert 40_000 <= sum(stage.seen for stage in done) < 41_000
    assert [pool for pool, _ in groupby(stage.pool for stage in done[2:])] == ["safe", "general", "closing"]
    assert sum(stage.seen for stage in done if stage.pool == "closing") >= 10_000
    (measured,) = [number for number, stage in enumerate(done) if len(stages._validation_pairs(stage)) == 1120]
    assert [stage.pool for stage in done[measured : measured + 2]] == ["general", "closing"]
    for stage, following in pairwise(done[2:]):
        last_rate = stage.learning_rate * (1 - stage.steps / stage.decay_steps)
        assert last_rate == pytest.approx(following.learning_rate if following.pool == stage.pool else 0, abs=1e-6)


@pytest.mark.parametrize(("pool", "first"), [("safe", 12), ("general", 24), ("closing", 0)])
def test_each_pool_goes_on_from_its_own_place(tmp_path, monkeypatch, pool, first):
    pairs = {name: [Pair(f"{name} {n}.", "A rewrite.", 3) for n in range(40)] for name in pools.POOLS}
    placed = {name: pools.in_order(name, pairs[name]) for name in pairs}
    done = [
        Stage(pool=name, steps=1, learning_rate=1e-3, pairs=12, reached=placed[name][last][0])
        for name, last in (("general", 11), ("safe", 11), ("general", 23))
    ]
    (tmp_path / stages.LEDGER).write_text(json.dumps([vars(stage) for stage in done]))
    for name in pairs:
        monkeypatch.setattr(stages, f"{name}_pool", lambda *_, name=name: pairs[name])
    workshop = Workshop(tmp_path / "out", tmp_path, bundled=tmp_path)
    workshop._lay_out(tmp_path / "next", Stage(pool=pool, steps=1, learning_rate=1e-3))
    taken = read_pairs(tmp_path / "next" / "pairs" / "train.jsonl")
    assert taken == [pair for _, pair in placed[pool][first : first + 12]]


def test_the_closing_ladders_have_new_sources_and_none_that_is_held_out():
    def sources(folder):
        rows = [json.loads(line) for path in folder.glob("*.jsonl") for line in read_lines(path)]
        return [row.get("original_hash") or text_hash(row["original"]) for row in rows]

    closing = sources(pools._CLOSING_LADDERS)
    held_out = [text_hash(ladder.original) for split in ("valid", "test") for ladder in ladders(split)]
    assert len(set(closing)) == len(closing) > 5000
    assert set(closing).isdisjoint([*sources(pools._SAFE_LADDERS), *held_out])


def test_low_grades_come_sooner_among_safe_pairs():
    pairs = [Pair(f"Sentence {number}.", "A rewrite.", grade) for number in range(2000) for grade in (3, 8)]
    first = [pair.grade for _, pair in pools.in_order("safe", pairs)[:400]]
    assert 0.6 < first.count(3) / len(first) < 0.73


def test_strict_ladders_come_sooner_than_the_others():
    kinds = ("strict", "safe")
    pairs = [Pair(f"{kind} {n}.", "A rewrite.", 3, document=f"{kind}-{n}") for n in range(2000) for kind in kinds]
    first = [pair.document.split("-")[0] for _, pair in pools.in_order("safe", pairs)[:400]]
    assert 0.83 < first.count("strict") / len(first) < 0.94


def test_the_safe_pool_has_no_faulty_rewrite_and_nothing_held_out(tmp_path, monkeypatch):
    def judged(source, corrected):
        return {"source": source, "grade": 3, "rewrite": "Faulty.", "level": 2, "corrected": corrected}

    rewrites = [{"text": "Faulty.", "level": 2}, {"text": "We ate.", "level": 0}]
    files = {
        "judged-1": judged("We ran rapidly.", "We ran fast."),
        "judged-valid": judged("We slumbered.", "We slept."),
        "edits-1": {"source": "We dined.", "grade": 2, "rewrites": rewrites},
        "ladders/stories": {"document": "a", "original": "We departed.", "rewrites": {"2": "We left."}},
    }
    (tmp_path / "ladders").mkdir()
    for name, row in files.items():
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(row) + "\n")
    monkeypatch.setattr(pools, "_LABELLED", tmp_path)
    monkeypatch.setattr(pools, "_SAFE_LADDERS", tmp_path / "ladders")
    monkeypatch.setattr(pools, "human_sentences", lambda _: {})
    monkeypatch.setattr(pools, "varied", lambda pair, _: pair)
    assert {pair.target for pair in pools.safe_pool(tmp_path, [])} == {"We ran fast.", "We ate.", "We left."}
