"""What a study's TOML file says: its data, systems, seeds and test sets."""

import pkgutil
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from softgrade.config import Config, make_config
from softgrade.errors import SoftgradeError
from softgrade.text.files import read_toml
from softgrade.text.grades import parse_grade

STARTER = Path(__file__).with_name("starter.toml")
STARTER_RESULTS = Path(__file__).with_name("results")
PAPERS_SYSTEMS = S2S, GRADE, TFIDF, PPMI = "s2s", "s2s+grade", "s2s+grade+TFIDF", "s2s+grade+PPMI"
TOKEN_ONLY = ", token only"  # Ends the names of those four when they have no help that the paper's models lack.
OWN, EVERY_GRADE = "corpus", "every grade"  # The test sets that each study has.

_STUDY_KEYS = {
    "data": str,
    "preset": str,
    "seeds": list,
    "baseline": str,
    "sari": str,
    "lowercase": bool,
    "meaning": bool,
    "settings": dict,
    "systems": dict,
    "tests": dict,
}
_SYSTEM_KEYS = {
    "seeds": list,
    "against": str,
    "weighting": str,
    "shuffled": bool,
    "model_of": str,
    "pmi_bias": int | float,
}
_SET_BY_THE_STUDY = {"data", "out", "seed", "preset"}


def slug(name: str) -> str:
    """As part of a file's name."""
    return re.sub(r"[^\w+.]+", "-", name.lower()).strip("-.")


@dataclass(frozen=True, kw_only=True)
class System:
    settings: Mapping[str, Any] = field(default_factory=dict)  # Of `train`.
    seeds: Sequence[int] | None = None  # In place of the study's.
    against: str | None = None  # A system to compare it with, besides the baseline.
    weighting: Callable[..., Any] | None = None
    shuffled: bool = False  # Each word takes another's row of the table.
    model_of: str | None = None  # It decodes with that system's models, and trains none.
    pmi_bias: float = 0.0  # Times each token's PMI, added to its logit in search.


@dataclass(frozen=True)
class OtherTest:
    data: str  # "onestopenglish", "asset", "turkcorpus", or what `train --data` takes.
    grade: int | None = None  # For the two benchmarks, which have none.


@dataclass(frozen=True, kw_only=True)
class Study:
    systems: Mapping[str, System]
    data: str | None = None
    preset: str = "small"
    seeds: Sequence[int] = (0, 1, 2)
    baseline: str = GRADE
    sari: str = "easse"
    lowercase: bool = False
    meaning: bool = False  # Have the verifier read each run's outputs for the corpus's own test set.
    settings: Mapping[str, Any] = field(default_factory=dict)
    tests: Mapping[str, OtherTest] = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Every mistake is refused before the first run starts."""
        if self.baseline not in self.systems:
            raise SoftgradeError(f"the baseline, {self.baseline}, is not one of the systems")
        if self.sari not in ("easse", "star"):
            raise SoftgradeError(f"sari must be easse or star, not {self.sari!r}")
        for names in ([*self.systems, "source", "reference"], [*self.tests, OWN, EVERY_GRADE]):
            if len({*map(slug, names), ""}) <= len(names):
                raise SoftgradeError(f"these names must differ in their letters or digits: {', '.join(names)}")
        for name in self.systems:
            try:
                self._check(name)
            except SoftgradeError as error:
                raise SoftgradeError(f"system {name}: {error}") from None

    def _check(self, name: str) -> None:
        system, seeds = self.systems[name], self.seeds_of(name)
        if system.model_of is not None:
            if system.model_of not in self.systems or self.systems[system.model_of].model_of:
                raise SoftgradeError(f"model_of must name a system that trains, not {system.model_of!r}")
            if system.settings or system.weighting or system.shuffled:
                raise SoftgradeError("it uses another's models, so it can have only seeds and pmi_bias")
        if fixed := _SET_BY_THE_STUDY.intersection([*self.settings, *system.settings]):
            raise SoftgradeError(f"{min(fixed)} is set for the whole study, and not among its settings")
        if not [self.config(name, seed) for seed in seeds] or len(set(seeds)) < len(seeds):
            raise SoftgradeError("seeds must be a list of different whole numbers")
        if not set(seeds) <= set(self.seeds_of(self.baseline)):
            raise SoftgradeError("it has a seed that the baseline lacks, and runs are compared seed by seed")

    def seeds_of(self, name: str) -> Sequence[int]:
        own = self.systems[name].seeds
        return self.seeds if own is None else own

    def trainer_of(self, name: str) -> str:
        """The system whose models it decodes with."""
        return self.systems[name].model_of or name

    def config(self, name: str, seed: int) -> Config:
        settings = {**self.settings, **self.systems[self.trainer_of(name)].settings}
        return make_config(self.preset, data=self.data, seed=seed, **settings)

    def only(self, *names: str) -> "Study":
        """With the baseline, and any system whose models they use or that they are compared against."""
        if unknown := [name for name in names if name not in self.systems]:
            raise SoftgradeError(f"there is no system {unknown[0]!r}: choose from {'; '.join(self.systems)}")
        kept = {self.baseline, *names, *map(self.trainer_of, names), *(self.systems[name].against for name in names)}
        return replace(self, systems={name: system for name, system in self.systems.items() if name in kept})

    def with_seeds(self, seeds: Sequence[int]) -> "Study":
        """For every system."""
        systems = {name: replace(system, seeds=None) for name, system in self.systems.items()}
        return replace(self, seeds=seeds, systems=systems)

    def within(self, runs: Collection[tuple[str, int]]) -> "Study":
        """Only these systems and seeds, as far as the baseline has the seed too."""
        kept = {
            name: [seed for seed in self.seeds_of(name) if all((one, seed) in runs for one in needed)]
            for name in self.systems
            for needed in [(name, self.baseline, self.trainer_of(name))]
        }
        if not kept[self.baseline]:
            raise SoftgradeError(f"there are no tables yet, since no run of the baseline, {self.baseline}, is finished")
        return replace(
            self, systems={name: replace(self.systems[name], seeds=seeds) for name, seeds in kept.items() if seeds}
        )

    def adding(
        self,
        name: str,
        weighting: Callable[..., Any] | None = None,
        seeds: Sequence[int] | None = None,
        **settings: Any,
    ) -> "Study":
        if name in self.systems:
            raise SoftgradeError(f"there is already a system {name!r}")
        return replace(
            self, systems={**self.systems, name: System(settings=settings, weighting=weighting, seeds=seeds)}
        )


def read_study(path: str | Path = STARTER) -> Study:
    stated = read_toml(path)
    try:
        stated = _typed(stated, _STUDY_KEYS, "the study")
        systems = {name: _system(name, table) for name, table in stated.get("systems", {}).items()}
        for name, system in systems.items():
            if system.against not in (None, *systems):
                raise SoftgradeError(f"system {name}: against must name a system, not {system.against!r}")
        tests = {name: _test(name, table) for name, table in stated.get("tests", {}).items()}
        stated.update(systems=systems, tests=tests, settings=_named(stated.get("settings", {})))
        return Study(**stated)
    except SoftgradeError as error:
        raise SoftgradeError(f"{path}: {error}") from None


def _named(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.replace("-", "_"): value for key, value in table.items()}


def _typed(table: Any, types: Mapping[str, Any], what: str, *, others: bool = False) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise SoftgradeError(f"{what} must be a table, not {table!r}")
    for key, value in _named(table).items():
        if key not in types and not others:
            raise SoftgradeError(f"{what} has no key {key!r}: it takes {', '.join(types)}")
        if not isinstance(value, types.get(key, object)):
            raise SoftgradeError(f"in {what}, {key} cannot be {value!r}")
    return _named(table)


def _system(name: str, table: Any) -> System:
    settings = _typed(table, _SYSTEM_KEYS, f"system {name}", others=True)
    own = {key: settings.pop(key) for key in _SYSTEM_KEYS if key in settings}
    if "weighting" in own:
        try:
            own["weighting"] = pkgutil.resolve_name(own["weighting"])
        except (ImportError, AttributeError, ValueError) as error:
            raise SoftgradeError(f"system {name}: weighting must be MODULE:FUNCTION ({error})") from None
    return System(settings=settings, **own)


def _test(name: str, table: Any) -> OtherTest:
    stated = _typed(table, {"data": str, "grade": int}, f"test {name}")
    if "data" not in stated or ("grade" in stated) != (stated["data"] in ("asset", "turkcorpus")):
        raise SoftgradeError(f"test {name} needs data; and a grade if, and only if, that is asset or turkcorpus")
    return OtherTest(stated["data"], parse_grade(stated["grade"]) if "grade" in stated else None)
