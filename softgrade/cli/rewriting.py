"""What the commands that rewrite share: the flags for models and terms, and the warnings about a draft."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, get_args

from softgrade import api
from softgrade.cli.arguments import Parser
from softgrade.cli.terminal import showing_progress
from softgrade.config import DEFAULT_MODEL, default_model
from softgrade.engines.loading import ENGINES
from softgrade.engines.protocol import Skills
from softgrade.errors import warn
from softgrade.export.options import Label, Options, Paper
from softgrade.leveling.settings import MOST_RISK, Settings
from softgrade.text.files import read_text
from softgrade.text.grades import format_grades
from softgrade.text.terms import Terms

if TYPE_CHECKING:
    from softgrade.leveling.draft import Draft
    from softgrade.simplifier import Simplifier

_LONGEST_OPENING = 40  # Characters of a sentence, to name it by.


def add_model_flags(parser: Parser) -> None:
    """--model, --engine, --precision and --endpoint."""
    add = parser.add_argument_group("the model").add_argument
    add(
        "--model",
        metavar="NAME|DIR",
        help=f"t5-large, t5, bilstm, a run folder or hf:OWNER/NAME (default: SOFTGRADE_MODEL, or {DEFAULT_MODEL})",
    )
    add("--engine", choices=("auto", *ENGINES), default="auto", help="default: ctranslate2 for a T5 on a CPU, else jax")
    add("--precision", choices=("float32", "bfloat16", "int8"), help="default: int8 with ctranslate2, float32 with jax")
    add("--endpoint", metavar="URL", help="an OpenAI-compatible server to do the writing; --model is its model's name")


def add_term_flags(parser: Parser) -> None:
    """--keep, --avoid and the rest of what `settings_from` reads."""
    add = parser.add_argument_group("the rewrites").add_argument
    for name, what in (("keep", "must stay"), ("avoid", "should not appear")):
        add(f"--{name}", action="append", default=[], metavar="A,B", help=f"words and phrases that {what}")
        add(f"--{name}-file", action="append", default=[], type=Path, metavar="FILE", help="the same, from a file")
    add("--keep-quotes", action="store_true", help="leave quotations as they are")
    add("--condense", action="store_true", help="a shorter style, which leaves details out")
    add(
        "--most-risk",
        type=float,
        default=MOST_RISK,
        metavar="X",
        help="use no rewrite that is likelier than this to be faulty (default: %(default)s)",
    )


def add_handout_flags(parser: Parser, *, glossary: bool) -> None:
    """The flags that `options_from` reads. `glossary` is that flag's default."""
    add = parser.add_argument_group("the handouts").add_argument
    add("--glossary", action=argparse.BooleanOptionalAction, default=glossary, help="end each with its hard words")
    add("--paper", choices=get_args(Paper), default="letter", help="default: letter")
    add("--label", choices=get_args(Label), default="auto", help="what tells them apart; a sign tells pupils nothing")


def options_from(arguments: argparse.Namespace) -> Options:
    """Those that `add_handout_flags` gives."""
    return Options(glossary=arguments.glossary, paper=arguments.paper, label=arguments.label)


def skills_of(arguments: argparse.Namespace) -> Skills:
    """Of the model that the flags name. They are known before its base and the verifier are downloaded."""
    if arguments.endpoint is not None:
        from softgrade.engines.chat.engine import ChatEngine

        return SimpleNamespace(grades=ChatEngine.grades, condenses=ChatEngine.condenses)
    from softgrade.models.stored import open_model

    with showing_progress() as on_progress:
        return open_model(arguments.model, on_progress)


def load_model(arguments: argparse.Namespace, *, raw: bool = False) -> "Simplifier":
    """The model that the flags name, with any download shown. Unless it is for `raw`, that counts the verifier too."""
    from softgrade.engines.catalog import download_model, needs_of

    with showing_progress() as on_progress:
        name = arguments.model or default_model()
        is_usual = (arguments.engine, arguments.precision, arguments.endpoint) == ("auto", None, None)
        if is_usual and not raw and needs_of(name).to_download:
            download_model(name, on_progress)
        return api.load(
            arguments.model,
            engine=arguments.engine,
            precision=arguments.precision,
            endpoint=arguments.endpoint,
            on_progress=on_progress,
        )


def settings_from(arguments: argparse.Namespace) -> Settings:
    """Those that `add_term_flags` gives."""
    return Settings(
        keep=_terms(arguments.keep, arguments.keep_file, arguments.encoding),
        avoid=_terms(arguments.avoid, arguments.avoid_file, arguments.encoding),
        keep_quotes=arguments.keep_quotes,
        condense=arguments.condense,
        most_risk=arguments.most_risk,
    )


def _terms(inline: Sequence[str], files: Sequence[Path], encoding: str) -> Terms:
    return Terms("\n".join([*inline, *(read_text(path, encoding) for path in files)]))


def warn_of_sentences(draft: "Draft") -> None:
    """Each warning once, with the grades that it applies to."""
    from softgrade.leveling.records import records_of

    unit = "line" if draft.settings.separately else "sentence"
    grades = defaultdict(list)
    for record in records_of(draft):
        is_short = len(record.source) <= _LONGEST_OPENING
        opening = record.source if is_short else record.source[: _LONGEST_OPENING - 3] + "..."
        rank = f", rank {record.rank}" if record.rank > 1 else ""
        for notice in record.warnings:
            grades[f'{unit} {record.index + 1} ("{opening}")', f"{rank}: {notice.message}"].append(record.grade)
    for (where, what), found in grades.items():
        warn(f"{where}, grade {format_grades(found)}{what}")


def same_versions(draft: "Draft") -> str:
    """One sentence on the grades that came out alike, or nothing."""
    sets = [format_grades(grades) for grades in draft.same_versions()]
    if not sets:
        return ""
    return f"grades {sets[0]} have the same text" + "".join(f", and so do {grades}" for grades in sets[1:])
