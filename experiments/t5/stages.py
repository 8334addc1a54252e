"""`t5-large`, trained a stage at a time. Each stage starts from the last one's adapter, and goes on through its pool.

An adapter's folder has a `stages.json`, which lists the stages behind it. That is all that another machine needs
in order to go on.
"""

import json
import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np

from experiments.t5.bundling import spellable_counts
from experiments.t5.pools import general_pool, in_order, safe_pool
from softgrade.config import Config, make_config
from softgrade.corpus.pair_files import read_pairs, write_pairs, write_splits
from softgrade.corpus.pairs import Pair
from softgrade.corpus.splits import load_splits
from softgrade.corpus.starter import starter_pairs
from softgrade.errors import SoftgradeError
from softgrade.lexical.counts import WordCounts, count_ids, graded_texts
from softgrade.lexical.loss import gather_weights
from softgrade.models.folder import load_model, save_model
from softgrade.models.stored import has_model
from softgrade.models.t5.model import T5
from softgrade.models.t5.pretrained import Pretrained
from softgrade.progress import OnProgress
from softgrade.text.files import read_text, replacing, write_text
from softgrade.training.preparation import token_weights
from softgrade.training.run import run_training

BASE = "google/flan-t5-large"
LEDGER = "stages.json"
BATCH = 12
_GOAL = {"general": 30_000, "safe": 10_000}  # Pairs.
_STAGE_PAIRS = 2400
_RATE = 1e-3


class PoolUsedUp(SoftgradeError):
    """A stage has no new pair to train on."""


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One stage, as it is planned or as it ran."""

    pool: str
    steps: int
    learning_rate: float
    decay_steps: int = 0  # 0 keeps the rate level.
    precision: str = "float32"
    pairs: int = 0  # How many it was given. It sees them all unless it is cut short.
    reached: float = 0.0  # The place of the last of them in the pool's order.

    @property
    def seen(self) -> int:
        """How many pairs it trained on. If it was cut short, this may be up to one too many for each step."""
        return min(self.pairs, self.steps * BATCH)


def stages_behind(adapter: Path | None) -> list[Stage]:
    """The stages that made this adapter, the earliest first."""
    return [] if adapter is None else [Stage(**stage) for stage in json.loads(read_text(adapter / LEDGER))]


def _stages_that_count(pool: str, done: list[Stage]) -> list[Stage]:
    """A pool's stages. The general pairs teach bold swaps, so safe pairs that came before them are taken again."""
    if pool == "safe":
        return list(takewhile(lambda stage: stage.pool == "safe", reversed(done)))
    return [stage for stage in done if stage.pool == pool]


def next_stage(done: list[Stage]) -> Stage | None:
    """General pairs at a level rate until their goal is met, and then safe pairs as the rate falls. Then None.

    >>> next_stage([Stage(pool="general", steps=2500, learning_rate=8e-4, pairs=30_000)]).pool
    'safe'
    """

    def steps_left(pool: str) -> int:
        return (_GOAL[pool] - sum(stage.seen for stage in _stages_that_count(pool, done))) // BATCH

    most = _STAGE_PAIRS // BATCH
    if (left := steps_left("general")) > 0:
        return Stage(pool="general", steps=min(left, most), learning_rate=_RATE)
    if (left := steps_left("safe")) > 0:
        rate = _RATE * left * BATCH / _GOAL["safe"]
        return Stage(pool="safe", steps=min(left, most), learning_rate=rate, decay_steps=left)
    return None


class Workshop:
    """A folder of stages. `stage-N/` has that stage's plan, pairs and run and, once it is over, its `adapter/`.

    Args:
        out: the folder.
        open_pairs: what `python -m data_prep` wrote.
        bundled: an adapter to go on from, unless the folder has one that has come further.
        base: the pretrained model.
    """

    def __init__(self, out: Path, open_pairs: Path, bundled: Path | None, base: str = BASE) -> None:
        self._out, self._open_pairs, self._bundled, self._base = out, open_pairs, bundled, base

    def latest(self) -> Path | None:
        """The adapter with the most stages behind it, if there is any."""
        found = [
            folder
            for folder in (self._bundled, *self._out.glob("stage-*/adapter"))
            if folder and (folder / LEDGER).exists()
        ]
        return max(found, key=lambda folder: len(stages_behind(folder)), default=None)

    def train(self, wanted: Stage, on_progress: OnProgress) -> None:
        """Runs the next stage. If one was begun, that is resumed instead."""
        folder = self._next_folder()
        if not (folder / "plan.json").exists():
            self._lay_out(folder, wanted)
        config = self._config(folder, self._plan(folder))
        run_training(config, load_splits(config.data), gather_weights, self._table(), on_progress)
        self.wrap_up()

    def wrap_up(self) -> None:
        """Ends the stage in hand where it was last saved, and writes its adapter as that would be bundled."""
        folder, previous = self._next_folder(), self.latest()
        if not has_model(folder / "run" / "model"):
            raise SoftgradeError(f"{folder} has no saved run to wrap up")
        steps = max(int(path.name) for path in (folder / "run" / "checkpoints").iterdir() if path.name.isdecimal())
        stages = [*stages_behind(previous), replace(self._plan(folder), steps=steps)]
        trained = replace(
            load_model(folder / "run", with_base=False),
            word_counts=spellable_counts(WordCounts.of(graded_texts(self._general), "target")),
            token_table=None,  # Its counts would be this stage's alone, and the folder would pass 40 MB.
            origin=tuple(f"{stage.pool} pool ({stage.seen:,} pairs)" for stage in stages),
        )
        save_model(trained, folder / "adapter", np.float16)
        # Last, since it marks the stage as over.
        write_text(folder / "adapter" / LEDGER, json.dumps([asdict(stage) for stage in stages], indent=1) + "\n")

    def _next_folder(self) -> Path:
        return self._out / f"stage-{len(stages_behind(self.latest())) + 1}"

    def _plan(self, folder: Path) -> Stage:
        return Stage(**json.loads(read_text(folder / "plan.json")))

    def _lay_out(self, folder: Path, stage: Stage) -> None:
        pool = self._general if stage.pool == "general" else safe_pool(self._open_pairs, self._general)
        earlier = [done.reached for done in _stages_that_count(stage.pool, stages_behind(self.latest()))]
        unseen = [(place, pair) for place, pair in in_order(stage.pool, pool) if place > max(earlier, default=0)]
        taken = unseen[: stage.steps * BATCH]
        if not taken:
            raise PoolUsedUp(f"every pair of the {stage.pool} pool has been seen")
        # A few validation pairs, to show that nothing went wrong. They choose nothing: a stage keeps its last weights.
        write_splits(folder / "pairs", {"train": [pair for _, pair in taken], "valid": starter_pairs("valid")[4::47]})
        stage = replace(stage, steps=math.ceil(len(taken) / BATCH), pairs=len(taken), reached=taken[-1][0])
        write_text(folder / "plan.json", json.dumps(asdict(stage), indent=1) + "\n")

    def _config(self, folder: Path, stage: Stage) -> Config:
        return make_config(
            "t5",
            base=Pretrained.named(self._base).name,
            init=self.latest(),
            data=folder / "pairs",
            out=folder / "run",
            precision=stage.precision,
            batch_size=BATCH,
            learning_rate=stage.learning_rate,
            warmup_steps=5,
            decay_steps=stage.decay_steps,
            dropout=0.0,
            max_steps=stage.steps,
            validate_every=stage.steps,
        )

    @cached_property
    def _general(self) -> list[Pair]:
        path = self._out / "general.jsonl"
        if not path.exists():
            self._out.mkdir(parents=True, exist_ok=True)
            write_pairs(path, general_pool(self._open_pairs))
        return read_pairs(path)

    def _table(self) -> np.ndarray:
        """The PPMI weights of the whole general pool. One stage's pairs are too few to count from."""
        path = self._out / "table.npy"
        if not path.exists():
            model = T5(pretrained=Pretrained.named(self._base), lora_rank=0, max_length=128, grade_token=True)
            targets = ((model.tokenize(pair.target, pair.source), pair.grade) for pair in self._general)
            table = token_weights(model, count_ids(targets, model.vocabulary_size), make_config("t5", loss="ppmi"))
            with replacing(path) as draft, draft.open("wb") as file:
                np.save(file, table)
        return np.load(path)
