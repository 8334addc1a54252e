"""Drafts with no engine behind them."""

import re
import warnings

from softgrade import export
from softgrade.leveling.draft import Draft
from softgrade.leveling.options import Option


def shrunk(document):
    """As a rewrite that passed the checks: "enormous" becomes "very big", but not in a fixed phrase or a heading."""

    def shrink(segment):
        pattern = "|".join([*map(re.escape, segment.fixed), "(enormous)"])
        return re.sub(pattern, lambda match: "very big" if match[1] else match[0], segment.text)

    return [shrink(segment) if segment.is_prose else segment.text for segment in document.segments]


def shrunk_draft(document, grades=(3,), **arguments):
    draft = Draft(document, grades, **arguments)
    for index, text in enumerate(shrunk(document)):
        for grade in grades:
            draft.write(index, grade, Option(text))
    return draft


def written(document, format="text"):
    """What `shrunk` makes of it, in that format, and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        content = export.content(shrunk_draft(document), format)
    return content.decode() if export.FORMATS[format].is_text else content, [str(w.message) for w in caught]


def lines_of(document, format="text"):
    return [line for line in written(document, format)[0].split("\n") if line]
