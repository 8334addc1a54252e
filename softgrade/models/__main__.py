"""`python -m softgrade.models`. The command itself is in `cli/models.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("models")
