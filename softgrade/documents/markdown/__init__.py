"""Markdown: CommonMark, with GitHub's extensions and the commonest others."""

from softgrade.documents.markdown.document import Markdown, read

__all__ = ["Markdown", "read"]
