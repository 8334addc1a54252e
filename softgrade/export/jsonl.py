"""JSON Lines: a record for each segment, grade and rank."""

import dataclasses
import json
from collections.abc import Sequence

from softgrade.export.options import Options
from softgrade.leveling.draft import Draft
from softgrade.leveling.records import records_of
from softgrade.text.terms import Terms


def write(draft: Draft, grades: Sequence[int], options: Options) -> bytes:
    """With the glossary, each record also has the entries whose terms are in its output."""
    glossaries = {grade: {entry.term: entry for entry in draft.glossary(grade)} for grade in grades if options.glossary}
    terms = {grade: Terms(list(entries)) for grade, entries in glossaries.items()}
    lines = []
    for record in records_of(draft):
        if record.grade not in grades:
            continue
        row = dataclasses.asdict(record)
        if options.glossary:
            found = (glossaries[record.grade].get(term) for term in terms[record.grade].found_in(record.output))
            row["glossary"] = [dataclasses.asdict(entry) for entry in found if entry]
        lines.append(json.dumps(row) + "\n")  # Escaped, so that no character in a text can pass for a line end.
    return "".join(lines).encode()
