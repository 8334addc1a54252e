"""Small questions and edits on spaCy's dependency parses."""

from lemminflect import getInflection
from spacy.tokens import Doc, Token

_FINITE = {"VBD", "VBZ", "VBP", "MD"}
_UNREPEATABLE = {"no", "few", "neither", "every", "each", "any", "only", "nobody", "none", "nothing", "what", "who"}


def children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def subject(verb: Token) -> Token | None:
    return next(iter(children(verb, "nsubj", "nsubjpass", "expl", "csubj")), None)


def finite_part(verb: Token) -> Token | None:
    return next((part for part in (*children(verb, "aux", "auxpass"), verb) if part.tag_ in _FINITE), None)


def is_clause(verb: Token) -> bool:
    return subject(verb) is not None and finite_part(verb) is not None


def root(doc: Doc) -> Token | None:
    """The main verb, if the text is one whole sentence."""
    roots = [token for token in doc if token.dep_ == "ROOT"]
    return roots[0] if len(roots) == 1 and is_clause(roots[0]) and not children(roots[0], "mark") else None


def is_asserted(verb: Token) -> bool:
    """What hangs on a negated or conditional verb stops being true as a sentence of its own."""
    conditions = (mark.lower_ for clause in children(verb, "advcl") for mark in children(clause, "mark"))
    return not children(verb, "neg") and not {"if", "unless"}.intersection(conditions)


def is_plural(noun: Token) -> bool:
    if children(noun, "conj") and children(noun, "cc"):
        return True
    return noun.tag_ in ("NNS", "NNPS") or noun.lower_ in ("they", "we", "you", "these", "those", "many", "some")


def is_past(verb: Token) -> bool:
    part = finite_part(verb)
    return part is not None and part.tag_ == "VBD"


def conjugate(lemma: str, like: Token, *, plural: bool) -> str:
    """The verb in the tense of `like`, for a third-person subject."""
    if lemma == "be":
        return (("is", "are"), ("was", "were"))[is_past(like)][plural]
    part = finite_part(like)
    if part is not None and part.tag_ == "MD":
        return f"{part.lower_} {lemma}"
    return str(getInflection(lemma, "VBD" if is_past(like) else "VBP" if plural else "VBZ")[0])


def text(doc: Doc, start: int, end: int | None = None) -> str:
    """Those tokens without commas or dashes at their ends, and without the capital that only opened the sentence."""
    words = doc[start:end].text.strip(" ,;:–—")
    return (
        words[:1].lower() + words[1:] if start == 0 and doc[0].pos_ != "PROPN" and doc[0].text[1:].islower() else words
    )


def mention(noun: Token, *, is_subject: bool) -> str | None:
    """How the next sentence can name the same thing. A repeated noun needs no guess at "he", "she" or "it"."""
    if noun.dep_ in ("expl", "csubj") or any(word.lower_ in _UNREPEATABLE for word in (noun, *noun.lefts)):
        return None
    if noun.tag_ == "PRP":
        return noun.text if is_subject else None
    if is_subject and is_plural(noun):
        return "they"
    if noun.pos_ not in ("NOUN", "PROPN") or children(noun, "conj"):
        return None
    if noun.pos_ == "NOUN":
        if noun.lower_ in ("number", "lot", "majority", "half", "third", "quarter", "%", "kind", "type", "series"):
            return None
        if is_subject and not noun.n_lefts:
            return noun.text if noun.i else noun.lower_
        return f"{'the' if is_subject else 'these' if is_plural(noun) else 'this'} {noun.lower_}"
    if any(child.lower_ == "of" for child in noun.rights):
        return None
    start = noun.i
    while start > noun.left_edge.i and (noun.doc[start - 1].pos_ == "PROPN" or noun.doc[start - 1].text == "-"):
        start -= 1
    article = "the " if any(child.lower_ == "the" for child in noun.lefts) else ""
    return article + noun.doc[start : noun.i + 1].text
