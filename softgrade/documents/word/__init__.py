"""Word files (.docx). Section numbers in these modules are those of ECMA-376, part 1."""

from softgrade.documents.word.document import Word, read

__all__ = ["Word", "read"]
