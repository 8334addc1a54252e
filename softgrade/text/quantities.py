"""Numbers in digits or in words, read so that "three km" equals "3 kilometres"."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = """third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
    sixteenth seventeenth eighteenth nineteenth"""
_CARDINALS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_ORDINAL = {word: n for n, word in enumerate(_ORDINALS.split(), 3)}
_ORDINAL |= {word.removesuffix("y") + "ieth": 10 * n for n, word in enumerate(_TENS.split(), 2)}
_AFTER_TENS = {"first": 1, "second": 2}  # Alone, these are too often no numbers.
_PARTS = _ORDINAL | {"half": 2, "quarter": 4, "hundredth": 100, "thousandth": 1000}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "bn": 10**9, "tn": 10**12}  # After money.
_TIMES = {2: "twice|doubl(?:e[ds]?|ing)", 3: "thrice|tripl(?:e[ds]?|ing)|trebled?", 4: "quadrupled?"}
_YEARS = {"decade": 10, "decades": 10, "century": 100, "centuries": 100}
_UNITS = {
    "%": r"%|percent|per cent",
    "dollars": r"\$|dollars?",
    "pounds": r"£|pounds?|lbs?",
    "euros": r"€|euros?",
    "yen": "¥|yen",
    "cents": "¢|cents?",
    "°C": "° ?c|(?:degrees )?(?:celsius|centigrade)|degrees c",
    "°F": "° ?f|(?:degrees )?fahrenheit|degrees f",
    "degrees": "°|degrees?",
    "miles an hour": "mph|miles (?:an|per|each) hour",
    "km an hour": "km/h|kph|(?:km|kilomet(?:er|re)s) (?:an|per|each) hour",
    **{
        f"{short}m": f"{short}m|{long}met(?:er|re)s?" for short, long in (("k", "kilo"), ("c", "centi"), ("m", "milli"))
    },
    "metres": "m|met(?:er|re)s?",
    "kg": "kg|kilo(?:gram)?s?",
    "mg": "mg|milligrams?",
    "grams": "g|grams?",
    "ml": "ml|millilit(?:er|re)s?",
    "litres": "l|lit(?:er|re)s?",
    "tons": "ton(?:ne)?s?",
    "feet": "ft|f(?:oo|ee)t",
    "inches": "inch(?:es)?",
    "ounces": "oz|ounces?",
    "a.m.": r"a\.m\.?|am",
    "p.m.": r"p\.m\.?|pm",
    "BC": "bce?",
    **{
        f"{unit}s": f"{unit}s?"
        for unit in """second minute hour day week month year time mile yard acre hectare gallon cup teaspoon tablespoon
        watt volt calorie""".split()  # noqa: SIM905
    },
}
_UNIT = re.compile(rf"[ -]?(square |cubic )?(?:{'|'.join(f'({forms})' for forms in _UNITS.values())})(?![^\W\d_])")
_WORD = rf"(?:{'|'.join(sorted([*_CARDINALS, *_SCALES], key=len, reverse=True))})\b"
_QUANTITY = re.compile(
    rf"(?P<money>[$£€¥] ?)?(?:(?P<digits>(?:(?<![\w)%.-])[-−])?(?:\d+(?:[.,:/]\d+)*|(?<![\w.])\.\d+))"
    rf"(?(money)(?P<short>(?:k|m|bn|tn)\b)?)(?P<scales>(?: (?:{'|'.join(_SCALES)})\b)*)"
    rf"|\b(?P<words>{_WORD}(?:(?:[ -]|(?<=hundred) and ){_WORD})*))?"
    rf"(?P<part>(?(digits)(?!)|(?(words)[ -]|\b(?:an? )?))(?:{'|'.join(_PARTS)})s?\b"
    rf"|(?(words)(?<=ty)-(?:{'|'.join(_AFTER_TENS)})\b|(?!)))?"
)
_REST_OF_RANGE = re.compile(rf"(?: (?:to|and|or) |[-–])(?:[\d.,]+|{_WORD})")
_SCALE_OF_RANGE = re.compile(rf"(?: (?:to|and|or) |[-–])[$£€¥]?(\d{{1,3}}(?:\.\d+)?) ({'|'.join(_SCALES)})\b")
_DECADE = re.compile(r"(?<=\d0)['’]?s\b")
_SPAN_OF_YEARS = re.compile(rf" ({'|'.join(_YEARS)})\b")
_VAGUE = re.compile(rf"\b(?:{'|'.join(_SCALES)}|ten)s\b")


class Quantity(NamedTuple):
    value: str
    unit: str
    written: str
    start: int


def _from_words(words: list[str], start: Fraction) -> Fraction:
    total, group = Fraction(0), start
    for word in words:
        if word in _CARDINALS:
            group += _CARDINALS[word]
        elif _SCALES.get(word, 0) > 100:
            total, group = total + (group or 1) * _SCALES[word], Fraction(0)
        elif word in _SCALES:
            group = (group or Fraction(1)) * _SCALES[word]
    return total + group


def _value(match: re.Match[str]) -> Fraction | str:
    if digits := match["digits"]:
        digits = re.sub(r",(?=\d{3}\b)", "", digits).replace("−", "-")
        if len(digits) > 30 or not re.fullmatch(r"-?\d*\.?\d+|\d/[1-9]\d?", digits):
            return digits  # A time, a date or a version.
        return _from_words(match["scales"].split(), Fraction(digits)) * _SHORT_SCALES.get(match["short"], 1)
    count = _from_words(re.split("[ -]", match["words"]), Fraction(0)) if match["words"] else Fraction(1)
    if not match["part"]:
        return count
    part = re.split("[ -]", match["part"])[-1]
    if part in _AFTER_TENS:
        return count + _AFTER_TENS[part]
    if part in _ORDINAL and not match["words"] and not match.string.startswith((" of", " as "), match.end()):
        return Fraction(_ORDINAL[part])
    if part in _ORDINAL and count >= 20:
        return count + _ORDINAL[part]
    return count / _PARTS[part.removesuffix("s")]


def _shared_scale(lower: Fraction, text: str, position: int) -> int:
    """In "2 to 3 million", the 2 is millions too."""
    upper = _SCALE_OF_RANGE.match(text, position)
    return _SCALES[upper[2]] if upper and lower < Fraction(upper[1]) else 1


def _unit(text: str, position: int) -> tuple[str, int]:
    match = _UNIT.match(text, position)
    return ((match[1] or "") + list(_UNITS)[(match.lastindex or 0) - 2], match.end()) if match else ("", position)


def _found(text: str) -> Iterator[Quantity]:
    for match in _QUANTITY.finditer(text):
        if not (match["digits"] or match["words"] or match["part"]):
            continue
        value, (unit, end) = _value(match), _unit(text, match.end())
        if isinstance(value, Fraction):
            value *= _shared_scale(value, text, match.end())
        if decade := _DECADE.match(text, match.end()):
            value, end = f"{value}s", decade.end()
        if not unit and (upper := _REST_OF_RANGE.match(text, match.end())):
            unit = _unit(text, upper.end())[0]
        if match["money"]:
            unit, end = _unit(match["money"], 0)[0], match.end()
        if isinstance(value, Fraction) and not match["part"] and (span := _SPAN_OF_YEARS.match(text, end)):
            value, unit, end = value * _YEARS[span[1]], "years", span.end()
        yield Quantity(str(value), unit, text[match.start() : end], match.start())
    for times, forms in _TIMES.items():
        yield from (Quantity(str(times), "times", m[0], m.start()) for m in re.finditer(rf"\b(?:{forms})\b", text))
    for match in re.finditer(r"(?<!half )\ba (decade|century)\b", text):
        yield Quantity(str(_YEARS[match[1]]), "years", match[0], match.start())
    yield from (Quantity("2", "weeks", match[0], match.start()) for match in re.finditer(r"\ba fortnight\b", text))
    yield from (Quantity(match[0], "", match[0], match.start()) for match in _VAGUE.finditer(text))


def quantities(text: str) -> list[Quantity]:
    """In their order. A bare "one" is left out, since it is mostly a pronoun or an article, as in "one day".

    >>> [(found.value, found.unit) for found in quantities("Two-thirds paid $1.5m twice for twenty-one km.")]
    [('2/3', ''), ('1500000', 'dollars'), ('2', 'times'), ('21', 'km')]
    """
    found = (q for q in _found(text.lower()) if not (q.value == "1" and q.written.startswith("one")))
    return sorted(found, key=lambda quantity: quantity.start)


def single_measures(text: str) -> list[Quantity]:
    """One of some unit, in digits or in words. "One day" and "one time" are left out, since they seldom measure.

    >>> [found.unit for found in single_measures("One day, one of them walked one mile.")]
    ['miles']
    """
    found = (quantity for quantity in _found(text.lower()) if quantity.value == "1" and quantity.unit)
    return [quantity for quantity in found if quantity.written not in ("one day", "one time")]


def units(text: str) -> set[str]:
    """Every unit that the text names, with a number or without.

    >>> sorted(units("It grows an inch a year."))
    ['inches', 'years']
    """
    text = text.lower()
    word_starts = (match.start() for match in re.finditer(r"(?<![^\W\d_])\S", text))
    return {_unit(text, start)[0] for start in word_starts} - {""}
