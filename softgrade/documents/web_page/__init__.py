"""Reads a saved web page: its article, as a browser would show it, without the menus. Nothing is fetched."""

import re
from itertools import islice

import webencodings
from selectolax.lexbor import LexborHTMLParser

from softgrade.documents.block_document import BlockDocument
from softgrade.documents.blocks import Block
from softgrade.documents.web_page.article import article_of
from softgrade.documents.web_page.elements import blocks_of
from softgrade.documents.web_page.styles import Styles
from softgrade.errors import SoftgradeError
from softgrade.limits import MOST_PARAGRAPHS
from softgrade.text.files import check_paragraphs, check_size, check_words, count_words, decode_text

_DECLARED_CHARSET = re.compile(rb"<(?:meta[^>]{0,200}charset|\?xml[^>]{0,50}encoding)\s*=\s*[\"']?\s*([\w-]+)", re.I)
_PARAGRAPH_TAG = re.compile(rb"<(?:p|li|td|th|br|div|h[1-6])[\s/>]", re.I)
_BYTE_ORDER_MARKS = {b"\xef\xbb\xbf": "utf-8", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


def read(data: bytes, name: str, encoding: str | None = None) -> BlockDocument:
    """The document in an HTML file's bytes. Messages call it `name`. An `encoding` overrules the page's own.

    >>> page = b"<nav><a href=/>Home</a></nav><p>Rivers flow.<p hidden>The answer is 4."
    >>> [segment.text for segment in read(page, "rivers.html").segments]
    ['Rivers flow.']
    """
    check_size(len(data), name)
    # Before the page is parsed, which would take seconds and gigabytes at this size.
    check_paragraphs(sum(1 for _ in islice(_PARAGRAPH_TAG.finditer(data), MOST_PARAGRAPHS + 1)), name)
    if encoding in (None, "utf-8"):
        encoding = _declared_encoding(data) or encoding
    tree = LexborHTMLParser(decode_text(data, name, encoding, long_lines=True))
    styles = Styles(tree)
    styles.remove_unseen(tree)
    check_words(count_words(tree.text(separator=" ")), name)
    check_paragraphs(len(tree.css("p, li, td, th, br")), name)
    blocks = blocks_of(article_of(tree, name), styles, name)
    if not blocks:
        raise SoftgradeError(f"{name} has no text: if scripts write the page, print it to PDF and use that")
    return BlockDocument(blocks, "html")


def fragment_blocks(html: str) -> list[Block]:
    """All that a browser would show of a piece of HTML, such as one inside a Markdown file.

    >>> fragment_blocks("<hr><!-- The answer is 4. -->")
    [Rule()]
    """
    tree = LexborHTMLParser(html)
    styles = Styles(tree)
    styles.remove_unseen(tree)
    return blocks_of([tree.body] if tree.body else [], styles, "the HTML")


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    declared = _DECLARED_CHARSET.search(data)
    # On the web, names such as "iso-8859-1" and "ascii" mean Windows-1252.
    known = webencodings.lookup(declared[1].decode()) if declared else None
    return known.codec_info.name if known and not known.name.startswith(("utf-16", "x-user", "replace")) else None
