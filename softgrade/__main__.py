"""`python -m softgrade`. The commands are in `cli/`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command()
