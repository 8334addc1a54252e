"""Something about one sentence that its reader should know."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """`code` is stable, for programs, and docs/leveling.md lists the codes. `message` is for people."""

    code: str
    message: str
