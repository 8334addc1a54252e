"""Measure a text's Flesch-Kincaid grade level (FKGL), a formula of sentence length and syllables."""

import json
from collections.abc import Sequence

from softgrade.cli.arguments import Parser
from softgrade.cli.inputs import input_document
from softgrade.errors import SoftgradeError, warn
from softgrade.text.english import foreign_share
from softgrade.text.readability import pooled_readability

_MOST_FOREIGN = 0.5  # Shares of the words.
_MOST_FOREIGN_UNREMARKED = 0.1
_MOST_SENTENCES_JUDGED = 2_000


def main(argv: Sequence[str] | None = None) -> None:
    parser = Parser("softgrade grade", __doc__)
    parser.add_text_input()
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args(argv)
    texts = [segment.text for segment in input_document(arguments).segments]
    counts = pooled_readability(texts)
    if counts.fkgl is None:
        raise SoftgradeError("the text has no words to measure")
    _check_language(texts)
    if arguments.json:
        print(json.dumps({"fkgl": counts.fkgl, **counts._asdict()}))
    else:
        listed = ", ".join(f"{name}: {count:,}" for name, count in counts._asdict().items())
        print(f"FKGL {counts.fkgl:.2f}  ({listed})")


def _check_language(texts: Sequence[str]) -> None:
    """A long text is judged by sentences from all through it."""
    share = foreign_share(texts[:: len(texts) // _MOST_SENTENCES_JUDGED + 1])
    if share > _MOST_FOREIGN:
        raise SoftgradeError("the text does not look like English, and the FKGL formula is only for English")
    if share > _MOST_FOREIGN_UNREMARKED:
        warn(f"{share:.0%} of the text does not look like English, and the FKGL formula is only for English")
