"""Blocks as HTML that fetches nothing and runs nothing. `handout.css` styles it."""

import base64
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from softgrade.documents.blocks import (
    BULLET,
    Block,
    Box,
    Cell,
    Code,
    Heading,
    Inline,
    LineBreak,
    ListItem,
    Note,
    NoteMark,
    PageBreak,
    Paragraph,
    Picture,
    Quote,
    Rule,
    Table,
    Text,
    opening_words,
    plain_text,
)
from softgrade.documents.losses import note_loss
from softgrade.export.handouts import is_safe_address


def html_of(blocks: Sequence[Block]) -> str:
    """The inside of an element.

    >>> print(html_of([ListItem([Text("Is 2 < 3?")], "7.")]))
    <ol><li><span class="label">7.</span> Is 2 &lt; 3?</li></ol>
    """
    return "\n".join(_elements(blocks))


def _elements(blocks: Sequence[Block]) -> Iterator[str]:
    for tag, group in groupby(blocks, _list_tag):
        if tag:
            yield f"<{tag}>" + "\n".join(map(_element, group)) + f"</{tag}>"
        else:
            yield from map(_element, group)


def _list_tag(block: Block) -> str:
    if not isinstance(block, ListItem):
        return ""
    return "ul" if block.label == BULLET else "ol"


def _element(block: Block) -> str:
    match block:
        case Heading(content, level):
            return f"<h{level}>{_inline(content)}</h{level}>"
        case Paragraph(content):
            return f"<p>{_inline(content)}</p>"
        case ListItem(content, label, depth):
            # The label is text, so that it is the source's own, and can be copied with the item.
            shown = f'<span class="label">{escape(label)}</span> ' if label not in ("", BULLET) else ""
            indent = f' style="margin-left: {depth * 2}em"' if depth else ""
            return f"<li{indent}>{shown}{_inline(content)}</li>"
        case Code(text):
            return f"<pre>{escape(text)}</pre>"
        case Rule():
            return "<hr>"
        case PageBreak():
            return '<div class="page-break"></div>'
        case Quote(inner):
            return f"<blockquote>{html_of(inner)}</blockquote>"
        case Box(inner):
            return f"<aside>{html_of(inner)}</aside>"
        case Note(inner, label):
            return f'<div class="note"><sup>[{escape(label)}]</sup> <div>{html_of(inner)}</div></div>'
        case Table(rows):
            return "<table>" + "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows) + "</table>"


def _cell(cell: Cell) -> str:
    tag = "th" if cell.is_header else "td"
    spans = {"colspan": cell.column_span, "rowspan": cell.row_span}
    attributes = "".join(f' {name}="{span}"' for name, span in spans.items() if span > 1)
    return f"<{tag}{attributes}>{html_of(cell.blocks)}</{tag}>"


def _inline(content: Sequence[Inline]) -> str:
    return "".join(map(_one_inline, content))


def _one_inline(inline: Inline) -> str:
    match inline:
        case LineBreak():
            return "<br>"
        case NoteMark(label):
            return f"<sup>[{escape(label)}]</sup>"  # With brackets, since a bare one after a number reads as a power.
        case Picture(description, data, media_type, width) if data:
            size = f' style="width: {width:.0f}pt"' if width else ""
            address = f"data:{escape(media_type)};base64,{base64.b64encode(data).decode()}"
            return f'<img src="{address}" alt="{escape(description)}"{size}>'
        case Picture():
            note_loss("a picture is given only by its description", opening_words(Paragraph([inline])))
            return escape(plain_text([inline]))
        case Text(text, style):
            tags = {"code": style.code, "sup": style.script == "super", "sub": style.script == "sub"}
            tags |= {"u": style.underline, "s": style.strike, "em": style.italic, "strong": style.bold}
            html = escape(text, quote=False)
            for tag in (tag for tag, is_on in tags.items() if is_on):
                html = f"<{tag}>{html}</{tag}>"
            return f'<a href="{escape(style.link)}">{html}</a>' if is_safe_address(style.link) else html
