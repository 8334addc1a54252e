"""`python -m softgrade.grade`. The command itself is in `cli/grade.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("grade")
