"""A run's state, and the things that change it: an update, a validation and a save. `loop.py` decides when."""

import dataclasses
import math
import time
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import numpy as np

from softgrade.config import Config
from softgrade.corpus.batches import Epochs, Example, Group, make_batch
from softgrade.corpus.even_batches import EvenEpochs
from softgrade.devices import Devices
from softgrade.errors import SoftgradeError
from softgrade.lexical.loss import Weighting
from softgrade.models.folder import save_model
from softgrade.models.precision import in_precision
from softgrade.models.stored import has_model
from softgrade.training import hosts
from softgrade.training.compiling import CompiledStep
from softgrade.training.preparation import Task
from softgrade.training.run_folder import RunFolder
from softgrade.training.step import Totals, learning_rate, start_state, train_step, validation_step, weights_of

_SHAPES_ON_AN_ACCELERATOR = 2  # There, padding is cheap and compiling is slow. On a CPU it is the other way round.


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
    """Starts from the task's weights or, if the run folder has one, from its checkpoint."""

    def __init__(self, config: Config, task: Task, weighting: Weighting, run: RunFolder) -> None:
        self.config, self.run = config, run
        self.devices = devices = Devices(jax.devices())
        model = task.start.model
        self.epochs = self._epochs_of(task.train, model.packs_tokens)
        self.valid = self._epochs_of(task.valid, model.packs_tokens).one()

        trainable, frozen = model.partition(task.start.params)
        # Nothing here keeps the task's own weights: in bfloat16 or on an accelerator, they would be a second copy.
        self.description = dataclasses.replace(task.start, params={})
        self._frozen = devices.replicate(in_precision(frozen, config.precision))
        self._table = devices.replicate(task.table)
        self._state = devices.replicate(start_state(config, trainable))
        self.standing = Standing()
        if restored := run.checkpoints.restore(self._state):
            self._state, self.standing = restored[0], Standing(**restored[1])
        self._check_weighting(weighting, task)
        self._unread: deque[Totals] = deque()
        hosts.on_first(lambda: run.open_log(self.standing.validations))

        step = partial(train_step, model=model, config=config, weighting=weighting)
        arguments = (self._state, self._frozen, self._table)
        self.train_step = CompiledStep(step, arguments, devices, config.batch_size, updates_first=True)
        score = partial(validation_step, model=model, precision=config.precision)
        self.validation_step = CompiledStep(score, (self._state.kept | self._frozen,), devices, config.batch_size)
        self._started = time.monotonic() - self.standing.seconds

    @property
    def parameters(self) -> int:
        """How many numbers train."""
        return sum(array.size for array in jax.tree.leaves(self._state.params))

    def update(self, group: Group) -> None:
        """Takes one step on this batch."""
        self._state, totals = self.train_step(self._state, self._frozen, self._table, group=group)
        self.standing.step += 1
        self._unread.append(totals)
        self._read_losses(leave=1)

    def validate(self) -> dict[str, Any]:
        """Measures the perplexity, logs it and saves the run. Returns the row that it logged."""
        self._read_losses()
        standing, perplexity = self.standing, self._perplexity()
        best = standing.best_perplexity is None or perplexity < standing.best_perplexity
        row = {
            "step": standing.step,
            "epoch": round(standing.step / self.epochs.steps, 3),
            "seconds": round(time.monotonic() - self._started, 1),
            "learning_rate": float(learning_rate(self.config, standing.step - 1)),
            "train_loss": standing.loss / standing.tokens,
            "valid_perplexity": perplexity,
            "best": best,
        }
        hosts.on_first(lambda: self.run.log(row))
        standing.validations += 1
        standing.validations_since_best += 1
        if best:
            standing.best_perplexity, standing.validations_since_best = perplexity, 0
        standing.loss, standing.tokens = 0.0, 0
        self.save(model=best)
        return row

    def save(self, *, model: bool) -> None:
        """Writes the checkpoint and, with `model`, the present weights as the run's model."""
        self._read_losses()
        # The model goes first: if the checkpoint is lost, its steps are run again and give the same model.
        if model:
            trained = dataclasses.replace(self.description, params=self._state.kept | self._frozen)
            hosts.on_first(lambda: save_model(trained, self.run.model))
        self.standing.seconds = time.monotonic() - self._started
        self.run.checkpoints.save(self._state, dataclasses.asdict(self.standing))

    def _epochs_of(self, examples: list[Example], packed: bool) -> Epochs:
        size = self.config.batch_size
        if packed:
            return EvenEpochs(examples, size, rows_per_device=self.devices.rows(size) // len(self.devices))
        return Epochs(examples, size, _SHAPES_ON_AN_ACCELERATOR if self.devices.are_accelerators else None)

    def _check_weighting(self, weighting: Weighting, task: Task) -> None:
        """In a notebook, a function is often edited and keeps its name. So its weights for one batch are compared."""
        # Checkpoints store the result, so the batch must be the same for every kind of model and device.
        group = next(Epochs(task.train, self.config.batch_size).shuffled(self.config.seed, 0))
        batch = make_batch(group.examples, self.config.batch_size, group.widths)
        weights = np.asarray(jax.jit(partial(weights_of, weighting))(task.table, batch), float)[batch.target_mask]
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise _bad_weights(self.standing.step + 1)
        found = float(np.average(weights, weights=np.arange(len(weights)) + 1))  # So that their order counts too.
        stored = self.standing.sample_weight
        if stored is not None and not math.isclose(stored, found, rel_tol=1e-5):
            raise SoftgradeError(f"{self.run.path} holds a run with other weights: choose another --out, or remove it")
        self.standing.sample_weight = found

    def _read_losses(self, leave: int = 0) -> None:
        """Reading a loss waits for its step. With one left unread, the devices always have the next step in hand."""
        while len(self._unread) > leave:
            totals = jax.device_get(self._unread.popleft())
            step = self.standing.step - len(self._unread)
            if totals.bad_weights:
                raise _bad_weights(step)
            self.standing.loss += self._finite(float(totals.loss), step)
            self.standing.tokens += int(totals.tokens)

    def _perplexity(self) -> float:
        params = self._state.kept | self._frozen
        batches = [jax.device_get(self.validation_step(params, group=group)) for group in self.valid]
        loss = sum(float(totals.loss) for totals in batches)
        tokens = sum(int(totals.tokens) for totals in batches)
        with np.errstate(over="ignore"):
            return self._finite(float(np.exp(loss / tokens)), self.standing.step)

    def _finite(self, value: float, step: int) -> float:
        if not math.isfinite(value):
            kept = f"; the best model so far is in {self.run.path}" if has_model(self.run.model) else ""
            raise SoftgradeError(f"the loss is {value} at step {step}: try a lower --learning-rate{kept}")
        return value


def _bad_weights(step: int) -> SoftgradeError:
    return SoftgradeError(f"the weighting gave a weight that is negative or not finite, at step {step:,}")
