"""Settings of the whole process. The commands make them; the library leaves its caller's process alone."""

import os
import sys
from contextlib import suppress

import platformdirs

HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def keep_compiled_code() -> None:
    """Turns on JAX's persistent cache, unless it is already set or can't be written. JAX reads this on import."""
    folder = platformdirs.user_cache_path("softgrade") / "compiled"
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)
            os.environ.setdefault("JAX_COMPILATION_CACHE_MAX_SIZE", str(10**9))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.1")


def restart_with_huge_pages() -> None:
    """On a CPU, XLA maps a step's scratch memory afresh at every step, and pays a fault for each page of it.

    glibc can ask for larger pages, but reads that setting only as a process starts.
    """
    if sys.platform == "linux" and "GLIBC_TUNABLES" not in os.environ:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | HUGE_PAGES)


def restart_training_with_huge_pages() -> None:
    if {"train", "softgrade.train"}.intersection(sys.orig_argv[1:4]):
        restart_with_huge_pages()
