"""Rewrite English text for a chosen US school grade. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING, Any

from softgrade.api import check, fit, load, score
from softgrade.config import Config, make_config
from softgrade.engines.protocol import Candidate, Engine, Request
from softgrade.errors import SoftgradeError, SoftgradeWarning
from softgrade.progress import Cancelled, Progress
from softgrade.verification.protocol import Fault, Verdict, Verifier

if TYPE_CHECKING:
    from softgrade.lexical.loss import weighted_cross_entropy
    from softgrade.lexical.table import weight_table

__version__ = "0.1.0"
__all__ = [
    "Cancelled",
    "Candidate",
    "Config",
    "Engine",
    "Fault",
    "Progress",
    "Request",
    "SoftgradeError",
    "SoftgradeWarning",
    "Verdict",
    "Verifier",
    "check",
    "fit",
    "load",
    "make_config",
    "score",
    "weight_table",
    "weighted_cross_entropy",
]

_NEEDING_JAX = {"weight_table": "softgrade.lexical.table", "weighted_cross_entropy": "softgrade.lexical.loss"}


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name not in _NEEDING_JAX:
        raise AttributeError(f"module 'softgrade' has no attribute {name!r}")
    return getattr(import_module(_NEEDING_JAX[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
