"""Formulas written on one line, such that they still say the same."""

import re
from collections.abc import Iterable

from softgrade.documents.scripts import lowered, raised

_NUMBER = r"\d+(?:[.,]\d+)*"
_LETTER = r"[^\W\d_][⁰¹²³⁴-⁹₀-₉]*"
_WORD = r"(?=[^\W\d_]*[aeiou])[^\W\d_]{4,}"  # Unlike "lwh", which is a product.
_ONE_TERM = re.compile(rf"{_NUMBER}|{_LETTER}|{_WORD}|\([^()]*\)|[_□?]+")
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_RAISED = (*"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱ", "^")


class Fraction(str):
    """The text of a fraction or a root, which needs care where it meets its neighbours."""


class _Row(str):
    """The text of parts side by side. It remembers them, since a fraction at either end may meet more neighbours."""

    parts: list[str]


def grouped(formula: str) -> str:
    """In brackets, unless it is one number, letter or word.

    >>> grouped("16"), grouped("x+1")
    ('16', '(x+1)')
    """
    formula = formula.strip()
    return formula if _ONE_TERM.fullmatch(formula) else f"({formula})"


def fraction(numerator: str, denominator: str) -> str:
    """One over the other.

    >>> fraction("1", "2"), fraction("a+b", "2c")
    ('1/2', '(a+b)/(2c)')
    """
    return f"{grouped(numerator)}/{grouped(denominator)}"


def root(radicand: str, degree: str = "") -> str:
    """A square root, unless it has another degree.

    >>> root("16"), root("x+1", "5")
    ('√16', '⁵√(x+1)')
    """
    return (_ROOTS.get(degree.strip()) or f"{raised(degree)}√") + grouped(radicand or "□")


def with_scripts(base: str, below: str, above: str) -> str:
    """A base with its index and its power, either of which may be empty.

    >>> with_scripts("x", "1", "2"), with_scripts("2³", "", "2")
    ('x₁²', '(2³)²')
    """
    is_compound = any(sign in base for sign in "/√+") and not base.endswith(")")
    if isinstance(base, Fraction) or is_compound or (above and base.endswith(_RAISED)):
        base = f"({base})"
    return base + lowered(below) + raised(above)


def overlined(text: str) -> str:
    """With a bar above, as a repeating decimal or a line segment has."""
    return "".join(character + "\u0305" for character in text)


def crossed_out(text: str) -> str:
    """With a stroke through it, as a cancelled factor has."""
    return "".join(character + "\u0336" for character in text)


def joined(parts: Iterable[str]) -> str:
    """Parts of a formula side by side. 2½ must not become 21/2, nor ½x become 1/2x.

    >>> joined(["2", Fraction("1/2")]), joined([Fraction("1/2"), "x"])
    ('2 1/2', '(1/2)x')
    """
    flat = [inner for part in parts for inner in (part.parts if isinstance(part, _Row) else [part]) if inner]
    if len(flat) == 1:
        return flat[0]
    text = ""
    for part, following in zip(flat, [*flat[1:], ""], strict=False):
        text += _set_apart(part, text[-3:], following) if isinstance(part, Fraction) else part
    row = _Row(text)
    row.parts = flat
    return row


def _set_apart(part: Fraction, before: str, following: str) -> str:
    """A fraction or a root, with the brackets or the space that it needs between these neighbours."""
    last = before[-1:]
    is_factor = following[:1].isalnum() or following.startswith(("(", "√", *_RAISED))
    is_divisor = before.rstrip().endswith(("/", "÷"))
    runs_into_factor = "/" in part and (last.isalpha() or last == ")")
    looks_like_power = part.startswith(_RAISED) and (last.isalnum() or last == ")")
    text = f"({part})" if is_factor or is_divisor or runs_into_factor or looks_like_power else part
    return f" {text}" if last.isdigit() and "/" in part else text
