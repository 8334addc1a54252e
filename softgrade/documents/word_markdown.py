"""A Word file's headings, lists, tables, links, emphasis and pictures as Markdown."""

import base64
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from docx.oxml.ns import qn

from softgrade.documents.markdown_text import escaped, inline_markdown
from softgrade.documents.runs import Run
from softgrade.documents.word_runs import Style, is_break, runs_of, style_names

_EMPHASIS = {"w:b": "**", "w:i": "*", "w:strike": "~~"}


class _Writer:
    def __init__(self, opened: Any) -> None:
        self._opened = opened
        self._names = style_names(opened)
        self._counts: Counter[tuple[str, int]] = Counter()

    def blocks(self, container: Any) -> Iterator[str]:
        for child in container:
            if child.tag == qn("w:p"):
                if text := self._inline(child).strip():
                    yield self._opening(child) + text
                for box in child.xpath(".//w:txbxContent[not(ancestor::*[local-name() = 'Fallback'])]"):
                    yield from self.blocks(box)
            elif child.tag == qn("w:tbl"):
                yield self._table(child)
            else:
                yield from self.blocks(child)

    def _table(self, table: Any) -> str:
        rows = [
            [" ".join(" ".join(self.blocks(cell)).replace("\\\n", " ").split()) for cell in row.findall(qn("w:tc"))]
            for row in table.findall(qn("w:tr"))
        ]
        width = max(map(len, rows), default=0)
        rows.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)

    def _opening(self, paragraph: Any) -> str:
        name = self._names.get(paragraph.style, "")
        if name == "title" or name.removeprefix("heading ").isdecimal():
            return "#" * (1 if name == "title" else min(int(name.split()[-1]), 6)) + " "
        styles = [style.element for style in self._opened.styles if style.style_id == paragraph.style]
        for owner in (paragraph, *styles):
            if (lists := owner.xpath("w:pPr/w:numPr/w:numId/@w:val")) and lists[0].isdecimal():
                level = int(next(iter(owner.xpath("w:pPr/w:numPr/w:ilvl/@w:val")), 0))
                return self._label(int(lists[0]), level) if int(lists[0]) else ""
        return "> " if "quote" in name else ""

    def _label(self, number: int, level: int) -> str:
        """Word stores an item's list and level, and works its label out."""
        kind = f"w:abstractNum[@w:abstractNumId = ../w:num[@w:numId = {number}]/w:abstractNumId/@w:val]"
        definition = f"{kind}/w:lvl[@w:ilvl = {level}]"
        numbering = self._opened.part.numbering_part.element
        form = next(iter(numbering.xpath(f"{definition}/w:numFmt/@w:val")), "bullet")
        for deeper in range(level + 1, 9):
            del self._counts[str(number), deeper]
        count = self._counts[str(number), level] + int(next(iter(numbering.xpath(f"{definition}/w:start/@w:val")), 1))
        self._counts[str(number), level] += 1
        if form.endswith("Letter"):
            return f"{chr(ord('a' if form.startswith('lower') else 'A') + (count - 1) % 26)}) "
        return "- " if form == "bullet" else f"{count}. "

    def _inline(self, paragraph: Any) -> str:
        runs = []
        for run in runs_of(paragraph, self._names):
            style = _emphasis(run)
            if is_break(run):
                runs.append(Run(" ") if run.whole[0].tag.endswith("tab") else Run("", (), "\\\n"))
            elif run.whole:
                runs.append(Run(self._whole(run), style))
            else:
                runs.append(Run(escaped(run.text), style))
        return inline_markdown(runs).strip().removesuffix("\\").removeprefix("\\\n")

    def _whole(self, run: Run) -> str:
        related = self._opened.part.rels
        text = escaped(run.text)
        for picture in (found for element in run.whole for found in element.iter(qn("a:blip"))):
            if link := related.get(picture.get(qn("r:embed"))):
                content = base64.b64encode(link.target_part.blob).decode()
                described = (found.get("descr", "") for found in run.whole[0].iter(qn("wp:docPr")))
                label = escaped(" ".join(next(described, "").split()))
                text += f"![{label}](data:{link.target_part.content_type};base64,{content})"
        link = related.get(run.whole[0].get(qn("r:id")))
        return f"[{text}]({quote(link.target_ref, ':/?&=#%@+,;')})" if link and link.is_external else text


def _emphasis(run: Run) -> tuple[str, ...]:
    if not isinstance(run.style, Style) or run.style.properties is None:
        return ()
    found = {mark: run.style.properties.find(qn(tag)) for tag, mark in _EMPHASIS.items()}
    return tuple(mark for mark, on in found.items() if on is not None and on.get(qn("w:val")) not in ("0", "false"))


def as_markdown(opened: Any) -> str:
    return "\n\n".join(_Writer(opened).blocks(opened.element.body)) + "\n"
