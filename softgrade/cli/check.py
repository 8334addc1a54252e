"""Judge whether rewrites keep their sources' meaning. They may be by any system or person."""

import dataclasses
import json
from collections.abc import Sequence

from softgrade import api
from softgrade.cli.arguments import Parser
from softgrade.cli.terminal import print_text, showing_progress, tell
from softgrade.errors import SoftgradeError
from softgrade.text.files import read_lines
from softgrade.verification.protocol import Verdict


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("softgrade check", __doc__)
    parser.add_argument("--source", required=True, metavar="FILE", help="a sentence on each line")
    parser.add_argument("--hypothesis", required=True, metavar="FILE", help="its rewrite, on the same line")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each line")
    parser.add_encoding()
    arguments = parser.parse_args(argv)
    sources = read_lines(arguments.source, arguments.encoding)
    rewrites = read_lines(arguments.hypothesis, arguments.encoding)
    if len(sources) != len(rewrites):
        raise SoftgradeError(
            f"{arguments.source} has {len(sources):,} lines, but {arguments.hypothesis} has {len(rewrites):,}"
        )
    with showing_progress() as on_progress:
        verdicts = api.check(sources, rewrites, on_progress=on_progress)
    for number, verdict in enumerate(verdicts, 1):
        print_text((_as_json(verdict) if arguments.json else _as_line(number, verdict)) + "\n")
    if not arguments.json:
        tell("intact", f"{sum(verdict.intact for verdict in verdicts):,} of {len(verdicts):,}")


def _as_json(verdict: Verdict) -> str:
    faults = [dataclasses.asdict(fault) for fault in verdict.faults]
    return json.dumps({"risk": verdict.risk, "intact": verdict.intact, "faults": faults})


def _as_line(number: int, verdict: Verdict) -> str:
    opening = f"line {number}: {'intact' if verdict.intact else 'faulty'} (risk {verdict.risk:.2f})"
    return "; ".join([opening, *(fault.message for fault in verdict.faults)])
