"""The ways in which a list counts: in digits, letters, Roman numerals or words."""

_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
_CARDINALS = (
    "Zero One Two Three Four Five Six Seven Eight Nine Ten "
    "Eleven Twelve Thirteen Fourteen Fifteen Sixteen Seventeen Eighteen Nineteen Twenty"
)
_ORDINALS = (
    "Zeroth First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth "
    "Eleventh Twelfth Thirteenth Fourteenth Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth"
)


def formatted(count: int, form: str) -> str:
    """A count in one of Word's number formats (ECMA-376, 17.18.59), or in digits if we don't know the format.

    >>> [formatted(*pair) for pair in ((4, "upperRoman"), (28, "lowerLetter"), (22, "ordinal"), (3, "decimalZero"))]
    ['IV', 'bb', '22nd', '03']
    """
    if form in ("none", "bullet"):
        return ""
    if not 0 < count < 4000:
        return str(count)
    if form in ("upperRoman", "upperLetter"):
        return formatted(count, form.replace("upper", "lower")).upper()
    if form == "lowerRoman":
        numeral = ""
        for letters, worth in _ROMAN.items():
            times, count = divmod(count, worth)
            numeral += letters * times
        return numeral
    if form in ("lowerLetter", "chicago"):
        signs = "*†‡§" if form == "chicago" else "abcdefghijklmnopqrstuvwxyz"
        rounds, place = divmod(count - 1, len(signs))
        return signs[place] * (rounds + 1)
    if form == "ordinal":
        return f"{count}{'th' if count // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(count % 10, 'th')}"
    if form in ("cardinalText", "ordinalText") and count <= 20:
        return (_CARDINALS if form == "cardinalText" else _ORDINALS).split()[count]
    if form == "decimalEnclosedCircle" and count <= 20:
        return chr(ord("①") + count - 1)
    return {"decimalZero": f"{count:02}", "decimalEnclosedParen": f"({count})"}.get(form, str(count))
