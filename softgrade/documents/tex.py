"""School maths in TeX, written as it would be typed."""

import re
import unicodedata

from softgrade.documents.maths import Fraction, crossed_out, fraction, joined, overlined, root
from softgrade.documents.scripts import lowered, raised

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_SIGNS = {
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
    ":": " ",
    "qquad": " ",
    "!": "",
    "displaystyle": "",
    "cdots": "…",
    "perp": "⊥",
    "parallel": "∥",
    "cong": "≅",
    "sim": "∼",
    "Rightarrow": "⇒",
    **{sign: sign for sign in "%$#&_"},
    **{name: name for name in ("sin", "cos", "tan", "log", "ln")},
}
_ONLY_LOOKS = ("text", "textbf", "textit", "mathrm", "mathbf", "mathit", "operatorname", "boxed", "underline")
_GAPS = ("hspace", "phantom")  # What a phantom holds is not shown.
_BLANK = "____"


def from_tex(tex: str) -> str:
    r"""The formula on one line. One with a command that we don't know stays in TeX.

    >>> from_tex(r"\frac{1}{2} \times 10^{-3}"), from_tex(r"\int x")
    ('1/2 × 10⁻³', '\\int x')
    """
    tex = " ".join(tex.split())
    tokens = _TOKEN.findall(tex)[::-1]
    try:
        return " ".join(_group(tokens, closer=None).split())
    except (LookupError, RecursionError):
        return tex


def _group(tokens: list[str], closer: str | None) -> str:
    """Takes tokens off the end of the list, up to `closer`. LookupError if the formula is beyond us."""
    parts = []
    while closer or tokens:
        if tokens[-1] == closer:
            tokens.pop()
            break
        parts.append(tokens.pop() if tokens[-1] == " " else _term(tokens))
    return joined(parts)


def _term(tokens: list[str]) -> str:
    while (token := tokens.pop()) == " ":
        pass
    if token == "{":
        return _group(tokens, "}")
    if token == "^":
        return raised(_term(tokens))
    if token == "_":
        return lowered(_term(tokens))
    if token == "~":
        return " "
    return _command(token[1:], tokens) if token.startswith("\\") else token


def _command(name: str, tokens: list[str]) -> str:
    if name in ("frac", "dfrac", "tfrac"):
        return Fraction(fraction(_term(tokens), _term(tokens)))
    if name == "sqrt":
        degree = ""
        if tokens[-1] == "[":
            tokens.pop()
            degree = _group(tokens, "]")
        return Fraction(root(_term(tokens), degree))
    if name in ("overline", "bar"):
        return overlined(_term(tokens))
    if name == "cancel":
        return crossed_out(_term(tokens))
    if name in _GAPS:
        _term(tokens)
        return " "
    if name in _ONLY_LOOKS:
        inside = _term(tokens)
        return _BLANK if name in ("underline", "boxed") and not inside.strip() else inside
    if name in _SIGNS:
        return _SIGNS[name]
    return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
