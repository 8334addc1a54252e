"""`python -m softgrade.check`. The command itself is in `cli/check.py`."""

import sys

from softgrade.api import check
from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("check")
else:
    # Importing a module binds it in its package. `softgrade.check` must stay the function of that name.
    sys.modules[__name__] = check  # type: ignore[assignment]
