"""The rewrite in a chatty reply. Whatever is left over goes to the verifier, like any other fault."""

import re

_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)  # A cut-off reply never closes them.
_MARKER = re.compile(r"(?:[-*•>]|#+|\d{1,2}[.)])\s+")
_FENCE = re.compile(r"```\w*|-{3,}")
_ABOUT_THE_TASK = r"(?:rewrit|simpl|revis|easier|version|sentence|grade)"
_GREETING = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|okay|ok|absolutely)(?:!|[.,]$|[.,](?= here))\s*", re.IGNORECASE
)
_INTRODUCTION = re.compile(
    rf"here(?:['’]s| is| are)\b[^:.]*{_ABOUT_THE_TASK}[^:.]*(?::|\.$)\s*"
    r"|(?:the |a )?(?:(?:rewrite|rewritten|simplified|simpler|revised|sentence|version|text|answer|output"
    r"|for|grade \d+) ?)+:\s*",
    re.IGNORECASE,
)
_COMMENT = re.compile(
    r"\(?(?:(?:note|explanation|changes(?: made)?|original(?: sentence)?|passage|or|option \d):|or$|alternatively"
    r"|let me know|(?:i )?hope (?:this|that)|would you like"
    r"|i(?: have|['’]ve)? (?:changed|simplified|replaced|split|rewrote|rewritten|kept|removed|used|broke)"
    rf"|(?:this|the|in this) {_ABOUT_THE_TASK})",
    re.IGNORECASE,
)
_QUOTED = re.compile(r'"([^"]*)"|“([^“”]*)”|`([^`]*)`')


def rewrite_in(reply: str, source: str) -> str:
    """The reply without its reasoning, greeting, labels, markup and closing remarks, on one line.

    Nothing is taken for chat if the `source` has the like of it.

    >>> rewrite_in('Sure! Here is a simpler version:\\n\\n"The cat slept."\\n\\nI changed a word.', "The feline slept.")
    'The cat slept.'
    """
    kept: list[str] = []
    for line in _THOUGHTS.sub("", reply).splitlines():
        line = line.strip() if "**" in source else line.replace("**", "").strip()
        if _FENCE.fullmatch(line):
            continue
        line = _without(_MARKER, line, source)
        if not kept:
            line = _without(_INTRODUCTION, _without(_GREETING, line, source), source)
        elif _without(_COMMENT, line, source) != line or _without(_INTRODUCTION, line, source) != line:
            break
        if line:
            kept.append(line)
    text = " ".join(" ".join(kept).split())
    quoted = _QUOTED.fullmatch(text)
    return text[1:-1].strip() if quoted and not _QUOTED.search(source) and source[:1] not in '"“' else text


def _without(opening: re.Pattern[str], line: str, source: str) -> str:
    found = opening.match(line)
    if not found or opening.match(source.lstrip('"“')) or found[0].strip().lower() + " " in f"{source.lower()} ":
        return line
    return line[found.end() :]
