"""What goes in a line of a web page: styled text, pictures and the fields of a form."""

import base64
import binascii
import re
from dataclasses import replace
from itertools import groupby

from selectolax.lexbor import LexborNode

from softgrade.documents.blocks import Inline, LineBreak, Picture, Style, Text, tidied
from softgrade.documents.web_page.lists import whole_number

BLANK = "_" * 10
_EMBEDDED = re.compile(r"data:(image/(?:png|jpeg|gif));base64,(.*)", re.DOTALL)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_POINTS_PER_PIXEL = 0.75


def style_of(element: LexborNode, css: dict[str, str], outer: Style) -> Style:
    """The style of the text in an element, from its tag, its own properties and the style around it."""
    tag = element.tag
    weight = css.get("font-weight", "")
    lines = css.get("text-decoration", "") + css.get("text-decoration-line", "")
    position = css.get("vertical-align")
    style = replace(
        outer,
        bold=bool(re.match("bold|[6-9]00", weight)) if weight else outer.bold or tag in ("b", "strong", "dt"),
        italic=css["font-style"] != "normal"
        if "font-style" in css
        else outer.italic or tag in ("i", "em", "cite", "var"),
        underline=outer.underline or tag == "u" or ("underline" in lines and tag != "a"),
        strike=outer.strike or tag in ("s", "del", "strike") or "line-through" in lines,
        code=outer.code or tag in ("code", "kbd", "samp"),
    )
    if tag == "sup" or position == "super":
        style = replace(style, script="super")
    elif tag == "sub" or position == "sub":
        style = replace(style, script="sub")
    address = (element.attributes.get("href") or "").strip() if tag == "a" else ""
    return replace(style, link=address) if address.startswith(("http://", "https://", "mailto:")) else style


def picture_of(element: LexborNode) -> Picture | None:
    """The picture in an `img` or `svg`, unless it is an ornament. Only one that is inside the file has its data."""
    attributes = element.attributes
    if element.tag == "svg":
        title = element.css_first("title")
        labels = ", ".join(label.text().strip() for label in element.css("text"))
        description = attributes.get("aria-label") or (title.text() if title else labels)
        is_icon = (
            attributes.get("aria-hidden") == "true" or whole_number(element, "width", 0 if not description else 99) < 50
        )
        return None if is_icon else Picture(" ".join(description.split()))
    description = " ".join((attributes.get("alt") or "").split())
    pixels = whole_number(element, "width", 0) if "%" not in (attributes.get("width") or "") else 0
    if 0 < pixels <= 2:
        return None
    address = attributes.get("src") or ""
    width = pixels * _POINTS_PER_PIXEL or None
    if embedded := _EMBEDDED.match(address):
        try:
            return Picture(description, base64.b64decode(embedded[2]), embedded[1], width)
        except (binascii.Error, ValueError):
            return Picture(description)
    return Picture(description, width=width, address="" if address.startswith("data:") else address)


def field_text(element: LexborNode) -> str:
    """A field of a form as it would be on paper."""
    attributes = element.attributes
    if element.tag == "select":
        return "(" + " / ".join(filter(None, (option.text().strip() for option in element.css("option")))) + ")"
    if element.tag == "textarea":
        return element.text().strip() or BLANK * 4
    kind = (attributes.get("type") or "").lower()
    if kind == "checkbox":
        return "☑ " if "checked" in attributes else "☐ "
    if kind == "radio":
        return "◉ " if "checked" in attributes else "○ "
    if kind in ("submit", "button", "reset", "image", "file"):
        return ""
    return (kind != "password" and attributes.get("value")) or BLANK


def paragraphs_in(content: list[Inline]) -> list[list[Inline]]:
    """The paragraphs in the content, with spaces run together as a browser does. An empty line parts two.

    >>> paragraphs_in([Text(" a "), Text(" b"), LineBreak(), LineBreak(), Text("c")]) == [[Text("a b")], [Text("c")]]
    True
    """
    lines: list[list[Inline]] = [[]]
    for inline in content:
        if isinstance(inline, LineBreak):
            lines.append([])
        else:
            lines[-1].append(inline)
    paragraphs = []
    for has_text, group in groupby(map(_tidied_line, lines), key=bool):
        if has_text:
            paragraphs.append([inline for line in group for inline in (LineBreak(), *line)][1:])
    return paragraphs


def _tidied_line(line: list[Inline]) -> list[Inline]:
    tidy: list[Inline] = []
    for style, group in groupby(line, key=lambda inline: inline.style if isinstance(inline, Text) else None):
        if style is None:
            tidy += group
            continue
        text = _SPACES.sub(" ", "".join(inline.text for inline in group if isinstance(inline, Text)))
        text = re.sub(r"[ \xa0]{2,}", " ", text)
        if not tidy or (isinstance(tidy[-1], Text) and tidy[-1].text.endswith(" ")):
            text = text.lstrip()
        if text:
            tidy.append(Text(text, style))
    return tidied(tidy)
