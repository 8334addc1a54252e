"""What a drawing in a Word file shows: pictures, text boxes, or shapes that no other format has."""

from collections.abc import Iterator, Mapping

from softgrade.documents.blocks import Inline, Picture, Text
from softgrade.documents.word.markup import MC, WP, Element, R, W, local_name, number
from softgrade.documents.word.package import Package, Relation

_MEDIA_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
_UNITS_IN_A_POINT = 12_700
_DRAWN = {"chart": "a chart", "relIds": "a diagram"}


def parts_of(drawing: Element) -> Iterator[Element]:
    """Its elements, but not what is inside its text boxes or is kept only for older programs."""
    for child in drawing:
        if child.tag != MC + "Fallback":
            yield child
            if child.tag != W + "txbxContent":
                yield from parts_of(child)


def is_hidden(parts: list[Element]) -> bool:
    """Whether the drawing with these parts was hidden in Word's selection pane."""
    return any(part.tag == WP + "docPr" and part.get("hidden") in ("1", "true") for part in parts)


def shown(parts: list[Element], relations: Mapping[str, Relation], package: Package) -> list[Inline]:
    """The pictures and ornamental words of the drawing with these parts."""
    description, width = "", None
    content: list[Inline] = []
    for part in parts:
        name = local_name(part)
        if name in ("docPr", "shape"):
            description = " ".join((part.get("descr") or part.get("title") or part.get("alt", "")).split())
        elif part.tag == WP + "extent":
            width = number(part.get("cx")) / _UNITS_IN_A_POINT or None
        elif name in ("blip", "imagedata"):
            relation = relations.get(part.get(R + "embed") or part.get(R + "link") or part.get(R + "id"))
            data = package.read(relation.target) if relation and not relation.is_external else b""
            media_type = next((found for start, found in _MEDIA_TYPES.items() if data.startswith(start)), "")
            content.append(Picture(description, data if media_type else b"", media_type, width))
        elif name in _DRAWN:
            content.append(Picture(description or _DRAWN[name]))
        elif name == "textpath" and part.get("string"):
            content.append(Text(" ".join(part.get("string").split())))
        elif name == "OLEObject" and part.get("ProgID", "").startswith("Equation"):
            return [Picture(description or "an equation")]
    if description and not content and not any(part.tag == W + "txbxContent" for part in parts):
        return [Picture(description)]
    return content
