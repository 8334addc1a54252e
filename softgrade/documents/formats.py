"""Reading a document in any format. Each format's library is imported only when it is needed."""

from importlib import import_module
from pathlib import Path

from softgrade.documents.segments import Document
from softgrade.errors import SoftgradeError
from softgrade.limits import LARGEST_TEXT, LARGEST_UNPACKED
from softgrade.text.files import check_size, read_bytes, with_line_feeds

# To add a format, add a module with `read(data: bytes, name: str, encoding: str | None) -> Document`, and a line here.
READERS = {
    ".txt": "softgrade.documents.plain",
    ".md": "softgrade.documents.markdown",
    ".markdown": "softgrade.documents.markdown",
    ".docx": "softgrade.documents.word",
    ".pdf": "softgrade.documents.pdf",
    ".html": "softgrade.documents.web_page",
    ".htm": "softgrade.documents.web_page",
}
# Documents that we can't read. A file with any other ending is taken for plain text.
_OTHER_DOCUMENTS = ".doc .docm .dotx .odt .rtf .pages .epub .ppt .pptx .xlsx .gdoc .mht .mhtml .webarchive"
_TEXT_READERS = (READERS[".txt"], READERS[".md"])


def read_document(path: str | Path, encoding: str | None = "utf-8") -> Document:
    """The document in a file, whose name's ending tells its format. `encoding` is that of a text file."""
    return parse_bytes(read_bytes(path, _largest(str(path))), str(path), encoding)


def parse_bytes(data: bytes, file_name: str, encoding: str | None = None) -> Document:
    """The document in the bytes of a file, such as an upload.

    Args:
        data: the whole file.
        file_name: its ending tells the format, and messages quote it.
        encoding: that of a text file. None is UTF-8, for a caller that has no --encoding to suggest.

    >>> [segment.text for segment in parse_bytes(b"# Ants\\n\\nAnts *dig*.", "ants.md").segments]
    ['Ants', 'Ants dig.']
    """
    check_size(len(data), file_name, _largest(file_name))
    document: Document = import_module(_reader(file_name)).read(data, file_name, encoding)
    return document


def parse_document(text: str, *, markdown: bool = False) -> Document:
    """The document in a string of plain text, or of Markdown.

    >>> [segment.text for segment in parse_document("Ants dig. Bees fly.").segments]
    ['Ants dig.', 'Bees fly.']
    """
    if markdown:
        from softgrade.documents.markdown import Markdown

        return Markdown(with_line_feeds(text))
    from softgrade.documents.plain import Prose

    return Prose(with_line_feeds(text))


def is_text_file(file_name: str) -> bool:
    """Whether a file of that name is read as plain text or Markdown."""
    return _reader(file_name) in _TEXT_READERS


def _largest(file_name: str) -> int:
    return LARGEST_TEXT if is_text_file(file_name) else LARGEST_UNPACKED


def _reader(file_name: str) -> str:
    suffix = Path(file_name).suffix.lower()
    if suffix in _OTHER_DOCUMENTS.split() and suffix not in READERS:
        raise SoftgradeError(f"cannot read {suffix} files: save {file_name} as .docx, PDF or plain text")
    return READERS.get(suffix, READERS[".txt"])
