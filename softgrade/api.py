"""load, fit and score. JAX is imported only by the calls that need it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from softgrade.config import Config

if TYPE_CHECKING:
    from softgrade.leveling.simplifier import Simplifier
    from softgrade.lexical.loss import Weighting


def load(model: str | Path | None = None, *, precision: str = "float32") -> "Simplifier":
    """A run folder's best model, a model folder, "t5" or "bilstm". `precision` may be "bfloat16".

    The default is the model that SOFTGRADE_MODEL names, or else "bilstm".
    """
    from softgrade.leveling.simplifier import Simplifier
    from softgrade.models.folder import load_model

    return Simplifier(load_model(model, precision))


def fit(config: Config, weighting: "Weighting | None" = None) -> "Simplifier":
    """Trains, or resumes, the run that `config` describes, and gives its best model.

    Args:
        config: from `make_config`.
        weighting: `(table, batch) -> weights`, in the shape of `batch.target`. It runs inside the jitted step.
            The default is the paper's, `table[batch.target, batch.grade[:, None]]`.
    """
    from softgrade.corpus.splits import load_splits

    splits = load_splits(config.data, config.encoding)  # A mistake in them need not wait for JAX.
    from softgrade.lexical.loss import gather_weights
    from softgrade.training.run import run_training

    run_training(config, splits, weighting or gather_weights)
    return load(config.run_folder)


def score(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    sari: str = "easse",
    lowercase: bool = False,
    grades: Sequence[int] | None = None,
    train_data: str | Path | None = None,
) -> dict[str, Any]:
    """The scores that `softgrade evaluate --json` prints.

    Args:
        sources: the inputs, one for each output.
        outputs: the system's.
        references: one list for each reference, as long as `outputs`, as in sacreBLEU and EASSE.
        sari: "easse", or "star" for the paper's scale.
        lowercase: for BLEU. SARI is always lowercased.
        grades: each output's target grade, for the grade MAE.
        train_data: the pair file or folder whose targets give the counts for MPMI.

    >>> round(score(["The feline slept."], ["The cat slept."], [["The cat slept."]])["sari_add"])
    100
    """
    from softgrade.lexical.counts import WordCounts
    from softgrade.metrics.scores import all_scores
    from softgrade.text.grades import parse_grade

    counts = None if train_data is None else WordCounts.in_data(train_data)
    parsed = None if grades is None else [parse_grade(grade) for grade in grades]
    return all_scores(sources, outputs, references, sari=sari, lowercase=lowercase, grades=parsed, counts=counts)
