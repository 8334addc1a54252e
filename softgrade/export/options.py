"""What a user can choose about an export."""

from dataclasses import dataclass
from typing import Literal, get_args

from softgrade.errors import SoftgradeError

Paper = Literal["letter", "a4"]
Label = Literal["auto", "none", "grade", "sign"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """How versions are written out.

    >>> pupils_copies = Options(paper="a4", label="sign", glossary=True)
    """

    paper: Paper = "letter"  # For PDF, and for Word files that are not made from Word files.
    # What tells printed versions apart: nothing, "Grade 3", or a neutral sign such as "●" for pupils' copies.
    # "auto" is a sign where one file has several handouts, and otherwise nothing.
    label: Label = "auto"
    glossary: bool = False  # Whether each version ends with its hard words and their meanings.
    show_fkgl: bool = False  # Whether text and Markdown say what each version measures, as in a terminal.

    def __post_init__(self) -> None:
        for name, choices in (("paper", get_args(Paper)), ("label", get_args(Label))):
            if getattr(self, name) not in choices:
                raise SoftgradeError(f"the {name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
