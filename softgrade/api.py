"""load, check, fit and score. JAX is imported only by the calls that need it."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from softgrade.config import Config
from softgrade.errors import SoftgradeError
from softgrade.progress import OnProgress, ignore_progress
from softgrade.verification.protocol import Verdict, Verifier

if TYPE_CHECKING:
    from softgrade.engines.protocol import Engine
    from softgrade.lexical.loss import Weighting
    from softgrade.simplifier import Simplifier
    from softgrade.training.own_table import OwnTable


def load(
    model: "str | Path | Engine | None" = None,
    *,
    precision: str | None = None,
    engine: str = "auto",
    endpoint: str | None = None,
    verifier: Verifier | None = None,
    on_progress: OnProgress = ignore_progress,
) -> "Simplifier":
    """A model, ready to rewrite text. Its first use may download it.

    Args:
        model: a bundled model's name, a run folder, a model folder, "hf:OWNER/NAME", or an `Engine` of your own.
            The default is the model that SOFTGRADE_MODEL names, or else the one that `softgrade decode` uses.
        precision: "float32", "bfloat16" or "int8". The default is the quickest that the engine has.
        engine: "auto", "jax" or "ctranslate2".
        endpoint: the address of an OpenAI-compatible server. `model` is then that server's name for its model.
        verifier: a `Verifier` of your own, in place of the rules and the learned verifier.
        on_progress: called with each `Progress`, here and in the result's calls. Raise `Cancelled` in it to stop.

    Returns:
        A `Simplifier`.

    >>> load("bilstm").rewrite(["The committee did not approve the proposal."], 4, raw=True)[0].output
    'The committee did not approve the plan.'
    """
    from softgrade.engines.loading import load_engine
    from softgrade.simplifier import Simplifier

    if model is None or isinstance(model, str | PathLike):
        model = load_engine(model, engine=engine, precision=precision, endpoint=endpoint, on_progress=on_progress)
    return Simplifier(model, verifier, on_progress)


@overload
def check(source: str, rewrite: str, *, on_progress: OnProgress = ...) -> Verdict: ...  # type: ignore[overload-overlap]
@overload
def check(source: Sequence[str], rewrite: Sequence[str], *, on_progress: OnProgress = ...) -> list[Verdict]: ...
def check(
    source: str | Sequence[str], rewrite: str | Sequence[str], *, on_progress: OnProgress = ignore_progress
) -> Verdict | list[Verdict]:
    """Whether a rewrite, by any system or person, keeps its source's meaning. Its first use downloads the verifier.

    Args:
        source: a sentence, or a list of them.
        rewrite: its rewrite, or a list of as many.
        on_progress: told of the download, and of how many pairs are done.

    Returns:
        A `Verdict`, or a list of them. It has `risk`, `intact` and `faults`; an intact rewrite has no faults.

    Example:
        softgrade.check("It cost $5.", "It cost $6.").faults[0].message  # "the rewrite turns $5 into $6"
    """
    from softgrade.verification.checking import check_pairs

    if isinstance(source, str) and isinstance(rewrite, str):
        return check_pairs([source], [rewrite], on_progress)[0]
    if isinstance(source, str) or isinstance(rewrite, str):
        raise SoftgradeError("give two texts, or two lists of texts")
    return check_pairs(source, rewrite, on_progress)


def fit(
    config: Config,
    weighting: "Weighting | None" = None,
    *,
    table: "OwnTable | None" = None,
    on_progress: OnProgress = ignore_progress,
) -> "Simplifier":
    """Trains, or resumes, the run that `config` describes.

    Args:
        config: from `make_config`.
        weighting: `(table, batch) -> weights`, in the shape of `batch.target`, finite and not negative. It runs
            inside the jitted step. The default is the paper's, `table[batch.target, batch.grade[:, None]]`.
        table: a weight table in place of the one that `config.loss` names. It is a graded word list,
            `{word: grade}`; or weights by word, `{word: {grade: weight}}`; or an array with a row for each of
            the model's tokens and 13 columns, of which column l is grade l.
        on_progress: is told of each step and validation. If it raises `Cancelled`, the run is saved and stops, as
            it does on `KeyboardInterrupt`. The same call then resumes it.

    Returns:
        The run's best model.

    Example:
        model = fit(make_config("small", out="runs/listed"), table={"big": 2, "enormous": 5})
    """
    from softgrade.corpus.splits import load_splits

    splits = load_splits(config.data, config.encoding)  # A mistake in them need not wait for JAX.
    from softgrade.lexical.loss import gather_weights
    from softgrade.training.run import run_training

    run_training(config, splits, weighting or gather_weights, table, on_progress)
    return load(config.run_folder, engine="jax")  # It is running already, and needs no converted copy of the model.


def score(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    sari: str = "easse",
    lowercase: bool = False,
    grades: Sequence[int] | None = None,
    train_data: str | Path | None = None,
    count_sides: str = "target",
    meaning: bool = False,
) -> dict[str, Any]:
    """The scores that `softgrade evaluate --json` prints.

    Args:
        sources: the inputs, one for each output.
        outputs: the system's.
        references: one list for each reference, as long as `outputs`, as in sacreBLEU and EASSE.
        sari: "easse", or "star" for the paper's scale.
        lowercase: for BLEU. SARI is always lowercased.
        grades: each output's target grade, for the grade MAE.
        train_data: the pair file or folder that gives the counts for MPMI.
        count_sides: MPMI's scale. "target" counts only the training targets, and "both" the sources too.
        meaning: add the share of the changed outputs that the verifier finds intact. The first time, it is downloaded.

    Returns:
        Each score by its name, and a "signature" that names their scales.

    >>> round(score(["The feline slept."], ["The cat slept."], [["The cat slept."]])["sari_add"])
    100
    """
    from softgrade.lexical.counts import WordCounts
    from softgrade.metrics.scores import Benchmark, all_scores
    from softgrade.text.grades import parse_grade
    from softgrade.verification.checking import IntactJudge

    counts = None if train_data is None else WordCounts.in_data(train_data, sides=count_sides)
    parsed = None if grades is None else [parse_grade(grade) for grade in grades]
    benchmark = Benchmark(
        sources=sources,
        references=references,
        grades=parsed,
        counts=counts,
        sari=sari,
        lowercase=lowercase,
        judge=IntactJudge() if meaning else None,
    )
    return all_scores(outputs, benchmark)
