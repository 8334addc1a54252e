"""Which format a file is in, and a document in any format. Each format's library is imported only when needed."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from softgrade.documents.plain import Prose
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError
from softgrade.text.files import check_lines, check_size, read_bytes

# Each of these modules has `read(data: bytes, name: str, encoding: str | None) -> Document`.
READERS = {
    ".txt": "softgrade.documents.plain",
    ".md": "softgrade.documents.markdown",
    ".markdown": "softgrade.documents.markdown",
    ".docx": "softgrade.documents.word",
}
SUFFIXES = {"text": ".txt", "md": ".md", "docx": ".docx", "html": ".html", "jsonl": ".jsonl"}
FOR_ONE_GRADE = ("text", "md", "docx")
_UNREAD = (".doc", ".odt", ".pdf", ".rtf", ".pages", ".pptx", ".html", ".htm")


def format_of(path: str | Path) -> str | None:
    named = {suffix: name for name, suffix in SUFFIXES.items()} | {".markdown": "md", ".htm": "html"}
    return named.get(Path(path).suffix.lower())


def parse_document(text: str, *, markdown: bool = False) -> Document:
    check_size(len(text), "the text")
    check_lines(text, "the text")
    if not markdown:
        return Prose(text)
    from softgrade.documents.markdown import Markdown

    return Markdown(text)


def read_document(path: str | Path, encoding: str | None = None) -> Document:
    """The document in a file. See `parse_bytes`."""
    return parse_bytes(read_bytes(path), str(path), encoding)


def parse_bytes(data: bytes, file_name: str, encoding: str | None = None) -> Document:
    """The document in a file's bytes. The name's suffix tells the format, and any other name is plain text."""
    suffix = Path(file_name).suffix.lower()
    if suffix in _UNREAD and suffix not in READERS:
        raise SoftgradeError(f"cannot read {suffix} files: save {file_name} as .docx, Markdown or plain text")
    reader = import_module(READERS.get(suffix, READERS[".txt"]))
    document: Document = reader.read(data, file_name, encoding)
    return document


def written_as(format: str, document: Document, outputs: Sequence[str]) -> str | bytes:
    """In one of `FOR_ONE_GRADE`."""
    if format == document.format:
        return document.render(outputs)
    from softgrade.documents.conversion import as_docx, as_plain

    markdown = document.markdown(outputs)
    return markdown if format == "md" else as_plain(markdown) if format == "text" else as_docx(markdown)
