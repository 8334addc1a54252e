"""A .docx file as a zip of parts. Only the parts in use are opened, so a fault in any other does no harm."""

import io
import posixpath
import zipfile
import zlib
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from softgrade.documents.word.markup import NAMESPACES, Element, W
from softgrade.errors import SoftgradeError
from softgrade.text.files import check_paragraphs, check_size, open_zip

# Strict Open XML has the same elements under other names.
_STRICT = {
    b'"http://purl.oclc.org/ooxml/%s"' % strict: b'"%s"' % NAMESPACES[prefix].encode()
    for prefix, strict in {
        "w": b"wordprocessingml/main",
        "m": b"officeDocument/math",
        "r": b"officeDocument/relationships",
        "a": b"drawingml/main",
        "wp": b"drawingml/wordprocessingDrawing",
    }.items()
}


class Relation(NamedTuple):
    """A link from one part to another, or to an address outside."""

    kind: str  # Such as "styles" or "image".
    target: str
    is_external: bool


class Package:
    """The parts of the Word file whose bytes are `data`. `main` names the part that has the body."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self._zip = open_zip(data, name)
        self._parts = {info.filename.lower().replace("\\", "/"): info for info in self._zip.infolist()}
        self._is_strict = False
        self.main = self._target(self.relations(""), "officeDocument")
        self.root = self.xml(self.main)
        if self.root is None or self.root.find(W + "body") is None:
            raise self._damaged()

    def read(self, part: str) -> bytes:
        """Empty if the part is missing."""
        try:
            return self._zip.read(self._parts[part.lower()]) if part.lower() in self._parts else b""
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise self._damaged() from None

    def xml(self, part: str) -> Element | None:
        """None if the part is missing."""
        if part.lower() not in self._parts:
            return None
        check_size(self._parts[part.lower()].file_size, f"the text of {self.name}")
        data = self.read(part)
        check_paragraphs(data.count(b"</w:p>") + data.count(b"<w:p/>"), self.name)
        for strict, usual in _STRICT.items():
            if strict in data:
                data, self._is_strict = data.replace(strict, usual), True
        try:
            return etree.fromstring(
                data, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            )
        except etree.XMLSyntaxError:
            raise self._damaged() from None

    def relations(self, part: str) -> dict[str, Relation]:
        """Those that lead from a part, by their ids."""
        folder, name = posixpath.split(part)
        listed = self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        relations = {}
        for relation in [] if listed is None else listed:
            target, is_external = relation.get("Target", ""), relation.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
            relations[relation.get("Id")] = Relation(relation.get("Type", "").rpartition("/")[2], target, is_external)
        return relations

    def related(self, kind: str) -> str:
        """The name of the body's part of that kind, such as "styles". Empty if it has none."""
        return self._target(self.relations(self.main), kind)

    def with_body(self, root: Element) -> bytes:
        """The file with `root` as its main part. Every other part is as it was."""
        body = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
        if self._is_strict:
            for strict, usual in _STRICT.items():
                body = body.replace(usual, strict)
        saved = io.BytesIO()
        with zipfile.ZipFile(saved, "w") as archive:
            for part, info in self._parts.items():
                content = body if part == self.main.lower() else self.read(part)
                archive.writestr(zipfile.ZipInfo(info.filename), content, zipfile.ZIP_DEFLATED)
        return saved.getvalue()

    def _target(self, relations: dict[str, Relation], kind: str) -> str:
        return next((relation.target for relation in relations.values() if relation.kind == kind), "")

    def _damaged(self) -> SoftgradeError:
        return SoftgradeError(f"{self.name} is damaged, has a password, or is not a Word file: save it again as .docx")
