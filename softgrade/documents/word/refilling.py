"""Putting a rewritten paragraph back into a copy of a Word file's XML."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from itertools import groupby, zip_longest
from typing import cast

from lxml import etree

from softgrade.documents.runs import Run, merged
from softgrade.documents.word.markup import MC, NAMESPACES, Element, W, xml_safe
from softgrade.documents.word.pieces import Look, inside


def refill(paragraphs: Sequence[Element], runs: Sequence[Run], twins: Mapping[Element, Element]) -> None:
    """Gives the runs to the twins of `paragraphs`, which a reader sees as one. `twins` has each element's copy."""
    shares: list[list[Run]] = [[]]
    for run in merged(runs):
        if run.whole and run.whole[0].tag == W + "p":  # A hidden paragraph mark stood here.
            shares.append([])
        else:
            shares[-1].append(run)
    used: set[Element] = set()
    for paragraph, share in zip_longest(paragraphs, shares):
        twin = twins[paragraph]
        twin[:] = [*twin.findall(W + "pPr"), *_elements(share or [], 0, twins, used)]


def without_drop_cap(runs: Sequence[Run], drop_cap: Element) -> list[Run]:
    """Moves the first letters of the runs into the paragraph that holds the large letter, and gives the rest."""
    texts = list(drop_cap.iter(W + "t"))
    count = sum(len(text.text or "") for text in texts)
    rest = list(merged(runs))
    first = next((number for number, run in enumerate(rest) if run.text), 0)
    letters = "" if not rest or rest[first].whole else rest[first].text[:count]
    for text in texts:
        text.text = letters if text is texts[0] else ""
    if letters:
        rest[first] = rest[first]._replace(text=rest[first].text[count:])
    return rest


def copy_text_boxes(root: Element) -> None:
    """Word stores a text box twice: once for itself, and once for older programs. The second follows the first."""
    for both in list(root.iter(MC + "AlternateContent")):
        own, older = (both.findall(f"mc:{name}//w:txbxContent", NAMESPACES) for name in ("Choice", "Fallback"))
        for own_box, older_box in zip(own, older, strict=False):
            older_box[:] = map(deepcopy, own_box)


def _elements(runs: list[Run], depth: int, twins: Mapping[Element, Element], used: set[Element]) -> list[Element]:
    """The runs, inside their content controls from `depth` on. `used` has the controls that are already written."""
    elements = []
    for wrappers, group in groupby(runs, lambda run: _look(run).wrappers[depth : depth + 1]):
        if not wrappers:
            elements += [element for run in group for element in _run_elements(run, twins)]
            continue
        shell = deepcopy(wrappers[0])
        inside(shell)[:] = [child for child in inside(shell) if child.tag.endswith("Pr")]
        if wrappers[0] in used:  # The rewrite has parted its words, and two controls can't share an id.
            for control_id in shell.findall("w:sdtPr/w:id", NAMESPACES):
                control_id.getparent().remove(control_id)
        used.add(wrappers[0])
        inside(shell).extend(_elements(list(group), depth + 1, twins, used))
        elements.append(shell)
    return elements


def _look(run: Run) -> Look:
    return cast(Look, run.style or Look())


def _run_elements(run: Run, twins: Mapping[Element, Element]) -> list[Element]:
    if run.whole and run.whole[0].getparent().tag != W + "r":
        return [twins[element] for element in run.whole]
    element = etree.Element(W + "r", nsmap={"w": NAMESPACES["w"]})
    if _look(run).properties is not None:
        element.append(deepcopy(_look(run).properties))
    if run.whole:
        element.extend(twins[part] for part in run.whole)
    else:
        text = etree.SubElement(element, W + "t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"})
        text.text = xml_safe(run.text)
    return [element]
