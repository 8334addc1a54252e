"""One training run, from its config to its folder."""

from softgrade.config import Config
from softgrade.corpus.splits import Splits
from softgrade.lexical.loss import Weighting
from softgrade.models.folder import load_model
from softgrade.progress import OnProgress, ignore_progress
from softgrade.training.loop import Loop
from softgrade.training.own_table import OwnTable, fingerprint
from softgrade.training.preparation import prepare, with_shape_of
from softgrade.training.run_folder import claim
from softgrade.training.trainer import Trainer


def run_training(
    config: Config,
    splits: Splits,
    weighting: Weighting,
    table: OwnTable | None = None,
    on_progress: OnProgress = ignore_progress,
) -> None:
    """Trains, or resumes, on pairs that are already read. The result is the run folder; `fit` explains the rest.

    Example:
        run_training(make_config("small"), load_splits(None), gather_weights)
    """
    initial = None if config.init is None else load_model(config.init, on_progress=on_progress, with_base=False)
    if initial:
        config = with_shape_of(config, initial)
    weighting_name = getattr(weighting, "__name__", type(weighting).__name__)
    if table is not None:
        weighting_name += f" over table {fingerprint(table)}"
    with claim(config, splits, weighting_name) as run:
        trainer = Trainer(config, prepare(config, splits, initial, table, on_progress), weighting, run)
        Loop(trainer, on_progress).run()
