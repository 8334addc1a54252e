"""What the user asks to be kept or avoided."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

from softgrade.errors import SoftgradeError, warn
from softgrade.leveling.records import Notice
from softgrade.models.protocol import Model
from softgrade.text.terms import Terms
from softgrade.text.words import words


@dataclass(frozen=True)
class Constraints:
    keep: Terms = field(default_factory=Terms)
    avoid: Terms = field(default_factory=Terms)
    keep_quotes: bool = False

    def __post_init__(self) -> None:
        for kept in self.keep.listed:
            for avoided in self.avoid.found_in(kept):
                raise SoftgradeError(f'cannot both keep "{kept}" and avoid "{avoided}"')

    def warn_of_absent_terms(self, texts: Sequence[str]) -> None:
        present = set(chain.from_iterable(map(self.keep.found_in, texts)))
        if absent := [term for term in self.keep.listed if term not in present]:
            warn(f"the text does not have these terms to keep: {', '.join(absent)}")

    def lost(self, source: str, output: str) -> list[Notice]:
        missing = sorted(self.keep.found_in(source).keys() - self.keep.found_in(output).keys())
        return [Notice("keep", f"the rewrite loses {', '.join(missing)}")] if missing else []

    def not_avoided(self, output: str) -> list[Notice]:
        return [Notice("avoid", f"could not avoid {term}") for term in self.avoid.found_in(output)]

    def favoured_ids(self, model: Model, source: str, phrases: Sequence[str] = ()) -> tuple[int, ...]:
        """The first token of each word to keep. Once a model has begun a word of the source, it finishes it."""
        kept = set(words(" ".join([*self.keep.found_in(source).values(), *phrases]).lower()))
        spelt = (model.tokenize(word, source) for word in dict.fromkeys(words(source)) if word.lower() in kept)
        return tuple(next((n for n in ids if model.detokenize([n], source).strip()), 0) for ids in spelt)

    def banned_phrases(self, model: Model, texts: Sequence[str]) -> list[tuple[int, ...]]:
        """One that only begins another word of the text, as "art" does "artist", is left to the checks."""
        if not self.avoid:
            return []
        others = [word for word in set(chain.from_iterable(map(words, texts))) if not self.avoid.found_in(word)]
        openings = {tuple(ids[:n]) for ids in map(model.tokenize, others) for n in range(1, len(ids) + 1)}
        phrases = {tuple(model.tokenize(spelling)) for spelling in self.avoid.spellings()}
        return sorted(ids for ids in phrases - openings if ids and model.unknown_id not in ids)
