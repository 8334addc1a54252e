"""`python -m softgrade.evaluate`. The command itself is in `cli/evaluate.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("evaluate")
