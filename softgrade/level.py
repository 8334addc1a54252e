"""`python -m softgrade.level`. The command itself is in `cli/level.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("level")
