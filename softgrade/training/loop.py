"""The loop around the step: when to compile, update, validate, report and stop."""

from functools import partial
from typing import Any

import jax

from softgrade.corpus.batches import Group
from softgrade.errors import warn
from softgrade.progress import Cancelled, OnProgress, Progress
from softgrade.training import hosts
from softgrade.training.background import Job
from softgrade.training.compiling import CompiledStep
from softgrade.training.trainer import Trainer

_STEPS_BETWEEN_ASKING = 10  # Whether any other process was told to stop.
_MOST_UNWATCHED_EPOCHS = 20


class Loop:
    """Trains until the run is finished, or until `on_progress` raises `Cancelled` or a `KeyboardInterrupt` comes.

    In those two cases the step in hand is finished and saved before the exception goes on to the caller.

    Example:
        Loop(Trainer(config, task, gather_weights, run), on_progress=print).run()
    """

    def __init__(self, trainer: Trainer, on_progress: OnProgress) -> None:
        self._trainer, self._on_progress = trainer, on_progress
        self._config, self._standing = trainer.config, trainer.standing
        self._interruption: BaseException | None = None
        self._step_in_hand: Job[Any] | None = None

    def run(self) -> None:
        """Returns only if the run is finished."""
        if reason := self._reason_to_stop():
            advice = "Raise that setting to go on, or choose another --out."
            self._report(f"{self._trainer.run.path} is already trained: {reason}. {advice}")
            return
        self._announce()
        try:
            self._take_steps()
        except (Cancelled, KeyboardInterrupt) as interruption:
            if self._interruption not in (None, interruption):
                raise  # A second interruption does not wait.
            self._interruption = interruption
            if self._step_in_hand:
                self._step_in_hand.settle()
            self._take_steps()  # As far as the next step at which all the processes can stop together.

        if reason := self._reason_to_stop():
            best = self._standing.best_perplexity
            self._report(f"Stopped: {reason}. The best validation perplexity was {best:.3f}.")
        else:
            self._save_unfinished()
            self._interruption = self._interruption or Cancelled("another process was told to stop")
        if self._interruption:
            raise self._interruption

    def _take_steps(self) -> None:
        """Until the run is finished or interrupted."""
        trainer = self._trainer
        for group in trainer.epochs.shuffled(self._config.seed, self._standing.step):
            if self._reason_to_stop() or self._was_interrupted():
                return
            validating = self._validates_at(self._standing.step + 1)
            self._compile(trainer.train_step, [group], "training")
            if validating:
                self._compile(trainer.validation_step, trainer.valid, "validation")
            self._step_in_hand = Job(partial(self._step, group, validating))
            row = self._step_in_hand.run(meanwhile=self._report)
            self._report(_described(row) if row else "")

    def _step(self, group: Group, validating: bool) -> dict[str, Any] | None:
        """A step and its validation belong together: a run that was saved between them would skip the validation."""
        self._trainer.update(group)
        return self._trainer.validate() if validating else None

    def _compile(self, step: CompiledStep, groups: list[Group], purpose: str) -> None:
        """XLA cannot be interrupted, so it works on a thread that can be left behind."""

        def report_and_maybe_give_up() -> None:
            self._report(stage="compiling")
            # Several processes compile together, so none of them may give up alone.
            if self._interruption and jax.process_count() == 1:
                raise self._interruption

        for group in groups:
            if not step.is_compiled(group):
                source, target = group.widths
                self._report(f"Compiling the {purpose} step for up to {source} + {target} tokens a pair.", "compiling")
                Job(partial(step.compile, group)).run(meanwhile=report_and_maybe_give_up)

    def _announce(self) -> None:
        trainer = self._trainer
        data = trainer.description.origin[-1]
        self._report(f"Training {trainer.parameters:,} parameters on {data}, on {trainer.devices}.")
        if self._standing.step:
            self._report(f"Resuming {trainer.run.path} from step {self._standing.step:,}.")
            return
        # Only validated weights are kept, and a small corpus is learnt by heart long before the usual first time.
        first_validation = min(self._config.validate_every, self._config.max_steps or self._config.validate_every)
        epochs = first_validation // trainer.epochs.steps
        if epochs > _MOST_UNWATCHED_EPOCHS:
            warn(
                f"with so few pairs, the first validation comes after {epochs:,} epochs, when the model may have "
                f"overfitted: try --validate-every {5 * trainer.epochs.steps}"
            )

    def _reason_to_stop(self) -> str | None:
        if self._standing.validations_since_best >= self._config.patience:
            return f"no gain in {self._standing.validations_since_best} validations (--patience)"
        if 0 < self._config.max_steps <= self._standing.step:
            return f"it reached step {self._standing.step:,} (--max-steps)"
        return None

    def _validates_at(self, step: int) -> bool:
        every = self._config.validate_every or self._trainer.epochs.steps
        return step % every == 0 or step == self._config.max_steps

    def _report(self, message: str = "", stage: str = "") -> None:
        """If the callback asks to stop, that is noted, and acted on between steps."""
        loss, tokens = self._standing.loss, self._standing.tokens
        if not stage:
            stage = f"loss {loss / tokens:.2f}" if tokens else "training"
        try:
            self._on_progress(Progress(stage, self._standing.step, self._config.max_steps or None, message))
        except Cancelled as interruption:
            self._interruption = self._interruption or interruption

    def _was_interrupted(self) -> bool:
        """In this process or any other."""
        if jax.process_count() > 1 and self._standing.step % _STEPS_BETWEEN_ASKING:
            return False
        return hosts.anyone(self._interruption is not None)

    def _save_unfinished(self) -> None:
        if self._standing.step:
            # Before the first validation there is no best model, and the present one is better than none.
            self._trainer.save(model=self._standing.best_perplexity is None)
            self._report(f"Saved at step {self._standing.step:,}. The same command resumes.")


def _described(row: dict[str, Any]) -> str:
    return (
        f"step {row['step']:,}  epoch {row['epoch']:.2f}  loss {row['train_loss']:.3f}  "
        f"validation perplexity {row['valid_perplexity']:.3f}{' (best)' if row['best'] else ''}  "
        f"{row['seconds']:.0f} s"
    )
