"""`python -m softgrade.decode`. The command itself is in `cli/decode.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("decode")
