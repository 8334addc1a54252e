"""Settings of the whole process. The commands make them; the library leaves its caller's process alone."""

import ctypes
import os
import platform
from contextlib import suppress

import platformdirs

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8  # From glibc's malloc.h.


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


def keep_freed_memory() -> None:
    """On a CPU, XLA frees a step's scratch memory after every step. Left alone, glibc hands it back to the kernel,
    and the next step pays a page fault for each 4 kB of it."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((_M_ARENA_MAX, 1), (_M_MMAP_MAX, 0), (_M_TRIM_THRESHOLD, -1)):
            ctypes.CDLL(None).mallopt(option, value)
