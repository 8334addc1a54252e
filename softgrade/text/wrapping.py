"""Lines that were broken at a margin, as in text pasted from a PDF."""

import re

from softgrade.text.syllables import in_dictionary


def unwrapped(lines: str) -> str:
    """
    >>> unwrapped("Water evapo-\\nrates in a well-\\nknown\\n  way.")
    'Water evaporates in a well-known way.'
    """

    def joined(match: re.Match[str]) -> str:
        first, hyphen, second = match.groups()
        return first + second if hyphen != "-" or in_dictionary(first + second) else f"{first}-{second}"

    lines = re.sub(r"\b([^\W\d_]+)([-\u00ad])[ \t]*\n[ \t]*([^\W\d_]+)", joined, lines)
    first, *others = lines.split("\n")
    return " ".join([first.rstrip(), *map(str.strip, others)]) if others else first
