"""Running a command: warnings and mistakes become lines on standard error, and exit statuses."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any

from softgrade.cli.process import keep_compiled_code, let_idle_threads_sleep, mend_compiled_code
from softgrade.cli.terminal import tell
from softgrade.errors import SoftgradeError, SoftgradeWarning


def run(main: Callable[[], None]) -> None:
    """Runs a command. A user's mistake becomes one line and exit status 2."""

    def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
        if not mend_compiled_code(str(message)):
            tell("warning", message)

    keep_compiled_code()
    let_idle_threads_sleep()
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # The hub logs each new try, and we report the outcome.
    os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS_WARNING", "1")  # On Windows. Its cache works well without them.
    logging.getLogger("absl").setLevel(logging.CRITICAL)  # Orbax logs advice for us, and errors that it raises too.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # As input is. The locale's encoding may lack the text's letters.
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", SoftgradeWarning)
            warnings.showwarning = show_warning
            main()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again at exit.
        sys.exit(141)
    except SoftgradeError as error:
        tell("error", error)
        sys.exit(2)
    except OSError as error:
        tell("error", f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
