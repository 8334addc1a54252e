"""Write the package's list of the short edits that several training ladders make."""

from collections import Counter

from experiments.t5.mixes import more_ladders
from softgrade.cli.running import run
from softgrade.corpus.starter import ladders
from softgrade.leveling.edits import USUAL_EDITS, content_edits
from softgrade.text.files import write_text

_FEWEST_LADDERS, _MOST_TOKENS = 3, 5


def main() -> None:
    counts: Counter[str] = Counter()
    for ladder in ladders("train") + more_ladders():
        counts.update({edit for text in ladder.rewrites.values() for edit in content_edits(ladder.original, text)})
    usual = [edit for edit, count in counts.items() if count >= _FEWEST_LADDERS and len(edit.split()) <= _MOST_TOKENS]
    # A word that ladders drop or add outright is no safer for that.
    write_text(USUAL_EDITS, "".join(f"{edit}\n" for edit in sorted(usual) if all(edit.split("\t"))))


if __name__ == "__main__":
    run(main)
