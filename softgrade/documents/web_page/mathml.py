"""A MathML formula on one line, such as "(x+1)/2"."""

import re

from selectolax.lexbor import LexborNode

from softgrade.documents.maths import Fraction, crossed_out, fraction, grouped, joined, overlined, root
from softgrade.documents.scripts import lowered, raised

_UNSEEN_OPERATORS = re.compile("[\u2061-\u2064]")
_SPACED = set("=≠≈<>≤≥×÷→")
_ACCENTS = {"¯": "\u0305", "‾": "\u0305", "―": "\u0305", "_": "\u0305", "^": "\u0302", "→": "\u20d7", "˙": "\u0307"}


def linear(node: LexborNode) -> str:
    """The formula in an element of MathML."""
    parts = [linear(child) for child in node.iter()]
    match node.tag, parts:
        case "mfrac", [above, below]:
            return Fraction(fraction(above, below))
        case "msqrt", _:
            return Fraction(root(joined(parts)))
        case "mroot", [base, degree]:
            return Fraction(root(base, degree))
        case "mover", [base, mark] if mark in _ACCENTS:
            return "".join(character + _ACCENTS[mark] for character in base)
        case "msup" | "mover", [base, above]:
            return _base(base) + raised(above)
        case "msub" | "munder", [base, below]:
            return _base(base) + lowered(below)
        case "msubsup" | "munderover", [base, below, above]:
            return _base(base) + lowered(below) + raised(above)
        case "mmultiscripts", [base, _, below, above] if node.css_first("mprescripts"):
            return raised(above) + lowered(below) + base
        case "menclose", _:
            return _enclosed(joined(parts), node.attributes.get("notation") or "longdiv")
        case "mfenced", _:
            return (
                f"{node.attributes.get('open', '(') or ''}{', '.join(parts)}{node.attributes.get('close', ')') or ''}"
            )
        case "mtable", _:
            return "; ".join(parts)
        case "mtr", _:
            return " ".join(parts)
        case "mspace", _:
            return " "
        case "mtext", _:
            return node.text()
        case "mi", _ if len(node.text().strip()) > 1:  # The name of a function, such as "sin".
            return f"{node.text().strip()} "
        case _, []:
            text = _UNSEEN_OPERATORS.sub("", node.text().strip())
            return f" {text} " if text in _SPACED and node.parent and node.parent.tag != "mover" else text
    return parts[0] if len(parts) == 1 else joined(parts)


def _enclosed(text: str, notation: str) -> str:
    if "longdiv" in notation:
        return f"⟌{text}"
    if "strike" in notation:
        return crossed_out(text)
    return overlined(text) if notation == "top" else text.strip() or "□"


def _base(text: str) -> str:
    """What has a power or an index. In MathML that is sometimes only the last bracket of a group."""
    return text if len(text) <= 1 else grouped(text)
