"""One draft on disk: an SQLite file, so that each change is written whole or not at all, and only what changed is.

docs/reference/web-api.md describes the format.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from softgrade.errors import SoftgradeError
from softgrade.leveling.options import Option
from softgrade.notices import Notice
from softgrade.text.files import replacing

FORMAT = 1
SUFFIX = ".softgrade"
_TABLES = f"""
    BEGIN;
    PRAGMA user_version = {FORMAT};
    CREATE TABLE source (data BLOB NOT NULL);
    CREATE TABLE about (json TEXT NOT NULL);
    CREATE TABLE sentences (position INTEGER PRIMARY KEY, json TEXT NOT NULL);
    COMMIT;
"""

State = Literal["new", "leveling", "stopped", "failed", "done"]


class About(BaseModel):
    """All that is stored of a draft besides its source and its sentences."""

    name: str  # The source file's.
    changed: datetime
    revision: int = 0  # It rises with every change.
    state: State = "new"
    problem: str | None = None  # Why leveling failed.
    grades: list[int] = []
    keep: list[str] = []
    avoid: list[str] = []
    keep_quotes: bool = False
    definitions: dict[str, str | None] = {}
    notes: list[str] = []  # What the teacher should know, such as what the reader had to leave out.


class StoredSentence(BaseModel):
    """A `Slot` beside the text that it belongs to. A choice is stored as its text."""

    source: str
    rewrites: list[Option] = []
    settled: dict[int, str] = {}
    picked: dict[int, str] = {}
    approved: list[str] = []
    obstacle: Notice | None = None
    finished: bool = False

    def chosen(self, grade: int) -> str:
        """What stood in the sentence's place at this grade."""
        return self.picked.get(grade) or self.settled.get(grade) or self.source


class DraftFile:
    """The file at `path`. It is open only during a call, so any thread may use it.

    Example:
        file = DraftFile(folder / "0a1b.softgrade")
        file.create(About(name="rivers.txt", changed=now), b"Rivers carry sand.")
        file.about().name
    """

    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self, about: About, source: bytes) -> None:
        """Writes a new draft, which has no sentences yet."""
        with self._explaining_failure(), replacing(self.path) as new, closing(sqlite3.connect(new)) as database:
            database.executescript(_TABLES)
            with database:
                database.execute("INSERT INTO source VALUES (?)", (source,))
                database.execute("INSERT INTO about VALUES (?)", (about.model_dump_json(),))

    def source(self) -> bytes:
        """The file that the teacher gave."""
        with self._transaction() as database:
            return bytes(database.execute("SELECT data FROM source").fetchone()[0])

    def about(self) -> About:
        """This is quick, however long the draft is."""
        with self._transaction() as database:
            return About.model_validate_json(database.execute("SELECT json FROM about").fetchone()[0])

    def sentences(self) -> list[StoredSentence]:
        """In reading order."""
        with self._transaction() as database:
            rows = database.execute("SELECT json FROM sentences ORDER BY position")
            return [StoredSentence.model_validate_json(json) for (json,) in rows]

    def save(self, about: About, changed: Mapping[int, StoredSentence], count: int) -> None:
        """Stores `about`, and the `changed` sentences by position, of the `count` that the draft has."""
        rows = [(position, sentence.model_dump_json(exclude_defaults=True)) for position, sentence in changed.items()]
        with self._transaction() as database:
            database.execute("UPDATE about SET json = ?", (about.model_dump_json(),))
            database.executemany("INSERT OR REPLACE INTO sentences VALUES (?, ?)", rows)
            database.execute("DELETE FROM sentences WHERE position >= ?", (count,))

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.absolute().as_uri()}?mode=rw"  # A deleted draft must not come back as an empty file.
        with self._explaining_failure(), closing(sqlite3.connect(address, uri=True)) as database, database:
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise SoftgradeError("this draft was saved by a newer softgrade: upgrade to open it")
            yield database

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise SoftgradeError(f"cannot use the draft's file {self.path}: {error}") from error
        except ValidationError as error:
            raise SoftgradeError(f"the draft's file {self.path} is damaged") from error
