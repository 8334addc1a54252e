"""The names in a Word file's XML, and its ways of writing a setting."""

import re
from typing import Any, TypeAlias

Element: TypeAlias = Any  # One of lxml's, which has no types.

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "wp": "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
}
W, M, R, A, WP, MC = (f"{{{address}}}" for address in NAMESPACES.values())
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def local_name(element: Element) -> str:
    """Its tag without the namespace, such as "p"."""
    return str(element.tag).rpartition("}")[2]


def value(element: Element | None, path: str, default: str = "") -> str:
    """The `val` of the element at `path`, such as "w:pPr/w:pStyle"."""
    found = None if element is None else element.find(path, NAMESPACES)
    return default if found is None else found.get(W + "val", found.get(M + "val", default))


def number(text: str | None, default: int = 0) -> int:
    """A whole number in an attribute, or `default` if it holds anything else."""
    return int(text) if text and len(text) < 10 and text.removeprefix("-").isdecimal() else default


def is_on(setting: Element | None) -> bool:
    """A setting is on if it is there, unless its value says otherwise (17.17.4)."""
    return setting is not None and setting.get(W + "val", setting.get(M + "val")) not in ("0", "false", "off")


def xml_safe(text: str) -> str:
    """With a space for each control character, which XML can't hold."""
    return _NOT_IN_XML.sub(" ", text)
