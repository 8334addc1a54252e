"""Signs, on its surface, that a rewrite has changed the meaning. Passing them all does not show that it hasn't."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from softgrade.leveling.content import lost_and_new
from softgrade.leveling.names import bare_words, names
from softgrade.leveling.records import Notice
from softgrade.text.quantities import quantities
from softgrade.text.sentences import sentences
from softgrade.text.syllables import in_dictionary
from softgrade.text.words import ADDRESS, BLANK, lowercased_tokens, words

Check = Callable[[str, str], str | None]

_SYMBOL = re.compile(r"[^\x00-\xff‘’“”–—…€]|[&@#<>=+*/\\^_`|~{}¼½¾²³×÷±µ]")
_NEGATION = re.compile(r"\b(?:not|no|never|none|nobody|nothing|nowhere|neither|nor|cannot|without)\b|n['’]t\b")
# Words that deny by themselves, so that "not" may stand in for them: "unable" is "not able".
_DENIAL = re.compile(
    r"\b(?:un(?!der|til|i[toqvf])\w{4,}|non-?\w{3,}|im(?:poss|prob|prac|patien|mune)\w*|ir(?:re[glsv])\w+|il(?:leg|lit)\w+"
    r"|in(?:abil|access|accur|adeq|appro|capa|compl|consist|correct|effect|effic|expens|suffic|visib|valid)\w*"
    r"|dis(?:agree|like|hones|approv|obey)\w*|(?!bless|unless)\w{3,}less|(?:lack|fail|refus|prohibit|forb[ia]d)\w*|absen\w+)\b"
)
_QUALIFIERS = {
    "doubt": "may|might|could|can|perhaps|maybe|possibl[ey]|probabl[ey]|(?:un)?likely|potential(?:ly)?|chances?"
    "|seem\\w*|appear\\w*|apparently|suggest\\w*|allege\\w*|reportedly",
    "condition": "(?<!as )if|unless|whether|provided|as long as",
}
_BOUNDS = {
    "about": "about|around|roughly|approximately|some|estimated|nearly|almost|close to|just under",
    "over": "over|more than|above|at least|exceed\\w*|upwards of",
    "under": "under|(?:less|fewer) than|below|at most|up to|as (?:much|many|high) as",
}
_OPPOSITES = [
    ("before|earlier|prior", "after|later"),
    (
        "more|most|higher|highest|increas\\w+|ris(?:e[sn]?|ing)|rose",
        "less|least|fewer|lower|lowest|decreas\\w+|f[ae]ll\\w*",
    ),
    ("above", "below"),
    ("safe|harmless", "dangerous|harmful|unsafe"),
    ("big|large|huge|enormous", "small|little|tiny"),
    ("easy|simple", "hard|difficult"),
    ("good|better|best", "bad|worse|worst"),
    ("rich|wealthy", "poor"),
    ("wins?|won", "loses?|lost"),
    ("always|often", "rarely|seldom"),
    ("all|every", "some|few"),
    ("he|his|him", "she|her"),
]
_DANGLING = re.compile(r"\b(?:the|an|and|or|but|because|than|whose|their|its)[.!?]|[,;:][.!?]")
_NO_MAIN_CLAUSE = re.compile(r"\b(?:If|While|Although|Though|Because|Unless|Which) [^,.?!]*\.(?!\w)")
_LOSES = "loses"
_MAY_GO_IF_CONDENSED = ("address", "number", "unit", "symbol", "name", "qualifier")
_LEAST_LENGTH = 0.75  # Of the source's words.
_MOST_CONTENT_LOST = 2  # Words, beyond those brought in.


def _listed(items: Iterable[str]) -> str:
    return ", ".join(sorted(items))


def _changed(find: Callable[[str], Mapping[object, str]]) -> Check:
    """`find` gives what a text has, and how it is written there."""

    def check(source: str, output: str) -> str | None:
        before, after = find(source), find(output)
        lost, new = (_listed({a[key] for key in a.keys() - b.keys()}) for a, b in ((before, after), (after, before)))
        return f"turns {lost} into {new}" if lost and new else f"adds {new}" if new else lost and f"{_LOSES} {lost}"

    return check


def _matches(pattern: re.Pattern[str]) -> Check:
    return _changed(lambda text: {found: found for found in pattern.findall(text)})


def _any_of(forms: str, text: str) -> str:
    return next(iter(re.findall(rf"\b(?:{forms})\b", text.lower())), "")


def _before_numbers(text: str, kinds: Mapping[str, str]) -> dict[object, str]:
    found: dict[object, str] = {}
    for quantity in quantities(text):
        for kind, forms in kinds.items():
            if match := re.search(rf"\b(?:{forms}) (?:an? )?$", text.lower()[: quantity.start]):
                found[quantity.value, kind] = match[0] + quantity.written
                break
    return found


def _changed_number(source: str, output: str) -> str | None:
    if fault := _changed(lambda text: {found.value: found.written for found in quantities(text)})(source, output):
        return fault
    before, after = (_before_numbers(text, {"from": "from", "to": "to", "by": "by"}) for text in (source, output))
    if len(before) == len(after) and not before.keys() & after.keys() and len(before) > 1:
        return f"turns {_listed(before.values())} into {_listed(after.values())}"
    return None


def _changed_unit(source: str, output: str) -> str | None:
    shared = {found.value for found in quantities(source)} & {found.value for found in quantities(output)}

    def measures(text: str) -> dict[object, str]:
        return {(q.value, q.unit): q.written for q in quantities(text) if q.unit and q.value in shared}

    return _changed(measures)(source, output)


def _changed_qualifier(source: str, output: str) -> str | None:
    for forms in _QUALIFIERS.values():
        if (before := _any_of(forms, source)) and not _any_of(forms, output):
            return f'{_LOSES} "{before}"'
    for one, other in (*_OPPOSITES, *map(reversed, _OPPOSITES)):
        before, after = _any_of(one, source), _any_of(other, output)
        if before and after and not _any_of(one, output) and not _any_of(other, source):
            return f'turns "{before}" into "{after}"'
    return _changed(lambda text: _before_numbers(text, _BOUNDS))(source, output)


def _changed_name(source: str, output: str) -> str | None:
    for verb, text, other in (("adds", output, source), (_LOSES, source, output)):
        present = set(bare_words(other.lower()))
        if missing := [name for name in names(text) if name.lower() not in present]:
            return f"{verb} {_listed(missing)}"
    return None


def _changed_negation(source: str, output: str) -> str | None:
    plain, implied = ([len(kind.findall(text.lower())) for text in (source, output)] for kind in (_NEGATION, _DENIAL))
    more_plain, more_implied = plain[1] - plain[0], implied[1] - implied[0]
    if more_plain == 0 or more_plain + more_implied == 0:
        return None
    if more_plain > 0 and _any_of("or|nor", source) and plain[0]:
        return None  # "Not A or B" may become "Not A. Not B."
    return f"{'adds' if more_plain > 0 else _LOSES} a negation"


def _made_up_word(source: str, output: str) -> str | None:
    new = set(bare_words(output.lower())) - set(bare_words(source.lower()))
    made_up = [word for word in new if word[0].isalpha() and not in_dictionary(word)]
    return f"makes up {_listed(made_up)}" if made_up else None


def _repeats(text: str) -> int:
    tokens = lowercased_tokens(text)
    runs = Counter(zip(*(tokens[start:] for start in range(5)), strict=False))
    doubled = sum(tokens[n] == tokens[n - 1] for n in range(1, len(tokens)))
    echoed = len(re.findall(r"\b(\w+)(?:,| and| or|, and) \1\b", text.lower()))
    whole = Counter(sentences(text))
    return runs.total() - len(runs) + doubled + echoed + whole.total() - len(whole)


def _repetition(source: str, output: str) -> str | None:
    return "repeats itself" if _repeats(output) > _repeats(source) else None


def _breaks_off(source: str, output: str) -> str | None:
    def is_open(text: str) -> bool:
        return not re.search(r"[.!?…:][\W_]*$", text)

    def dangling(text: str) -> int:
        return len(_DANGLING.findall(text)) + len(_NO_MAIN_CLAUSE.findall(text))

    return "breaks off" if is_open(output) > is_open(source) or dangling(output) > dangling(source) else None


def _open_marks(text: str) -> list[int]:
    return [text.count('"') % 2, *(text.count(left) - text.count(right) for left, right in ("()", "[]", "“”"))]


def _changed_marks(source: str, output: str) -> str | None:
    if ("?" in source) != ("?" in output):
        return f"{_LOSES if '?' in source else 'adds'} a question"
    if _open_marks(source) != _open_marks(output):
        return "unbalances quotation marks or brackets"
    before, after = (bool(re.search('["“”]', text)) for text in (source, output))
    return None if before == after else f"{_LOSES if before else 'adds'} quotation marks"


def _changed_blanks(source: str, output: str) -> str | None:
    return None if BLANK.findall(source) == BLANK.findall(output) else "changes the blanks"


def _too_short(source: str, output: str) -> str | None:
    lost, new = lost_and_new(source, output)
    is_short = len(words(output)) + 1 < _LEAST_LENGTH * len(words(source))
    return "drops much of the sentence" if is_short or len(lost) - len(new) > _MOST_CONTENT_LOST else None


CHECKS: dict[str, Check] = {
    "address": _matches(ADDRESS),
    "blank": _changed_blanks,
    "number": _changed_number,
    "unit": _changed_unit,
    "symbol": lambda source, output: _matches(_SYMBOL)(*(ADDRESS.sub("", text) for text in (source, output))),
    "name": _changed_name,
    "negation": _changed_negation,
    "qualifier": _changed_qualifier,
    "made_up_word": _made_up_word,
    "repetition": _repetition,
    "unfinished": _breaks_off,
    "punctuation": _changed_marks,
    "too_short": _too_short,
}


def check(source: str, output: str, *, condensed: bool = False) -> list[Notice]:
    """A `condensed` rewrite may be short and leave things out, but may not add or change any.

    >>> check("It cost $5 in Oslo.", "It cost $6 in Oslo.")
    [Notice(code='number', message='the rewrite turns $5 into $6')]
    """
    faults = {code: fault for code, find in CHECKS.items() if (fault := find(source, output))}
    return [
        Notice(code, f"the rewrite {fault}")
        for code, fault in faults.items()
        if not (condensed and (code == "too_short" or (code in _MAY_GO_IF_CONDENSED and fault.startswith(_LOSES))))
    ]
