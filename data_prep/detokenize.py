"""Penn Treebank tokens back to ordinary text."""

import re

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_RULES = [
    (r"\\([/*])", r"\1"),
    (r" (n't|'s|'re|'ve|'ll|'d|'m)(?= |$)", r"\1"),
    (r"\b([Cc]an) not\b", r"\1not"),
    (r"(?:^|(?<= ))` (.+?) '(?= |$)", r"'\1'"),
    (r"(?<=s) '(?= |$)", "'"),
    (r"(?<= )--(?= )", "–"),
    (r" ([,;:!?%)\]}”]|\.+)(?= |$)", r"\1"),
    (r"([(\[{$£€#“]) ", r"\1"),
    (r"(?<=[A-Za-z])\.\.(?!\.)", "."),  # The tokeniser doubles the full stop of a final abbreviation.
]


def detokenize(text: str) -> str:
    """
    >>> detokenize("`` It does n't cost $ 5 -LRB- yet -RRB- , '' said Lee 's aunt .")
    '"It doesn\\'t cost $5 (yet)," said Lee\\'s aunt.'
    """
    text = " ".join(_BRACKETS.get(token, token) for token in text.split())
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    # Some corpora open a quotation with the closing mark, so marks are paired by position.
    return re.sub(r"(?:``|''|\") ?(.*?) ?(?:''|\")", r'"\1"', text)
