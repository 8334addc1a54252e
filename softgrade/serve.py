"""`python -m softgrade.serve`. The command itself is in `cli/serve.py`."""

from softgrade.cli.commands import run_command

if __name__ == "__main__":
    run_command("serve")
