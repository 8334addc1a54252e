"""`t5-large`, trained a stage at a time. Each stage starts from the last one's adapter, and goes on through its pool.

An adapter's folder has a `stages.json`, which lists the stages behind it. That is all that another machine needs
in order to go on.
"""

import json
import math
import shutil
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from experiments.t5.bundling import spellable_counts
from experiments.t5.pools import closing_pool, general_pool, in_order, safe_pool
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
_STAGE_PAIRS = 2400


class _Course(NamedTuple):
    """How much of a pool is taken, and the learning rate that falls over it."""

    pairs: int
    first_rate: float


# In their order. The general pairs teach bold swaps, and the closing ones are there to curb that.
_COURSES = {"safe": _Course(7_620, 1e-3), "general": _Course(22_400, 1e-3), "closing": _Course(10_500, 6e-4)}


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


def next_stage(done: list[Stage]) -> Stage | None:
    """The next stretch of the first pool that is not finished, or None at the recipe's end.

    >>> next_stage([Stage(pool="safe", steps=635, learning_rate=8e-4, pairs=7_620)]).pool
    'general'
    """
    for pool, course in _COURSES.items():
        seen = sum(stage.seen for stage in done if stage.pool == pool)
        steps_left = math.ceil((course.pairs - seen) / BATCH)
        if steps_left > 0:
            rate = course.first_rate * (1 - seen / course.pairs)
            steps = min(steps_left, _STAGE_PAIRS // BATCH)
            return Stage(pool=pool, steps=steps, learning_rate=rate, decay_steps=steps_left)
    return None


def _validation_pairs(stage: Stage) -> list[Pair]:
    """They choose nothing, since a stage keeps its last weights. So a few will do, to show that nothing went wrong.

    The last general stage gets them all. They are of its kind, and its perplexity is the one to report.
    """
    ends_general_pairs = stage.pool == "general" and stage.steps == stage.decay_steps
    return starter_pairs("valid") if ends_general_pairs else starter_pairs("valid")[4::47]


class Workshop:
    """A folder of stages. `stage-N/` has that stage's plan, pairs and run and, once it is over, its `adapter/`.

    Args:
        out: the folder.
        open_pairs: what `python -m data_prep` wrote.
        bundled: an adapter to go on from, unless the folder has one that has come further.
        base: the pretrained model.
        keep: a small folder that gets a copy of each new adapter. It too is one to go on from.
    """

    def __init__(
        self, out: Path, open_pairs: Path, bundled: Path | None, base: str = BASE, keep: Path | None = None
    ) -> None:
        self._out, self._open_pairs, self._bundled, self._base, self._keep = out, open_pairs, bundled, base, keep

    def latest(self) -> Path | None:
        """The adapter with the most stages behind it, if there is any."""
        found = [
            folder
            for folder in (self._bundled, self._keep, *self._out.glob("stage-*/adapter"))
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
        if self._keep:
            shutil.copytree(folder / "adapter", self._keep, dirs_exist_ok=True)

    def _next_folder(self) -> Path:
        return self._out / f"stage-{len(stages_behind(self.latest())) + 1}"

    def _plan(self, folder: Path) -> Stage:
        return Stage(**json.loads(read_text(folder / "plan.json")))

    def _lay_out(self, folder: Path, stage: Stage) -> None:
        earlier = [done.reached for done in stages_behind(self.latest()) if done.pool == stage.pool]
        placed = in_order(stage.pool, self._pool(stage.pool))
        unseen = [(place, pair) for place, pair in placed if place > max(earlier, default=0)]
        taken = unseen[: stage.steps * BATCH]
        if not taken:
            raise PoolUsedUp(f"every pair of the {stage.pool} pool has been seen")
        write_splits(folder / "pairs", {"train": [pair for _, pair in taken], "valid": _validation_pairs(stage)})
        stage = replace(stage, steps=math.ceil(len(taken) / BATCH), pairs=len(taken), reached=taken[-1][0])
        write_text(folder / "plan.json", json.dumps(asdict(stage), indent=1) + "\n")

    def _pool(self, name: str) -> list[Pair]:
        if name == "general":
            return self._general
        return (safe_pool if name == "safe" else closing_pool)(self._open_pairs, self._general)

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
