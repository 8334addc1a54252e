"""Records as text or JSON Lines."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Sequence

from softgrade.documents.segments import Document
from softgrade.leveling.records import Rewrite
from softgrade.text.grades import format_grades
from softgrade.text.readability import pooled_readability


def as_jsonl(records: Sequence[Rewrite]) -> str:
    # Escaped, so that no character in a text can pass for a line end.
    return "".join(json.dumps(dataclasses.asdict(record)) + "\n" for record in records)


def as_text(document: Document, records: Sequence[Rewrite], *, measured: bool = False) -> str:
    """The document at each grade and rank. One version stands alone, unless its FKGL is to be `measured` beside it."""
    by_grade: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        by_grade[record.grade][record.index].append(record.output)
    ranks = max((record.rank for record in records), default=1)
    versions = {}
    for grade, segments in by_grade.items():
        for rank in range(max(map(len, segments.values()))):
            # A segment that has run out of outputs, such as a heading, repeats its last.
            outputs = [ranked[min(rank, len(ranked) - 1)] for ranked in segments.values()]
            level = pooled_readability(outputs).fkgl if measured else None
            label = f"Grade {grade}" + (f", rank {rank + 1}" if ranks > 1 else "")
            versions[label + ("" if level is None else f" (FKGL {level:.1f})")] = document.render(outputs).removesuffix(
                "\n"
            )
    if len(versions) == 1 and not measured:
        return versions.popitem()[1] + "\n"
    if all("\n" not in text for text in versions.values()):
        return "".join(f"{label}: {text}\n" for label, text in versions.items())
    return "\n".join(f"{label}:\n{text}\n" for label, text in versions.items())


def warning_lines(records: Sequence[Rewrite], unit: str) -> list[str]:
    """Each warning once, with the grades that it applies to."""
    grades = defaultdict(list)
    for record in records:
        for notice in record.warnings:
            opening = record.source if len(record.source) <= 40 else record.source[:37] + "..."
            rank = f", rank {record.rank}" if record.rank > 1 else ""
            grades[f'{unit} {record.index + 1} ("{opening}")', f"{rank}: {notice.message}"].append(record.grade)
    return [f"{where}, grade {format_grades(found)}{what}" for (where, what), found in grades.items()]
