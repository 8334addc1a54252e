"""`python -m softgrade.train`. The command itself is in `cli/train.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("train")
