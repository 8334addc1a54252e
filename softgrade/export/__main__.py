"""`python -m softgrade.export`. The command itself is in `cli/export.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("export")
