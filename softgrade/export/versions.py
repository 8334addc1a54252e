"""Versions one after another, for plain text and Markdown."""

from collections.abc import Callable, Sequence

from softgrade.documents.blocks import Block
from softgrade.documents.losses import gathering_losses
from softgrade.export.handouts import appendix
from softgrade.export.options import Options
from softgrade.leveling.draft import Draft


def versions_text(
    draft: Draft, grades: Sequence[int], options: Options, format: str, from_blocks: Callable[[Sequence[Block]], str]
) -> str:
    """One version stands alone, unless its FKGL is to be shown. Several, or several ranks of one, are labelled.

    A source that is in `format` already is edited in place. Any other is written by `from_blocks`.
    """
    document = draft.document
    ranks = {grade: _rank_count(draft, grade) for grade in grades}
    versions = {}
    for grade in grades:
        for rank in range(1, ranks[grade] + 1):
            outputs = draft.outputs(grade, rank)
            text = str(document.render(outputs)) if document.format == format else from_blocks(document.blocks(outputs))
            if added := appendix(draft, grade, options):
                with gathering_losses(quietly=True):  # Its bold terms are ours, and not the source's.
                    text = text.rstrip("\n") + "\n\n" + from_blocks(added)
            label = f"Grade {grade}, rank {rank}" if max(ranks.values()) > 1 else f"Grade {grade}"
            level = draft.fkgl(grade, rank) if options.show_fkgl else None
            versions[label if level is None else f"{label} (FKGL {level:.1f})"] = text

    if len(versions) == 1 and not options.show_fkgl:
        (text,) = versions.values()
        return text.removesuffix("\n") + "\n" if text else ""
    versions = {label: text.removesuffix("\n") for label, text in versions.items()}
    if all("\n" not in text for text in versions.values()):
        return "".join(f"{label}: {text}\n" for label, text in versions.items())
    gap = "\n\n" if format == "md" else "\n"
    return "\n".join(f"{label}:{gap}{text}\n" for label, text in versions.items())


def _rank_count(draft: Draft, grade: int) -> int:
    return max((len(draft.ranked(index, grade)) for index in range(len(draft.segments))), default=1)
