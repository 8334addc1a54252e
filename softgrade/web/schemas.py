"""What the JSON API takes and gives. The docstrings, of classes and of fields, are its OpenAPI description."""

import unicodedata
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from softgrade.notices import Notice
from softgrade.web.draft_file import State


def _one_line(text: str) -> str:
    """No document can hold a control character, so one is refused now, and not when the teacher comes to print."""
    line = " ".join(text.split())
    if any(unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff" for character in line):
        raise ValueError("it has a character that can't be printed")
    return line


Line = Annotated[str, Field(max_length=2_000), AfterValidator(_one_line)]
SentenceText = Annotated[str, Field(max_length=100_000)]
TermList = Annotated[str, Field(max_length=20_000)]


class Schema(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, extra="forbid")


class Problem(Schema):
    """Why a request was refused."""

    detail: str


class ModelStatus(Schema):
    """How far the models have loaded."""

    state: Literal["loading", "ready", "failed"]
    stage: str = ""
    """What is being done, such as "downloading"."""
    done: int = 0
    total: int | None = None
    """How much the stage has to do, if that is known. A download counts bytes."""
    message: str = ""
    """The sizes of a download or, after a failure, its cause."""
    grades: list[int]
    """Those that the model writes for."""
    sends_text_to: str | None = None
    """The server that does the writing, if softgrade was started with --endpoint."""


class Status(Schema):
    """The server."""

    version: str
    models: ModelStatus
    drafts_folder: str
    largest_upload: int
    """In bytes."""


class ListedDraft(Schema):
    """A draft in the list."""

    id: str
    name: str
    changed: datetime
    state: State
    problem: str | None = None
    """Why leveling failed, or why the draft can't be opened."""
    grades: list[int] = []


class Version(Schema):
    """The whole text at one grade."""

    grade: int
    level: float
    """Its Flesch-Kincaid grade level."""
    is_above_grade: bool
    to_check: list[int]
    """The indexes of the sentences whose meaning a person should check."""
    still_hard: list[int]
    """Those of the sentences that keep their passages well above the grade."""
    same_as: list[int]
    """The other grades that have the very same text."""
    sign: str
    """What marks its pupils' copies, if they are to have a neutral sign."""


class Summary(ListedDraft):
    """A draft as it now stands, without its text."""

    revision: int
    """It rises with every change. Send it back as `since`."""
    changed_sentences: list[int]
    """The indexes of those that may have changed after the revision `since`."""
    share_done: float
    """How much of the leveling is done, from 0 to 1."""
    is_waiting: bool
    """Whether another draft is being leveled first."""
    level: float
    """The source's Flesch-Kincaid grade level."""
    versions: list[Version]
    keep: list[str]
    avoid: list[str]
    keep_quotes: bool
    """A copy that is not yet started has these three from its original, to offer again."""
    notes: list[str]
    """What the teacher should know, such as what could not be read from the file."""


class Paragraph(Schema):
    """The sentences from `start` up to, but without, `stop`. A very long paragraph comes in parts."""

    start: int
    stop: int
    words: int
    is_heading: bool


class Outline(Schema):
    """What never changes about a draft's source."""

    format: str
    words: int
    opening: str
    paragraphs: list[Paragraph]
    usual_grades: list[int]
    """Three grades, two apart, below the source's own, where there is room for them."""
    hard_words: list[str]
    """The source's hardest, as candidates for terms to keep."""


class Plan(Schema):
    """What to make of a source."""

    grades: list[int] = Field(min_length=1)
    keep: TermList = ""
    """Words and phrases that must stay, with commas between them."""
    avoid: TermList = ""
    """Those that should not appear."""
    keep_quotes: bool = False


class Piece(Schema):
    """A stretch of text. A text's pieces, joined, are the text."""

    text: str
    is_changed: bool = False
    is_doubtful: bool = False


class Wording(Schema):
    """One way to write a sentence."""

    text: str
    pieces: list[Piece]
    source_pieces: list[Piece]
    """The source, with what this wording changes in it, and what it may have lost."""
    level: float
    risk: float | None
    """The verifier's chance that it changes the meaning. The source has none, nor has a text that wasn't checked."""
    verdict: Literal["original", "sound", "doubtful", "faulty"]
    doubts: list[str]


class Choice(Wording):
    """What stands in a sentence's place at one grade."""

    to_check: bool
    is_still_hard: bool
    is_picked: bool
    """Whether a person chose it. Leveling never replaces such a choice."""
    is_approved: bool
    notices: list[Notice]


class Sentence(Schema):
    """A sentence, or a text that stands alone, such as a heading."""

    index: int
    source: str
    is_prose: bool
    state: Literal["waiting", "improving", "finished"]
    """While it is "improving", it has first choices, which leveling may still replace."""
    choices: dict[int, Choice]
    """By grade."""


class SentenceDetail(Sentence):
    """A sentence, with the other ways to write it at one grade."""

    alternatives: list[Wording]
    """The usable ones, nearest to the grade first, and then the refused, safest first."""


class Suggestion(Schema):
    """The next sentence that could be made easier."""

    sentence: Sentence
    wordings: list[Wording]
    """The most promising first."""
    remaining: int
    """How many sentences have suggestions, with this one."""


class SentenceChange(Schema):
    """A new choice for one sentence at one grade."""

    index: int
    grade: int
    text: SentenceText | None
    """The source, an alternative, or a new text, which is then verified. Null goes back to leveling's own choice."""
    approved: bool = False
    """Whether a person has read the text, so that it is no longer flagged at any grade."""
    seen: SentenceText | None = None
    """The text that this is meant to replace. If somebody else has chosen another since, the answer is 409."""


class GlossaryChange(Schema):
    """A change to one term of the glossary."""

    term: Line
    action: Literal["define", "remove", "reset"]
    """"reset" goes back to what softgrade itself would list."""
    definition: Line = ""


class Changes(Schema):
    """Changes that are made together, or not at all."""

    sentences: list[SentenceChange] = []
    glossary: list[GlossaryChange] = []


class Changed(Schema):
    """The result of some changes."""

    undo: Changes
    """Send these to take the changes back."""
    summary: Summary


class GlossaryEntry(Schema):
    """A term of a version's glossary."""

    term: str
    definition: str
    """It is empty where the teacher must write it."""
