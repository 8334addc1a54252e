"""Train a model. With no options: the small preset with the PPMI loss, on the starter corpus, for some minutes."""

import argparse
import dataclasses
import shlex
from collections.abc import Sequence
from typing import Any

from softgrade import api
from softgrade.cli.arguments import Parser, positive
from softgrade.config import PRESETS, Config, ModelConfig, flag, make_config
from softgrade.text.files import read_toml
from softgrade.text.grades import format_grades

_SAMPLE = "Although the hypothesis was controversial, it eventually gained acceptance."


def _parser() -> Parser:
    parser = Parser("softgrade train", __doc__)
    parser.add_argument(
        "--config", metavar="FILE.toml", default=argparse.SUPPRESS, help="settings; flags override them"
    )
    fields = dataclasses.fields(Config)
    for field in sorted(fields, key=lambda field: field.name in ModelConfig.__annotations__):
        options: dict[str, Any] = {"choices": field.metadata.get("choices")}
        if field.type is bool:
            options = {"action": argparse.BooleanOptionalAction}
        elif field.type in (int, float):
            options = {"type": field.type, "metavar": "N" if field.type is int else "X"}
        defaults = [] if field.default is None else [f"default: {field.default}"]
        defaults += [f"{name}: {preset[field.name]}" for name, preset in PRESETS.items() if field.name in preset]
        described = field.metadata["help"] + (f" ({'; '.join(defaults)})" if defaults else "")
        parser.add_argument(flag(field.name), default=argparse.SUPPRESS, help=described, **options)
    several = parser.add_argument_group("several hosts", "Run the same command on each, with --out on a shared disk.")
    several.add_argument(
        "--distributed", action="store_true", help="join the others; Slurm or a TPU pod says who they are"
    )
    several.add_argument("--coordinator", metavar="HOST:PORT", help="elsewhere: the address of process 0")
    several.add_argument("--processes", type=positive, metavar="N", help="their number")
    several.add_argument("--process-id", type=int, metavar="N", help="this one's, from 0")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    flags = vars(_parser().parse_args(argv))
    stated = read_toml(flags.pop("config")) if "config" in flags else {}
    from_file = {name.replace("-", "_"): value for name, value in stated.items()}
    distributed, *launch = (flags.pop(name) for name in ("distributed", "coordinator", "processes", "process_id"))
    config = make_config(**(from_file | flags))
    if distributed or launch != [None] * 3:
        from softgrade.training.hosts import join

        join(*launch)
    simplifier = api.fit(config)
    from softgrade.training import hosts

    if not hosts.is_first():
        return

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
