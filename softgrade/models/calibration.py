"""How far a model's confidence can be trusted. `leveling.risk` applies it."""

from collections.abc import Mapping
from typing import NamedTuple


class Calibration(NamedTuple):
    intercept: float
    weights: Mapping[str, float]
    most_risk: float  # A riskier rewrite is refused.
