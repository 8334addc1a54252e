"""Fonts that draw other signs in the places of letters. In Symbol, "m" is µ."""

UNKNOWN = "\ufffd"
LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})

# Adobe's Symbol encoding, from 0x20 and from 0xA0. The pieces of tall brackets are left out.
_SYMBOL = {
    **dict(
        enumerate(
            " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x20
        )
    ),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xA0)),
    0xF1: "〉",
    0xF2: "∫",
}
# Of the picture fonts, the signs that handouts use: boxes, ticks, arrows, faces, bullets and ringed numbers.
_WINGDINGS = {
    **dict(zip(b' !"#()*JKLlmnopqrstuv', " ✏✂✁☎✆✉☺😐☹●❍■☐☐☐☐⬧⧫◆❖", strict=True)),
    **dict(zip(b"\x46\x78\x9f\xa1\xa7\xa8\xab\xd8\xfb\xfc\xfd\xfe", "☞☒•○▪☐★➢✗✓☒☑", strict=True)),
    **dict(zip(b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf1\xf2\xf3", "←→↑↓←→↑↓⇦⇨⇧⇩⬄", strict=True)),
    **dict(enumerate("⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿", 0x80)),
}
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings 2": dict(zip(b" OPQRST\x97\x98\x99\xa3", " ✗✓☒☑☒☒•●○☐", strict=True)),
    "wingdings 3": {0x20: " "},
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
    "mt extra": {0x20: " "},
}


def is_symbol_font(font: str) -> bool:
    """Whether text in the font needs `decoded`."""
    return font.lower() in _FONTS


def decoded(text: str, font: str) -> str:
    """What the font draws for the text, with `UNKNOWN` for a sign that we can't name.

    Word stores these characters either at their own codes, or 0xF000 above them (17.3.3.30).

    >>> decoded("m\\uf070", "Symbol"), decoded("\\uf0fc", "Wingdings")
    ('µπ', '✓')
    """
    signs = _FONTS.get(font.lower())
    characters = []
    for character in text:
        code = ord(character)
        is_moved = 0xF000 <= code <= 0xF0FF
        if signs is not None and (is_moved or code <= 0xFF):
            character = signs.get(code & 0xFF, UNKNOWN)
        elif is_moved:
            character = UNKNOWN
        characters.append(character)
    return "".join(characters)
