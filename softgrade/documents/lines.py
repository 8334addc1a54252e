"""What the start and the end of a line say about it."""

import re

_BULLETS = r"o(?=\s+\w)|[-*+•–—◦▪▫●○■□◆◇►▶▸‣⁃∙·➢➤➔→⇒✓✔✗❖★☐☑☒\uf000-\uf0ff]"
_NUMBERS = r"\(?(?:\d{1,3}|[a-z]|[ivx]{2,4}|[IVX]{2,4})[.)]|\d{1,2}(?:\.\d{1,2})+[.)]|[①-⑳]"
_CAPITALS = r"\(?[A-Z]\)|[A-HI]\.(?! [A-Z]\.| coli\b| elegans\b)"
_NAMED = r"(?:Q|A|Question|Answer|Step|Part|Exercise)(?: ?\d{1,3}[:.)]|:)|True or [fF]alse[:?]"
_SPEAKERS = r"[A-Z][A-Z.'’]+(?: [A-Z\d.'’]+){0,2}(?: \([^()\n]{1,30}\))?:"
_WITHOUT_SPACE = r"[•●◦▪](?=\w)|(?:\d{1,2}[.)]|-)(?=[A-Z][a-z])"
_AFTER_A_BLANK = rf"_{{2,}} *(?:{_NUMBERS})"  # As in "____ 3. The sun is a star."
_SPACE = r"[ \t\xa0]"

BULLET_MARKER = re.compile(rf"{_SPACE}*(?:({_BULLETS}){_SPACE}+|([•●◦▪])(?=\w))")
LIST_MARKER = re.compile(rf"{_SPACE}*(?:(?:{_BULLETS}|{_NUMBERS}|{_CAPITALS}|\[[ xX]\]){_SPACE}+|{_WITHOUT_SPACE})")
# What opens a line and stays as it is: a bullet, a number, a label such as "Step 2:", or a speaker's name.
MARKER = re.compile(rf"{LIST_MARKER.pattern}|{_SPACE}*(?:#{{1,6}}|{_NAMED}|{_SPEAKERS}|{_AFTER_A_BLANK}){_SPACE}+")
_LABEL = re.compile(r"\s*[A-Z][\w.'’]*(?: [A-Z\d][\w.'’]*){0,2}: ")
_SENTENCE_END = re.compile(r"(?:[.!?…。！？]|___)(?:\[[^\[\]]{1,30}\](?::\s?[\d–-]+)?|\^\([\d,– -]+\)|[\W_⁰¹²³⁴-⁹])*+$")
_NEVER_LAST = frozenset(
    "a an the and or but nor of to in on at by for from with into onto than that as is are was were its their "  # noqa: SIM905
    "our your my".split()
)


def ends_sentence(line: str) -> bool:
    """Whether the line ends with a closing mark or a blank, but for quotation marks, brackets and note marks.

    >>> ends_sentence('She said, "Go."[2]'), ends_sentence("Chapter 2")
    (True, False)
    """
    return bool(_SENTENCE_END.search(line.rstrip()[-80:]))


def opens_item(line: str) -> bool:
    """Whether the line opens with a list's marker or with a label, as in a form or a play.

    >>> opens_item("b) Ten"), opens_item("Mole: Who is there?"), opens_item("Ten moles")
    (True, True, False)
    """
    return bool(MARKER.match(line) or _LABEL.match(line))


def continues(line: str, following: str) -> bool:
    """Whether a sentence plainly runs on from one line into the next.

    >>> continues("They built a bridge", "in the park."), continues("A bridge in", "Ohio."), continues("Ohio", "It is")
    (True, True, False)
    """
    line, following = line.strip(), following.strip()
    if not line or not following or opens_item(following) or line.endswith(":") or line.startswith("#"):
        return False
    if line[-30:].split()[-1] in _NEVER_LAST or line.endswith((" Mr.", " Mrs.", " Ms.", " Dr.")):
        return True
    return following.lstrip("(\"“‘'")[:1].islower() and not line.endswith(("!", "?"))
