"""Train a model. With no options: the small preset with the PPMI loss, on the starter corpus, for some minutes."""

import argparse
import dataclasses
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from softgrade import api
from softgrade.cli.arguments import Parser, positive
from softgrade.cli.interrupts import cancelling_on_signals
from softgrade.cli.process import halve_a_small_networks_batch, keep_freed_memory
from softgrade.cli.terminal import showing_progress
from softgrade.config import GROUPS, PRESETS, Config, flag, make_config
from softgrade.progress import OnProgress, Progress
from softgrade.text.files import read_toml
from softgrade.text.grades import format_grades

if TYPE_CHECKING:
    from softgrade.simplifier import Simplifier

_SAMPLE = "Although the hypothesis was controversial, it eventually gained acceptance."


def _parser() -> Parser:
    parser = Parser("softgrade train", __doc__)
    parser.add_argument(
        "--config", metavar="FILE.toml", default=argparse.SUPPRESS, help="settings; flags override them"
    )
    listed = set()
    for title, settings in GROUPS.items():
        group = parser.add_argument_group(title)
        for field in dataclasses.fields(settings):
            if field.name not in listed:
                listed.add(field.name)
                group.add_argument(flag(field.name), default=argparse.SUPPRESS, help=_help(field), **_kind(field))
    several = parser.add_argument_group("several hosts", "Run the same command on each, with --out on a shared disk.")
    several.add_argument(
        "--distributed", action="store_true", help="join the others; Slurm or a TPU pod says who they are"
    )
    several.add_argument("--coordinator", metavar="HOST:PORT", help="elsewhere: the address of process 0")
    several.add_argument("--processes", type=positive, metavar="N", help="their number")
    several.add_argument("--process-id", type=int, metavar="N", help="this one's, from 0")
    return parser


def _kind(field: dataclasses.Field[Any]) -> dict[str, Any]:
    """How argparse reads this setting."""
    if field.type is bool:
        return {"action": argparse.BooleanOptionalAction}
    if field.type in (int, float):
        return {"type": field.type, "metavar": "N" if field.type is int else "X"}
    return {"choices": field.metadata.get("choices")}


def _help(field: dataclasses.Field[Any]) -> str:
    defaults = [] if field.default is None else [f"default: {field.default}"]
    defaults += [f"{name}: {preset[field.name]}" for name, preset in PRESETS.items() if field.name in preset]
    return field.metadata["help"] + (f" ({'; '.join(defaults)})" if defaults else "")


def main(argv: Sequence[str] | None = None) -> None:
    """Runs `softgrade train` with these arguments."""
    flags = vars(_parser().parse_args(argv))
    stated = read_toml(flags.pop("config")) if "config" in flags else {}
    from_file = {name.replace("-", "_"): value for name, value in stated.items()}
    distributed = flags.pop("distributed")
    launch = [flags.pop(name) for name in ("coordinator", "processes", "process_id")]
    config = make_config(**(from_file | flags))
    keep_freed_memory(config)
    speaks = True
    if distributed or any(value is not None for value in launch):
        from softgrade.training import hosts

        hosts.join(*launch)
        speaks = hosts.is_first()
    else:
        halve_a_small_networks_batch(config)
    with watching_training(quiet=not speaks) as on_progress:
        simplifier = api.fit(config, on_progress=on_progress)
    if speaks:
        _show_how_to_use(simplifier, config)


@contextmanager
def watching_training(quiet: bool = False) -> Iterator[OnProgress]:
    """Yields a callback for `fit` that shows its progress, and stops it safely on Ctrl-C or SIGTERM."""
    with cancelling_on_signals() as cancel_if_signalled, showing_progress() as show:

        def on_progress(progress: Progress) -> None:
            if not quiet:
                show(progress)
            if progress.stage != "downloading":  # There is no run to save yet.
                cancel_if_signalled()

        yield on_progress


def _show_how_to_use(simplifier: "Simplifier", config: Config) -> None:
    known = simplifier.grades
    grades = sorted({known[0], known[len(known) // 2], known[-1]})
    print(f"Source:   {_SAMPLE}")
    for record in simplifier.rewrite([_SAMPLE], grades, raw=True):
        print(f"Grade {record.grade:<2}  {record.output}")
    # A bare name such as "bilstm" would mean the bundled model.
    folder = str(config.run_folder) if len(config.run_folder.parts) > 1 else f"./{config.run_folder}"
    flags_to_use = f"--model {shlex.quote(folder)} --raw --grades {format_grades(known)}"
    print("\nUse the model with this. Without --raw, rewrites that fail a check or seem risky are refused.")
    print(f'python -m softgrade.decode {flags_to_use} "{_SAMPLE}"')
