"""The loop around the step: batches in a fixed order, validation, early stopping and saving."""

import dataclasses
import math
import os
import signal
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

import jax
import numpy as np
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from softgrade.config import Config
from softgrade.corpus.batches import Epochs, Group, make_batch
from softgrade.devices import AXIS, Devices
from softgrade.errors import SoftgradeError, warn
from softgrade.lexical.loss import Weighting
from softgrade.models.folder import save_model
from softgrade.models.precision import in_precision
from softgrade.models.stored import has_model
from softgrade.training import hosts
from softgrade.training.compiling import CompiledStep
from softgrade.training.interrupts import deferred_interrupts
from softgrade.training.preparation import Task
from softgrade.training.run_folder import RunFolder
from softgrade.training.step import Totals, learning_rate, start_state, train_step, validation_step

_STEPS_BETWEEN_ASKING = 10  # Whether any process was interrupted.
_MOST_UNWATCHED_EPOCHS = 20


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
    sample_weight: float | None = None  # Tells one weighting from another of the same name.


class Trainer:
    def __init__(self, config: Config, task: Task, weighting: Weighting, run: RunFolder) -> None:
        self._config, self._task, self._run = config, task, run
        self._console = Console(
            stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True, quiet=not hosts.is_first()
        )
        self._devices = devices = Devices(jax.devices())
        self._epochs = Epochs(task.train, config.batch_size)
        self._valid = Epochs(task.valid, config.batch_size).one()

        model = task.start.model
        trainable, frozen = model.partition(task.start.params)
        self._frozen, self._table = devices.replicate((in_precision(frozen, config.precision), task.table))
        self._state, self._standing = devices.replicate(start_state(config, trainable)), Standing()
        if restored := run.checkpoints.restore(self._state):
            self._state, self._standing = restored[0], Standing(**restored[1])
        self._check_weighting(weighting)
        self._unread: deque[Totals] = deque()
        hosts.on_first(lambda: run.rewind_log(self._standing.validations))

        # Processes must compile in the same order, since on GPUs they share the work.
        self._compilers = ThreadPoolExecutor(1 if jax.process_count() > 1 else min(os.cpu_count() or 1, 8))
        compiled = partial(CompiledStep, devices=devices, batch_size=config.batch_size, compilers=self._compilers)
        step = partial(train_step, model=model, config=config, weighting=weighting, axis_name=AXIS)
        arguments = (self._state, self._frozen, self._table)
        self._train_step = compiled(devices.jit(step, whole=3, sums=True, donate_first=True), arguments)
        score = partial(validation_step, model=model, precision=config.precision, axis_name=AXIS)
        self._validation_step = compiled(devices.jit(score, whole=1, sums=True), (self._state.kept | self._frozen,))
        self._started = time.monotonic() - self._standing.seconds

    def _check_weighting(self, weighting: Weighting) -> None:
        """In a notebook, a function is often edited and keeps its name."""
        examples, widths = next(self._epochs.shuffled(self._config.seed, 0))
        batch = make_batch(examples, self._config.batch_size, widths)
        weights = np.asarray(jax.jit(weighting)(self._task.table, batch), float)
        weights = np.broadcast_to(weights, batch.target.shape)[batch.target_mask]
        stored, found = self._standing.sample_weight, float(np.average(weights, weights=np.arange(len(weights)) + 1))
        if stored is not None and not math.isclose(stored, found, rel_tol=1e-5):
            raise SoftgradeError(f"{self._run.path} holds a run with other weights: choose another --out, or remove it")
        self._standing.sample_weight = found

    def train(self) -> None:
        config, standing, say = self._config, self._standing, self._console.print
        if reason := self._reason_to_stop():
            say(f"{self._run.path} is already trained: {reason}. Raise that setting to go on, or choose another --out.")
            return
        parameters = sum(array.size for array in jax.tree.leaves(self._state.params))
        say(f"Training {parameters:,} parameters on {self._task.start.origin[-1]}, on {self._devices}.")
        if standing.step:
            say(f"Resuming {self._run.path} from step {standing.step:,}.")
        else:
            self._warn_of_late_validation()
        ahead = config.max_steps - standing.step if config.max_steps else self._epochs.steps
        try:
            groups = self._epochs.shuffled(config.seed, standing.step)
            self._train_step.expect(islice(groups, min(ahead, self._epochs.steps)))
            self._validation_step.expect(self._valid)
            self._take_steps()
        finally:
            self._compilers.shutdown(cancel_futures=True)

    def _warn_of_late_validation(self) -> None:
        """Only validated weights are kept, and a small corpus is learnt by heart long before the usual first time."""
        every, steps = self._config.validate_every, self._epochs.steps
        if (epochs := min(every, self._config.max_steps or every) // steps) > _MOST_UNWATCHED_EPOCHS:
            warn(
                f"with so few pairs, the first validation comes after {epochs:,} epochs, when the model may have "
                f"overfitted: try --validate-every {5 * steps}"
            )

    def _take_steps(self) -> None:
        config, standing, say = self._config, self._standing, self._console.print
        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        progress = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)
        with deferred_interrupts() as interrupted, progress:
            bar = progress.add_task("compiling", total=config.max_steps or None, completed=standing.step)
            for group in self._epochs.shuffled(config.seed, standing.step):
                self._update(group)
                if standing.tokens:
                    shown = f"loss {standing.loss / standing.tokens:.2f}"
                    progress.update(bar, completed=standing.step, description=shown)
                if standing.step % (config.validate_every or self._epochs.steps) == 0 or self._reason_to_stop():
                    self._validate()
                if reason := self._reason_to_stop():
                    say(f"Stopped: {reason}. The best validation perplexity was {standing.best_perplexity:.3f}.")
                    break
                may_ask = jax.process_count() == 1 or standing.step % _STEPS_BETWEEN_ASKING == 0
                if may_ask and hosts.anyone(bool(interrupted)):
                    self._read_losses()
                    self._save(model=standing.best_perplexity is None)
                    say(f"Saved at step {standing.step:,}. The same command resumes.")
                    interrupted.append(signal.SIGINT)  # Another process may have had the signal.
                    break

    def _reason_to_stop(self) -> str | None:
        if self._standing.validations_since_best >= self._config.patience:
            return f"no gain in {self._standing.validations_since_best} validations (--patience)"
        if 0 < self._config.max_steps <= self._standing.step:
            return f"it reached step {self._standing.step:,} (--max-steps)"
        return None

    def _update(self, group: Group) -> None:
        self._state, totals = self._train_step(self._state, self._frozen, self._table, group=group)
        self._standing.step += 1
        self._unread.append(totals)
        self._read_losses(leave=1)

    def _read_losses(self, leave: int = 0) -> None:
        """Reading a loss waits for its step. One is left unread, so that the devices always have the next in hand."""
        while len(self._unread) > leave:
            loss, tokens = jax.device_get(self._unread.popleft())
            self._standing.loss += self._finite(float(loss), self._standing.step - len(self._unread))
            self._standing.tokens += int(tokens)

    def _perplexity(self) -> float:
        params = self._state.kept | self._frozen
        loss, tokens = np.sum([jax.device_get(self._validation_step(params, group=group)) for group in self._valid], 0)
        with np.errstate(over="ignore"):
            return self._finite(float(np.exp(loss / tokens)), self._standing.step)

    def _validate(self) -> None:
        self._read_losses()
        standing, perplexity = self._standing, self._perplexity()
        best = standing.best_perplexity is None or perplexity < standing.best_perplexity
        row = {
            "step": standing.step,
            "epoch": round(standing.step / self._epochs.steps, 3),
            "seconds": round(time.monotonic() - self._started, 1),
            "learning_rate": float(learning_rate(self._config, standing.step - 1)),
            "train_loss": standing.loss / standing.tokens,
            "valid_perplexity": perplexity,
            "best": best,
        }
        hosts.on_first(lambda: self._run.log(row))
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
            trained = dataclasses.replace(self._task.start, params=self._state.kept | self._frozen)
            hosts.on_first(lambda: save_model(trained, self._run.model))
        self._standing.seconds = time.monotonic() - self._started
        self._run.checkpoints.save(self._state, dataclasses.asdict(self._standing))

    def _finite(self, value: float, step: int) -> float:
        if not math.isfinite(value):
            kept = f"; the best model so far is in {self._run.path}" if has_model(self._run.model) else ""
            raise SoftgradeError(f"the loss is {value} at step {step}: try a lower --learning-rate{kept}")
        return value
