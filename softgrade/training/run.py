"""One training run, from its config to its folder."""

from softgrade.config import Config
from softgrade.corpus.splits import Splits
from softgrade.lexical.loss import Weighting
from softgrade.models.folder import load_model
from softgrade.training.loop import Trainer
from softgrade.training.preparation import prepare, with_shape_of
from softgrade.training.run_folder import claim


def run_training(config: Config, splits: Splits, weighting: Weighting) -> None:
    initial = None if config.init is None else load_model(config.init)
    if initial:
        config = with_shape_of(config, initial)
    with claim(config, splits, getattr(weighting, "__name__", type(weighting).__name__)) as run:
        Trainer(config, prepare(config, splits, initial), weighting, run).train()
