"""Open a page in the browser, to level a text, review it, correct it and print it. It runs on this computer."""

import argparse
import os
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import platformdirs

from softgrade.cli.arguments import Parser
from softgrade.cli.rewriting import add_model_flags
from softgrade.cli.terminal import print_text
from softgrade.config import default_model
from softgrade.engines.loading import load_engine
from softgrade.engines.protocol import Engine
from softgrade.progress import OnProgress

if TYPE_CHECKING:
    from softgrade.web.models import Models

_HIGHEST_PORT = 65535


def _parser() -> Parser:
    parser = Parser("softgrade serve", __doc__)
    add = parser.add_argument
    add("--port", type=_port, metavar="N", help="default: 8357 or, if that is taken, any free one")
    add("--no-browser", action="store_true", help="only print the page's address")
    add("--drafts", type=Path, metavar="DIR", help="where to keep drafts (default: in your own data folder)")
    add_model_flags(parser)
    return parser


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > _HIGHEST_PORT:
        raise argparse.ArgumentTypeError(f"must be a number from 0 to {_HIGHEST_PORT}, not {text!r}")
    return int(text)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    from softgrade.web.server import AlreadyRunning, serve

    def announce(address: str) -> None:
        print_text(f"softgrade is at {address}\nLeave this window open while you work. Press Ctrl+C to stop.\n")
        if not arguments.no_browser:
            # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    folder = arguments.drafts or platformdirs.user_data_path("softgrade", appauthor=False) / "drafts"
    try:
        serve(folder.absolute(), _models(arguments), arguments.port, announce)
    except AlreadyRunning as running:
        if not arguments.no_browser:
            webbrowser.open(running.address)
        raise
    except KeyboardInterrupt:
        os._exit(130)  # Everything is saved. An orderly exit would take the models apart while they are at work.


def _models(arguments: argparse.Namespace) -> "Models":
    """A mistake in the model's name is told here, in the terminal. The slow work is left for the background."""
    from softgrade.engines.catalog import download_model
    from softgrade.engines.chat.client import Destination
    from softgrade.models.stored import open_model
    from softgrade.web.models import Models

    flags = {"engine": arguments.engine, "precision": arguments.precision, "endpoint": arguments.endpoint}
    if arguments.endpoint is not None:
        remote = load_engine(arguments.model, **flags)
        return Models(lambda _: remote, remote.grades, sends_text_to=Destination.of(arguments.endpoint).server)

    name = arguments.model or default_model()

    def load(on_progress: OnProgress) -> Engine:
        if arguments.engine == "auto" and arguments.precision is None:
            download_model(name, on_progress)  # With the verifier, so that one bar counts all that there is to fetch.
        return load_engine(name, **flags, on_progress=on_progress)

    return Models(load, open_model(name).grades)
