"""Train, decode and measure each of a study's runs that is not yet done."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

import filelock
import jax

from data_prep.newsela import PAPERS_COUNTS, newsela
from experiments.study.held_out import sets_of, write_lines
from experiments.study.measures import Measures
from experiments.study.plan import EVERY_GRADE, OWN, Study, slug
from experiments.study.report import Report
from experiments.study.results import Results
from experiments.study.weightings import mean_weights, pmi_bias, shuffled
from softgrade.cli.terminal import showing_progress, tell
from softgrade.cli.train import watching_training
from softgrade.config import DEFAULTS, Config
from softgrade.corpus.pair_files import write_splits
from softgrade.corpus.pairs import digest
from softgrade.corpus.splits import load_splits
from softgrade.engines.jax_engine import JaxEngine
from softgrade.leveling.raw import rewrite_pairs
from softgrade.lexical.counts import WordCounts, graded_texts
from softgrade.lexical.loss import Weighting, gather_weights, rewarding_new_words
from softgrade.models.folder import load_model
from softgrade.models.stored import IN_RUN_FOLDER, has_model
from softgrade.text.files import read_lines
from softgrade.training.preparation import prepare
from softgrade.training.run import run_training
from softgrade.verification.checking import IntactJudge

_NEWSELA = "newsela:"


def run_study(
    study: Study, out: str | Path, *, split: str = "test", reuse: str | Path | None = None, so_far: bool = False
) -> Report:
    """Writes `models/`, and for the split `outputs/` and `results/`. Several processes can share one folder's work.

    Args:
        study: from `read_study`.
        out: the folder.
        split: "test", or "valid" for choosing settings.
        reuse: another results folder. A run that it has measured, with the same settings and data, is not trained.
        so_far: train and decode nothing, and make the tables from the runs that are finished.
    """
    runner = _Runner(_with_pair_files(study, Path(out)), Path(out), split, Path(reuse) if reuse else None)
    # Seed by seed, so that an unfinished study has whole sets of systems.
    runs = sorted(((name, seed) for name in study.systems for seed in study.seeds_of(name)), key=lambda run: run[1])
    if so_far:
        finished = {run: found for run in runs if (found := runner.finished(*run))}
        study = study.within(finished)
        measures = {(name, seed): finished[name, seed] for name in study.systems for seed in study.seeds_of(name)}
    else:
        done = {run: runner.measures(*run, wait=False) for run in runs}
        measures = {run: found for run in runs if (found := done[run] or runner.measures(*run, wait=True))}
    if not_run := [run for run in runs if run not in measures]:
        tell("not yet in the tables", "; ".join(f"{name}, seed {seed}" for name, seed in not_run))
    report = Report(Results(study, split, runner.sets, runner.counts, measures, not_run), runner.results)
    report.write()
    return report


def _with_pair_files(study: Study, out: Path) -> Study:
    if not (study.data or "").startswith(_NEWSELA):
        return study
    splits = newsela(Path(str(study.data).removeprefix(_NEWSELA)).expanduser())
    sizes = (f"{split} {len(pairs):,} (the paper's: {PAPERS_COUNTS[split]:,})" for split, pairs in splits.items())
    tell("Newsela's pairs", ", ".join(sizes))
    write_splits(out / "newsela", splits)
    return replace(study, data=str(out / "newsela"))


class _Runner:
    def __init__(self, study: Study, out: Path, split: str, reuse: Path | None) -> None:
        self._study, self._out, self._reuse = study, out, reuse
        suffix = "" if split == "test" else f"-{split}"
        self._outputs, self.results = out / f"outputs{suffix}", out / f"results{suffix}"
        shared = study.config(study.baseline, 0)
        self._splits = load_splits(study.data, shared.encoding)
        self.counts = WordCounts.of(graded_texts(self._splits.train, shared.count_sides), shared.count_sides)
        self.sets = sets_of(study, self._splits, split)
        for name, test in self.sets.items():
            test.write(self._outputs / slug(name))
        tests = {name: [digest(test.pairs), test.references, test.examples] for name, test in self.sets.items()}
        scoring = [study.sari, study.lowercase, shared.count_sides]
        self._shared = json.dumps([digest(self._splits.train, self._splits.valid), tests, scoring], sort_keys=True)

    def _config(self, name: str, seed: int) -> Config:
        folder = self._out / "models" / f"{slug(self._study.trainer_of(name))}.seed-{seed}"
        return replace(self._study.config(name, seed), out=str(folder))

    def _weighting(self, name: str, seed: int) -> Weighting:
        system = self._study.systems[self._study.trainer_of(name)]
        weighting = system.weighting or gather_weights
        return shuffled(weighting, seed) if system.shuffled else weighting

    def _fingerprint(self, name: str, seed: int) -> str:
        """Settings at their defaults are left out, so that a new setting leaves old results valid."""
        settings = asdict(replace(self._study.config(name, seed), data=None)).items() - DEFAULTS.items()
        trainer = self._study.systems[self._study.trainer_of(name)]
        own = [sorted(settings), bool(trainer.weighting), trainer.shuffled, float(self._study.systems[name].pmi_bias)]
        return hashlib.sha256((self._shared + json.dumps(own)).encode()).hexdigest()

    def measures(self, name: str, seed: int, *, wait: bool) -> Measures | None:
        """None if another process has the run in hand."""
        folder = self._config(name, seed).run_folder
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(folder / ".study.lock").acquire(blocking=wait)
        except filelock.Timeout:
            return None
        with lock:
            if found := self.finished(name, seed):
                return found
            tell("running", f"{name}, seed {seed}")
            with watching_training() as on_progress:
                run_training(self._config(name, seed), self._splits, self._weighting(name, seed), None, on_progress)
            found = self._measure(name, seed)
            found.save(self._path(name, seed))
            jax.clear_caches()  # Dozens of runs would each keep their compiled code.
            return found

    def _path(self, name: str, seed: int) -> Path:
        return self.results / "runs" / f"{slug(name)}.seed-{seed}.npz"

    def finished(self, name: str, seed: int) -> Measures | None:
        config, path = self._config(name, seed), self._path(name, seed)
        places = [path]
        own_code = self._study.systems[self._study.trainer_of(name)].weighting is not None
        if self._reuse and not own_code:
            places.append(self._reuse / "runs" / path.name)
        for place in filter(Path.exists, places):
            if (found := Measures.load(place)).fingerprint != self._fingerprint(name, seed):
                tell("note", f"{place} is of other settings or data, so it is not used")
                continue
            if own_code:  # Only its run folder can tell whether the function has been edited.
                if not has_model(config.run_folder / IN_RUN_FOLDER):
                    return None
                run_training(config, self._splits, self._weighting(name, seed))
            if place != path:
                found.save(path)
            return found
        return None

    def _measure(self, name: str, seed: int) -> Measures:
        config = self._config(name, seed)
        trained = load_model(config.run_folder, config.precision)
        task = prepare(config, self._splits, trained)
        requests = {(pair.source, pair.grade): pair for test in self.sets.values() for pair in test.pairs}
        engine = JaxEngine(trained, bias=pmi_bias(task, self._study.systems[name].pmi_bias))
        with showing_progress() as on_progress:
            written = rewrite_pairs(engine, list(requests.values()), name, on_progress=on_progress)
        rewrites = dict(zip(requests, written, strict=True))
        outputs = {key: [rewrites[pair.source, pair.grade] for pair in test.pairs] for key, test in self.sets.items()}
        for key, lines in outputs.items():
            write_lines(self._outputs / slug(key) / f"{slug(name)}.seed-{seed}.txt", lines)
        weighting = rewarding_new_words(self._weighting(name, seed), config.new_word_weight)
        shown = self.sets[EVERY_GRADE].examples if EVERY_GRADE in self.sets else []
        with showing_progress() as on_progress:
            judges = {OWN: IntactJudge(on_progress)} if self._study.meaning else {}
            statistics = {
                key: test.statistics(outputs[key], self._study, self.counts, judges.get(key))
                for key, test in self.sets.items()
            }
        return Measures(
            statistics=statistics,
            fingerprint=self._fingerprint(name, seed),
            curve=[json.loads(line) for line in read_lines(config.run_folder / "metrics.jsonl")],
            mean_weights=mean_weights(weighting, task.table, task.train),
            examples=[outputs[EVERY_GRADE][place] for place in shown],
        )
