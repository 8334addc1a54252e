"""From a model's name to an engine that runs it. An engine's module is imported only when it is chosen."""

import os
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from softgrade.config import default_model
from softgrade.engines.protocol import Engine
from softgrade.errors import SoftgradeError
from softgrade.progress import OnProgress, Progress, ignore_progress

if TYPE_CHECKING:
    from softgrade.models.stored import StoredModel

# Each value names a function `(model, precision, on_progress) -> Engine`. A new engine is one file and one line here.
ENGINES = {
    "jax": "softgrade.engines.jax_engine:load",
    "ctranslate2": "softgrade.engines.ct2.engine:load",
}


def load_engine(
    model: str | Path | None = None,
    *,
    engine: str = "auto",
    precision: str | None = None,
    endpoint: str | None = None,
    on_progress: OnProgress = ignore_progress,
) -> Engine:
    """Loads a model, downloading and preparing it if this is its first use.

    Args:
        model: a bundled model's name, a model folder, a run folder or hf:OWNER/NAME. None is the default model.
            With `endpoint`, it is the name that the server knows its model by.
        engine: a name in `ENGINES`. "auto" is CTranslate2 for a T5 on a CPU, and JAX for all else.
        precision: "float32", "bfloat16" (JAX only) or "int8" (CTranslate2 only). None is float32 with JAX, and int8
            with CTranslate2.
        endpoint: the address of an OpenAI-compatible server, which then does the writing.
        on_progress: told of downloading and preparing.

    Returns:
        The engine, ready to `generate`.

    >>> load_engine("bilstm").grades[0]
    2
    """
    if engine != "auto" and engine not in ENGINES:
        raise SoftgradeError(f"--engine must be one of auto, {', '.join(ENGINES)}, not {engine!r}")
    if endpoint is not None:
        if engine != "auto" or precision is not None:
            raise SoftgradeError("--engine and --precision don't go with --endpoint, where the server runs the model")
        return _chat_engine(endpoint, model, on_progress)
    model = default_model() if model is None else model
    if engine == "auto":
        from softgrade.models.stored import open_model  # It imports NumPy, which `--help` should not wait for.

        engine = automatic_engine(open_model(model, on_progress), precision)
    loaded: Engine = resolve_name(ENGINES[engine])(model, precision, on_progress)
    return loaded


def _chat_engine(endpoint: str, model: str | Path | None, on_progress: OnProgress) -> Engine:
    from softgrade.engines.chat.engine import ChatEngine

    name = model or os.environ.get("SOFTGRADE_MODEL")
    if not name:
        raise SoftgradeError("--endpoint needs --model NAME, the server's name for its model")
    engine = ChatEngine(endpoint, str(name))
    if not engine.destination.is_local:
        on_progress(Progress("connecting", message=f"The text will be sent to {engine.destination.server}."))
    return engine


def automatic_engine(stored: "StoredModel", precision: str | None = None) -> str:
    """The name of the engine that "auto" stands for, given a model and the precision that was asked for."""
    if stored.architecture != "t5" or precision == "bfloat16":
        return "jax"
    return "ctranslate2" if precision == "int8" or not _has_accelerator() else "jax"


def _has_accelerator() -> bool:
    """JAX takes seconds to import, so it is asked only if one of its plug-ins for an accelerator is installed."""
    if not (find_spec("jax_plugins") or find_spec("libtpu")):
        return False
    import jax

    return jax.default_backend() != "cpu"
