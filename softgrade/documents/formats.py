"""Which format a file is in, and a document in any format. Each format's library is imported only when needed."""

from collections.abc import Sequence
from pathlib import Path

from softgrade.documents.plain import Prose
from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError
from softgrade.text.files import check_lines, check_size, read_text, read_zip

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


def read_document(path: str | Path, encoding: str = "utf-8") -> Document:
    if (suffix := Path(path).suffix.lower()) in _UNREAD:
        raise SoftgradeError(f"cannot read {suffix} files: save {path} as .docx, Markdown or plain text")
    if format_of(path) != "docx":
        return parse_document(read_text(path, encoding), markdown=format_of(path) == "md")
    data = read_zip(path)
    from softgrade.documents.word import Word

    return Word(data, str(path))


def written_as(format: str, document: Document, outputs: Sequence[str]) -> str | bytes:
    """In one of `FOR_ONE_GRADE`."""
    if format == document.format:
        return document.render(outputs)
    from softgrade.documents.conversion import as_docx, as_plain

    markdown = document.markdown(outputs)
    return markdown if format == "md" else as_plain(markdown) if format == "text" else as_docx(markdown)
