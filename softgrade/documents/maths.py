"""Formulas written on one line, such that they still say the same."""

import re
import unicodedata

from softgrade.documents.scripts import lowered, raised

_ONE_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_][⁰¹²³⁴-⁹₀-₉]*|[^\W\d_]{3,}|\([^()]*\)|[_□?]+")
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_TEX_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_TEX_SIGNS = {
    "times": "×",
    "div": "÷",
    "cdot": "·",
    "pm": "±",
    "approx": "≈",
    "infty": "∞",
    "angle": "∠",
    "degree": "°",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "ne": "≠",
    "neq": "≠",
    "lt": "<",
    "gt": ">",
    "circ": "°",
    "to": "→",
    "rightarrow": "→",
    "ldots": "…",
    "dots": "…",
    "triangle": "△",
    "square": "□",
    "lambda": "λ",
    "left": "",
    "right": "",
    "quad": " ",
    ",": " ",
    ";": " ",
    " ": " ",
    "%": "%",
    "$": "$",
    **{name: name for name in ("sin", "cos", "tan", "log", "ln")},
}


def grouped(formula: str) -> str:
    """In brackets, unless it is one number, letter or word.

    >>> grouped("16"), grouped("x+1")
    ('16', '(x+1)')
    """
    formula = formula.strip()
    return formula if _ONE_TERM.fullmatch(formula) else f"({formula})"


def fraction(numerator: str, denominator: str) -> str:
    """
    >>> fraction("1", "2"), fraction("a+b", "2c")
    ('1/2', '(a+b)/(2c)')
    """
    return f"{grouped(numerator)}/{grouped(denominator)}"


def root(radicand: str, degree: str = "") -> str:
    """
    >>> root("16"), root("x+1", "5")
    ('√16', '⁵√(x+1)')
    """
    return (_ROOTS.get(degree.strip()) or f"{raised(degree)}√") + grouped(radicand)


class Fraction(str):
    """The text of a fraction or a root, which needs care where it meets its neighbours."""


def joined(parts: list[str]) -> str:
    """Parts of a formula side by side. 2½ must not become 21/2, nor ½x become 1/2x.

    >>> joined(["2", Fraction("1/2")]), joined([Fraction("1/2"), "x"])
    ('2 1/2', '(1/2)x')
    """
    parts = [part for part in parts if part]
    text = ""
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        if isinstance(part, Fraction):
            is_factor = following[:1].isalnum() or following.startswith(("(", "√", "^", "⁻"))
            if is_factor or text.rstrip().endswith(("/", "÷")):
                part = f"({part})"
            if text[-1:].isdigit() and "/" in part:
                part = f" {part}"
        text += part
    return text


def from_tex(tex: str) -> str:
    r"""School maths in TeX, as it would be typed. A formula with any other command stays in TeX.

    >>> from_tex(r"\frac{1}{2} \times 10^{-3}"), from_tex(r"\int x")
    ('1/2 × 10⁻³', '\\int x')
    """
    tokens = _TEX_TOKEN.findall(" ".join(tex.split()))[::-1]
    try:
        text = _tex_group(tokens, closer=None)
    except (LookupError, RecursionError):
        return " ".join(tex.split())
    return " ".join(text.split())


def _tex_group(tokens: list[str], closer: str | None) -> str:
    """Takes tokens off the end of the list, up to `closer`. LookupError if the formula is beyond us."""
    parts = []
    while closer or tokens:
        if tokens[-1] == closer:
            tokens.pop()
            break
        parts.append(tokens.pop() if tokens[-1] == " " else _tex_term(tokens))
    return joined(parts)


def _tex_term(tokens: list[str]) -> str:
    while (token := tokens.pop()) == " ":
        pass
    if token == "{":
        return _tex_group(tokens, "}")
    if token == "^":
        return raised(_tex_term(tokens))
    if token == "_":
        return lowered(_tex_term(tokens))
    if token in (r"\frac", r"\dfrac", r"\tfrac"):
        return Fraction(fraction(_tex_term(tokens), _tex_term(tokens)))
    if token == r"\sqrt":
        degree = _tex_group(tokens, "]") if tokens[-1] == "[" and tokens.pop() else ""
        return Fraction(root(_tex_term(tokens), degree))
    if token in (r"\text", r"\mathrm", r"\mathbf", r"\textbf"):
        return _tex_term(tokens)
    if not token.startswith("\\"):
        return token
    name = token[1:]
    if name in _TEX_SIGNS:
        return _TEX_SIGNS[name]
    return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
