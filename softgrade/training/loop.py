"""The loop around the step: batches in a fixed order, validation, early stopping and saving."""

import dataclasses
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count

import jax
import numpy as np
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from softgrade.config import Config
from softgrade.corpus.batches import Example, group, make_batch
from softgrade.errors import SoftgradeError
from softgrade.lexical.loss import Weighting
from softgrade.models.folder import has_model, save_model
from softgrade.training.devices import Devices
from softgrade.training.interrupts import deferred_interrupts
from softgrade.training.preparation import Task
from softgrade.training.run_folder import RunFolder
from softgrade.training.step import learning_rate, start_state, train_step, validation_step


@dataclass
class Standing:
    """What a resumed run needs besides the arrays."""

    step: int = 0
    seconds: float = 0.0
    validations: int = 0
    validations_since_best: int = 0
    best_perplexity: float | None = None
    loss: float = 0.0  # Summed since the last validation, as are the tokens.
    tokens: int = 0


def batch_order(examples: Sequence[Example], config: Config, first_step: int) -> Iterator[list[Example]]:
    """The batches from `first_step` on. An epoch's order follows from the seed, so a resumed run repeats none."""
    first_epoch, done = divmod(first_step, len(group(examples, config.batch_size)))
    for epoch in count(first_epoch):
        yield from group(examples, config.batch_size, np.random.default_rng([config.seed, epoch]))[done:]
        done = 0


class Trainer:
    def __init__(self, config: Config, task: Task, weighting: Weighting, run: RunFolder) -> None:
        self._config, self._task, self._run = config, task, run
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._devices = devices = Devices()
        self._rows = devices.rows(config.batch_size)
        self._epoch_steps = len(group(task.train, config.batch_size))

        model = task.start.model
        step = partial(train_step, model=model, config=config, weighting=weighting)
        self._train_step = devices.compile(step, replicated=3, donate_first=True)
        self._validation_step = devices.compile(partial(validation_step, model=model), replicated=1)
        trainable, frozen = model.partition(task.start.params)
        self._frozen, self._table = devices.replicate((frozen, task.table))
        self._state, self._standing = devices.replicate(start_state(config, trainable)), Standing()
        if restored := run.checkpoints.restore(self._state):
            self._state, self._standing = restored[0], Standing(**restored[1])
        run.rewind_log(self._standing.validations)
        self._started = time.monotonic() - self._standing.seconds

    def train(self) -> None:
        config, standing, say = self._config, self._standing, self._console.print
        if reason := self._reason_to_stop():
            say(f"{self._run.path} is already trained: {reason}. Raise that setting to go on, or choose another --out.")
            return
        parameters = sum(array.size for array in jax.tree.leaves(self._state.params))
        say(f"Training {parameters:,} parameters on {self._task.start.origin[-1]}, on {self._devices}.")
        if standing.step:
            say(f"Resuming {self._run.path} from step {standing.step:,}.")
        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        progress = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)
        with deferred_interrupts() as interrupted, progress:
            bar = progress.add_task("compiling", total=config.max_steps or None, completed=standing.step)
            for examples in batch_order(self._task.train, config, standing.step):
                self._update(examples)
                progress.update(bar, completed=standing.step, description=f"loss {standing.loss / standing.tokens:.2f}")
                if standing.step % (config.validate_every or self._epoch_steps) == 0 or self._reason_to_stop():
                    self._validate()
                if reason := self._reason_to_stop():
                    say(f"Stopped: {reason}. The best validation perplexity was {standing.best_perplexity:.3f}.")
                    break
                if interrupted:
                    self._save(model=not has_model(self._run.model))
                    say(f"Saved at step {standing.step:,}. The same command resumes.")
                    break

    def _reason_to_stop(self) -> str | None:
        if self._standing.validations_since_best >= self._config.patience:
            return f"no gain in {self._standing.validations_since_best} validations (--patience)"
        if 0 < self._config.max_steps <= self._standing.step:
            return f"it reached step {self._standing.step:,} (--max-steps)"
        return None

    def _update(self, examples: Sequence[Example]) -> None:
        batch = make_batch(examples, self._rows)
        self._state, totals = self._train_step(self._state, self._frozen, self._table, batch)
        self._standing.step += 1
        self._standing.loss += self._finite(float(totals.loss))
        self._standing.tokens += int(totals.tokens)

    def _perplexity(self) -> float:
        params = self._state.kept | self._frozen
        batches = (make_batch(examples, self._rows) for examples in group(self._task.valid, self._config.batch_size))
        loss, tokens = np.sum(jax.device_get([self._validation_step(params, batch) for batch in batches]), axis=0)
        with np.errstate(over="ignore"):
            return self._finite(float(np.exp(loss / tokens)))

    def _validate(self) -> None:
        standing, perplexity = self._standing, self._perplexity()
        best = standing.best_perplexity is None or perplexity < standing.best_perplexity
        row = {
            "step": standing.step,
            "epoch": round(standing.step / self._epoch_steps, 3),
            "seconds": round(time.monotonic() - self._started, 1),
            "learning_rate": float(learning_rate(self._config, self._state.step - 1)),
            "train_loss": standing.loss / standing.tokens,
            "valid_perplexity": perplexity,
            "best": best,
        }
        self._run.log(row)
        self._console.print(
            f"step {standing.step:,}  epoch {row['epoch']:.2f}  loss {row['train_loss']:.3f}  "
            f"validation perplexity {perplexity:.3f}{' (best)' if best else ''}  {row['seconds']:.0f} s"
        )
        standing.validations += 1
        standing.validations_since_best = 0 if best else standing.validations_since_best + 1
        standing.best_perplexity = perplexity if best else standing.best_perplexity
        standing.loss, standing.tokens = 0.0, 0
        self._save(model=best)

    def _save(self, *, model: bool) -> None:
        """The model goes first: if the checkpoint is lost, its steps are run again and give the same model."""
        if model:
            save_model(dataclasses.replace(self._task.start, params=self._state.kept | self._frozen), self._run.model)
        self._standing.seconds = time.monotonic() - self._started
        self._run.checkpoints.save(self._state, dataclasses.asdict(self._standing))

    def _finite(self, value: float) -> float:
        if not math.isfinite(value):
            kept = f"; the best model so far is in {self._run.path}" if has_model(self._run.model) else ""
            raise SoftgradeError(
                f"the loss is {value} at step {self._standing.step}: try a lower --learning-rate{kept}"
            )
        return value
