"""Measure a text's Flesch-Kincaid grade level (FKGL), a formula of sentence length and syllables."""

import json
from collections.abc import Sequence

from softgrade.cli.arguments import Parser
from softgrade.cli.inputs import input_document
from softgrade.errors import SoftgradeError
from softgrade.text.readability import pooled_readability


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("softgrade grade", __doc__)
    parser.add_text_input()
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args(argv)
    counts = pooled_readability(segment.text for segment in input_document(arguments).segments)
    if counts.fkgl is None:
        raise SoftgradeError("the text has no words to measure")
    if arguments.json:
        print(json.dumps({"fkgl": counts.fkgl, **counts._asdict()}))
    else:
        print(
            f"FKGL {counts.fkgl:.2f}  ({', '.join(f'{name}: {count:,}' for name, count in counts._asdict().items())})"
        )
