"""Ways to cut one sentence into two that say the same. Each takes the main verb, and yields the halves."""

import re
from collections.abc import Iterator

from spacy.tokens import Doc, Token

from experiments.bilstm.rules.syntax import (
    children,
    conjugate,
    finite_part,
    is_asserted,
    is_clause,
    is_past,
    is_plural,
    mention,
    root,
    subject,
    text,
)

Halves = Iterator[tuple[str, str]]

_JOINERS = {"and": "", "but": "but", "yet": "but", "so": "so"}
_CONTRASTS = ("although", "though", "whereas")
_RESULTS = {
    *("make", "cause", "leave", "allow", "lead", "bring", "mean", "force", "result", "create", "give", "prompt"),
    *("raise", "reduce", "enable", "suggest", "indicate", "increase", "prevent", "help", "end", "put", "provide"),
}


def _ends_sentence(token: Token) -> bool:
    return all(later.is_punct for later in token.doc[token.right_edge.i + 1 :])


def _follows_comma(token: Token) -> bool:
    return token.i > 0 and token.nbor(-1).text == ","


def _comma_at(doc: Doc, end: int) -> bool:
    """The parser may count a closing comma as part of a phrase, or not."""
    return any(token.text == "," for token in doc[end - 1 : end + 1])


def _is_quoted(token: Token) -> bool:
    before = token.doc[: token.i].text
    return before.count("“") > before.count("”") or before.count('"') % 2 == 1


def _opening(clause: Token) -> Token:
    return next((token for token in clause.subtree if not token.is_punct), clause)


def _at_punctuation(verb: Token) -> Halves:
    for mark in verb.doc[3:-3]:
        if mark.text == ";" or (mark.text in (":", "–") and mark.nbor().is_lower and verb.doc.text.count("–") < 2):
            yield text(verb.doc, 0, mark.i), text(verb.doc, mark.i + 1)


def _between_clauses(verb: Token) -> Halves:
    doc = verb.doc
    for word in doc[3:-3]:
        if word.lower_ not in _JOINERS or "not only" in doc.text or word.nbor().lower_ in ("that", "so", "if"):
            continue
        joins_main = word.head == verb or (_is_quoted(word) and word.head.dep_ == "ccomp" and word.head.head == verb)
        second = next((other for other in children(word.head, "conj") if other.i > word.i), None)
        if (word.dep_ == "cc" and joins_main and second and is_clause(second)) or (
            word.lower_ == "so" and _follows_comma(word) and word.head.head == verb and word.head.pos_ != "ADJ"
        ):
            yield text(doc, 0, word.i), f"{_JOINERS[word.lower_]} {text(doc, word.i + 1)}"


def _between_verbs(verb: Token) -> Halves:
    doc, doer, seconds, joiners = verb.doc, subject(verb), children(verb, "conj"), children(verb, "cc")
    joiners = [word for word in joiners if word.i > verb.i + 1 and word.lower_ in _JOINERS]
    if not doer or len(seconds) != 1 or not joiners or subject(seconds[0]) or not is_asserted(verb):
        return
    second, joiner, name = seconds[0], joiners[0], mention(doer, is_subject=True)
    if not name or second.pos_ not in ("VERB", "AUX") or second.i < joiner.i or "not only" in doc.text:
        return
    shared = [] if finite_part(second) else [word.text for word in children(verb, "aux", "auxpass")]
    if finite_part(second) or (shared and second.tag_ == verb.tag_ and not children(second, "aux", "auxpass")):
        yield text(doc, 0, joiner.i), " ".join([_JOINERS[joiner.lower_], name, *shared, text(doc, joiner.i + 1)])


def _opening_clause(verb: Token) -> Halves:
    doc, doer = verb.doc, subject(verb)
    for clause in children(verb, "advcl"):
        end = clause.right_edge.i + 1
        if clause.left_edge.i > 0 or not doer or not _comma_at(doc, end):
            continue
        opener = doc[1] if doc[0].lower_ == "even" else doc[0]
        link = "but" if opener.lower_ in _CONTRASTS else {"because": "so", "after": "then"}.get(opener.lower_)
        its_doer, name = subject(clause), mention(doer, is_subject=True)
        if link and its_doer and is_clause(clause) and (its_doer.tag_ != "PRP" or doer.tag_ == "PRP"):
            if link != "then" or (is_past(clause) and is_past(verb)):
                yield text(doc, opener.i + 1, end), f"{link} {text(doc, end)}"
        elif clause.i == 0 and clause.tag_ == "VBN" and name and doer.left_edge.i <= end + 1:
            after = doer.right_edge.i + 1
            be = "were" if is_plural(doer) else "was"
            if doc[0].lower_ in ("known", "located", "called", "based", "situated"):
                be = conjugate("be", verb, plural=is_plural(doer))
            if doc[0].lower_ not in ("given", "compared", "faced", "asked") and not children(verb, "aux"):
                yield f"{text(doc, end, after)} {be} {text(doc, 0, end)}", f"{name} {text(doc, after)}"


def _closing_clause(verb: Token) -> Halves:
    doc = verb.doc
    for clause in children(verb, "advcl"):
        opener = _opening(clause)
        if clause.i < verb.i or not _ends_sentence(clause) or not is_clause(clause):
            continue
        word = opener.nbor() if opener.lower_ == "even" else opener
        first, rest = text(doc, 0, opener.i), text(doc, word.i + 1)
        if word.lower_ in _CONTRASTS:
            yield first, f"but {rest}"
        elif word != opener or not is_asserted(verb):
            continue
        elif word.lower_ == "while" and _follows_comma(word):
            yield first, rest
        elif word.lower_ == "because" and word.nbor(-1).pos_ != "ADV":
            yield first, f"that {'was' if is_past(verb) else 'is'} because {rest}"
        elif word.lower_ in ("after", "before", "when") and is_past(verb) and is_past(clause):
            yield first, f"this was {word.lower_} {rest}"


def _closing_participle(verb: Token) -> Halves:
    doc, doer = verb.doc, subject(verb)
    if not doer or not is_asserted(verb) or doer.lower_ == "i":
        return
    name = mention(doer, is_subject=True)
    for word in doc[verb.i + 2 : -2]:
        if word.tag_ != "VBG" or not _ends_sentence(word) or any(w.tag_ == "VBG" for w in children(word, "conj")):
            continue
        rest, before = text(doc, word.i + 1), word.nbor(-1)
        if word.dep_ == "advcl" and word.head == verb and _follows_comma(word) and word.lemma_ != "have":
            if word.lemma_ in _RESULTS:
                yield text(doc, 0, word.i), f"this {conjugate(word.lemma_, verb, plural=False)} {rest}"
            elif name and not children(verb, "auxpass"):
                yield text(doc, 0, word.i), f"{name} {conjugate(word.lemma_, verb, plural=is_plural(doer))} {rest}"
        elif before.lower_ == "before" and before.head == verb and not before.n_lefts and name and is_past(verb):
            yield text(doc, 0, before.i), f"then {name} {conjugate(word.lemma_, verb, plural=is_plural(doer))} {rest}"
        elif (own := subject(word)) and own.left_edge.i > 1 and word.head.head == verb:
            link = own.left_edge.nbor(-1)
            if link.lower_ == "with" and _follows_comma(link):
                made_finite = conjugate(word.lemma_, verb, plural=is_plural(own))
                yield text(doc, 0, link.i), f"{text(doc, link.i + 1, word.i)} {made_finite} {rest}"


def _closing_phrase(verb: Token) -> Halves:
    doc = verb.doc
    for word in doc[verb.i + 2 : -3]:
        first, words = text(doc, 0, word.i), doc[word.i : word.i + 3].text
        if words == "in order to" and is_asserted(verb):
            yield first, f"the goal {'was' if is_past(verb) else 'is'} to {text(doc, word.i + 3)}"
        elif not _follows_comma(word):
            continue
        elif word.lower_ == "according" and _ends_sentence(word):
            yield first, f"that is {text(doc, word.i)}"
        elif word.lower_ == "including" and _ends_sentence(word) and word.nbor().pos_ != "ADP":
            who = "these" if is_plural(word.head) else "this"
            yield first, f"{who} {conjugate('include', verb, plural=who == 'these')} {text(doc, word.i + 1)}"
        elif words.startswith("such as") and _ends_sentence(word.nbor()) and is_plural(word.nbor().head):
            yield first, f"these include {text(doc, word.i + 2)}"


def _predicate(part: Token, verb: Token) -> str | None:
    """What a relative clause, an apposition or a participle says about its noun, with a finite verb."""
    doc, noun, opener, end = part.doc, part.head, _opening(part), part.right_edge.i + 1
    if part.dep_ == "relcl" and opener.lower_ in ("who", "which", "that") and subject(part) == opener:
        return text(doc, opener.i + 1, end)
    be = conjugate("be", verb, plural=is_plural(noun))
    if part.dep_ == "appos" and opener.lower_ in ("a", "an", "the", "one") and not children(part, "conj"):
        reported = verb.lemma_ in ("say", "tell", "add", "explain", "warn") and not is_plural(noun)
        return f"{'is' if reported else be} {text(doc, opener.i, end)}"
    if part.dep_ == "acl" and part.tag_ == "VBN" and (opener == part or opener.pos_ == "ADV"):
        lasting = part.lower_ in ("known", "called", "located", "based", "used", "found", "made", "situated")
        return f"{be if lasting else 'were' if is_plural(noun) else 'was'} {text(doc, opener.i, end)}"
    return None


def _aside_on_subject(verb: Token) -> Halves:
    doc, doer = verb.doc, subject(verb)
    if not doer or doer.i > verb.i or not (name := mention(doer, is_subject=True)):
        return
    start = doer.left_edge.i
    for part in children(doer, "relcl", "appos", "acl"):
        opener, end = _opening(part), part.right_edge.i + 1
        closed = _comma_at(doc, end) and doer.right_edge.i <= end
        if _follows_comma(opener) and closed and (said := _predicate(part, verb)) and not _is_quoted(part):
            lead = doc[:start].text
            if not any(token.tag_ in ("PRP", "PRP$") or token.pos_ == "VERB" for token in doc[:start]):
                yield f"{text(doc, start, opener.i)} {said}", f"{lead} {name} {text(doc, end)}"


def _pronoun_for_which(clause: Token, tense: Token) -> str:
    if tense.tag_ == "VBP" or tense.lower_ == "were":
        return "they"
    if clause.head.pos_ == "VERB" or (clause.lemma_ in _RESULTS and not children(clause, "auxpass")):
        return "this"
    return "they" if is_plural(clause.head) and tense.tag_ != "VBZ" and tense.lower_ != "was" else "it"


def _closing_aside(verb: Token) -> Halves:
    doc = verb.doc
    for part in doc[verb.i + 2 :]:
        if part.dep_ not in ("relcl", "appos", "acl", "advcl", "ccomp") or not _ends_sentence(part):
            continue
        noun, opener = part.head, _opening(part)
        first, rest, closing = text(doc, 0, opener.i), text(doc, opener.i + 1), doc[part.right_edge.i + 1 :].text
        if _follows_comma(opener) and opener.lower_ == "where" and is_clause(part):
            yield first, f"there, {rest}"
        elif _follows_comma(opener) and opener.lower_ == "which":
            # The parser often hangs "which" on the wrong noun, so the verb decides the pronoun.
            if subject(part) == opener and (tense := finite_part(part)):
                yield first, f"{_pronoun_for_which(part, tense)} {rest}"
        elif opener.lower_ == "who" and (children(noun, "appos") or noun.dep_ == "appos") and noun.pos_ != "PROPN":
            continue
        elif (said := _predicate(part, verb)) and (name := mention(noun, is_subject=False)):
            # A clause that narrows its noun can go only if the noun is new, and is stated to exist.
            is_new = any(word.lower_ in ("a", "an") for word in noun.lefts) and verb in (noun.head, noun.head.head)
            plain = is_asserted(verb) and not any(word.tag_ == "MD" for word in verb.children)
            is_aside = _follows_comma(opener) and (part.dep_ == "relcl" or noun.pos_ == "PROPN")
            if is_aside or (is_new and plain and part.dep_ != "appos" and opener.i == noun.i + 1):
                yield first, f"{name} {said}{closing}"


_RULES = (
    *(_at_punctuation, _between_clauses, _opening_clause, _closing_clause, _aside_on_subject),
    *(_between_verbs, _closing_participle, _closing_phrase, _closing_aside),
)


def _sentence(words: str) -> str:
    words = re.sub(r"^(but|so) (?:then |also )?(but|so|still|yet),? ", r"\1 ", " ".join(words.split()))
    words = re.sub(r"\w", lambda letter: letter[0].upper(), words, count=1)
    return words if re.search(r"[.!?][”’\"']*$", words) else words + "."


def split(doc: Doc) -> tuple[str, str] | None:
    """The first rule's cut that leaves no bracket open and no stub."""
    verb = root(doc)
    if verb is None or "?" in doc.text:
        return None
    for halves in (halves for rule in _RULES for halves in rule(verb)):
        if all(
            len(re.findall(r"\w+", half)) >= 3 and half[-1] not in "“(" and half.count("(") == half.count(")")
            for half in halves
        ):
            return _sentence(halves[0]), _sentence(halves[1])
    return None
