"""Settings of the whole process. The commands make them; the library leaves its caller's process alone."""

import ctypes
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from softgrade.config import BiLSTMConfig, Config

HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
_WIDEST_SMALL_LSTM = 256
# Options of glibc's `mallopt`, by their numbers in malloc.h.
_ONE_LASTING_HEAP = {
    -1: -1,  # M_TRIM_THRESHOLD: the heap never shrinks.
    -4: 0,  # M_MMAP_MAX: large blocks come from the heap too.
    -8: 1,  # M_ARENA_MAX: so do other threads' blocks, since their own heaps end at 64 MB.
}


def _compiled_code() -> Path:
    return platformdirs.user_cache_path("softgrade") / "compiled"


def keep_compiled_code() -> None:
    """Turns on JAX's persistent cache, unless it is already set or can't be written. JAX reads this on import."""
    folder = _compiled_code()
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)
            os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(10**9))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.1")


def let_idle_threads_sleep() -> None:
    """CTranslate2's threads wait for each other by spinning, which wastes most of the time on a busy machine.

    OpenMP reads this as it loads. A short spin still covers the gap between two products.
    """
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")


def _is_small(config: Config) -> bool:
    """A run that starts from a stored model has that model's width, whatever its own settings say."""
    if not isinstance(config, BiLSTMConfig):
        return False
    if config.init is None:
        return config.hidden_size <= _WIDEST_SMALL_LSTM
    from softgrade.models.stored import open_model

    stored = open_model(config.init)
    return stored.architecture == "bilstm" and stored.config["hidden_size"] <= _WIDEST_SMALL_LSTM


def halve_a_small_networks_batch(config: Config) -> None:
    """Makes the CPU two devices, each with half of the rows, unless the user has chosen a number.

    A small network's products are over so soon that threads which share one mostly wait for each other.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    if _is_small(config) and cores > 1 and "JAX_NUM_CPU_DEVICES" not in os.environ:
        import jax

        jax.config.update("jax_num_cpu_devices", 2)


def keep_freed_memory(config: Config) -> None:
    """Has a small network's step reuse the scratch memory of the one before. Call it before JAX starts its threads.

    Otherwise glibc hands that memory back to the system, which clears it again for every step. A large network is
    left alone: it may be short of memory, and a heap that never shrinks has gaps.
    """
    if _is_small(config) and platform.libc_ver()[0] == "glibc":
        for option, value in _ONE_LASTING_HEAP.items():
            ctypes.CDLL(None).mallopt(option, value)


def mend_compiled_code(warning: str) -> bool:
    """Empties softgrade's cache if this warning is JAX's of damage to it, and gives whether it was.

    JAX goes on to compile the code again, but would never replace the damaged file.
    """
    is_ours = os.environ.get("JAX_COMPILATION_CACHE_DIR") == str(_compiled_code())
    if not is_ours or "persistent compilation cache entry" not in warning:
        return False
    for entry in _compiled_code().glob("[!.]*"):
        with suppress(OSError):
            entry.unlink()
    return True


def restart_with_huge_pages() -> None:
    """On a CPU, XLA maps a step's scratch memory afresh at every step, and pays a fault for each page of it.

    glibc can ask for larger pages, but reads that setting only as a process starts.
    """
    if sys.platform == "linux" and "GLIBC_TUNABLES" not in os.environ:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | HUGE_PAGES)


def restart_training_with_huge_pages() -> None:
    """Restarts the process only if its command is `train`."""
    if {"train", "softgrade.train"}.intersection(sys.orig_argv[1:4]):
        restart_with_huge_pages()
