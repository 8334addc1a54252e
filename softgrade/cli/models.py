"""List, download and remove the models. Rewriting downloads what it needs by itself, the first time."""

from collections.abc import Sequence
from pathlib import Path

from softgrade.cli.arguments import Parser
from softgrade.cli.terminal import print_table, print_text, showing_progress
from softgrade.config import default_model
from softgrade.engines import catalog
from softgrade.errors import SoftgradeError
from softgrade.models.hub import COPIES, format_size


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("softgrade models", __doc__)
    actions = ("list", "download", "remove")
    parser.add_argument("action", nargs="?", choices=actions, default="list", help="default: list")
    parser.add_argument("name", nargs="?", metavar="NAME", help=f"as for --model, or {catalog.VERIFIER}")
    parser.add_argument("--to", type=Path, metavar="DIR", help=f"copy the download to a folder, for {COPIES}=DIR")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.to and arguments.action != "download":
        raise SoftgradeError("--to goes only with download")
    if arguments.action == "list":
        _list(arguments.name)
    elif arguments.action == "download":
        _download(arguments.name or default_model(), arguments.to)
    elif arguments.name is None:
        raise SoftgradeError("name the model to remove: `softgrade models list` shows them")
    else:
        freed = catalog.remove_model(arguments.name)
        print_text(f"Freed {format_size(freed)}.\n" if freed else f"There is nothing to remove for {arguments.name}.\n")


def _list(name: str | None) -> None:
    rows = []
    for needs in [catalog.needs_of(name)] if name else catalog.list_models():
        if needs.to_download:
            state = f"{format_size(needs.to_download)} to download"
        else:
            state = "to prepare" if needs.to_prepare else "ready"
        label = f"{needs.name} (default)" if needs.name == default_model() else needs.name
        rows.append([label, needs.base or "", format_size(needs.on_disk) if needs.on_disk else "", state])
    if not name:
        rows += [[source, "", format_size(size), "converted"] for source, size in catalog.other_conversions().items()]
    print_table(["model", "built on", "on disk", "state"], rows)


def _download(name: str, folder: Path | None) -> None:
    with showing_progress() as on_progress:
        if folder:
            catalog.copy_model(name, folder.expanduser(), on_progress)
        else:
            catalog.download_model(name, on_progress)
    if folder:
        print_text(f"Copied to {folder}. On the other machine, set {COPIES} to that folder.\n")
    else:
        print_text(f"{name} is ready, and needs no network from now on.\n")
