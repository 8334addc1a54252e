"""`python -m softgrade.weights`. The command itself is in `cli/weights.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("weights")
