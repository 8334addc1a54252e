"""What the paper reports on Newsela, each finding as a difference that a study can test."""

from typing import NamedTuple

from experiments.study.plan import GRADE, PPMI, S2S, TFIDF
from softgrade.metrics.significance import Interval

REPLICATED, NOT_REPLICATED, UNDECIDED = "replicated", "not replicated at the paper's size", "undecided"
# A baseline follows the grade if the token surely parts the highest and the lowest grade's FKGL by this much.
# The paper's own baseline parts them by 3.1.
LEAST_GRADE_GAP = 1.0


class Claim(NamedTuple):
    """The paper found that `system` differs from `against` (or, for None, from zero) by `paper`."""

    text: str
    system: str
    against: str | None
    metric: str
    paper: float  # The difference in its Tables 2, 4 and 6.
    in_table_4: bool = False

    def verdict(self, found: Interval) -> str:
        """What this study's 95% interval says of the claim."""
        # Measured in the direction of the paper's finding.
        least, most = (found.low, found.high) if self.paper > 0 else (-found.high, -found.low)
        if most < abs(self.paper):
            return NOT_REPLICATED
        return REPLICATED if least > 0 else UNDECIDED

    def for_pairs(self, pairs: int) -> "Claim":
        """The paper counted deletions on 25 sentences, so its differences grow with the size of a test set."""
        return self._replace(paper=self.paper * pairs / 25) if self.metric.startswith("deletions") else self

    def among(self, suffix: str) -> "Claim":
        """The same claim, of the systems whose names end in `suffix`."""
        return self._replace(system=self.system + suffix, against=self.against and self.against + suffix)


CLAIMS = [
    Claim("The grade token raises BLEU", GRADE, S2S, "bleu", 0.39),
    Claim("The grade token raises SARI", GRADE, S2S, "sari", 1.23),
    Claim("The grade token rewrites more (BLEU_ST)", GRADE, S2S, "bleu_st", -5.64),
    Claim("The grade token lowers the length MAE", GRADE, S2S, "length_mae", -0.61),
    Claim("The grade token raises MPMI", GRADE, S2S, "mpmi", 0.03),
    Claim("TFIDF raises BLEU", TFIDF, GRADE, "bleu", 0.18),
    Claim("TFIDF raises SARI", TFIDF, GRADE, "sari", 0.14),
    Claim("TFIDF rewrites more (BLEU_ST)", TFIDF, GRADE, "bleu_st", -0.40),
    Claim("PPMI raises BLEU", PPMI, GRADE, "bleu", 1.04),
    Claim("PPMI raises SARI", PPMI, GRADE, "sari", 0.15),
    Claim("PPMI rewrites more (BLEU_ST)", PPMI, GRADE, "bleu_st", -0.58),
    Claim("PPMI lowers the length MAE", PPMI, GRADE, "length_mae", -0.08),
    Claim("PPMI raises MPMI", PPMI, GRADE, "mpmi", 0.04),
    Claim("PPMI raises MPMI over Table 4's grades", PPMI, GRADE, "mpmi", 0.027, in_table_4=True),
    Claim("PPMI lowers the grade MAE", PPMI, GRADE, "grade_mae", -0.07, in_table_4=True),
    Claim("s2s+grade lands below the grade", GRADE, None, "grade_bias", -1.53, in_table_4=True),
    Claim("PPMI lands below the grade", PPMI, None, "grade_bias", -1.45, in_table_4=True),
    Claim("PPMI raises the recall of substitutions", PPMI, GRADE, "recall", 4.3),
    Claim("PPMI raises their precision", PPMI, GRADE, "precision", 4.0),
    Claim("PPMI raises their coverage", PPMI, GRADE, "coverage", 12.3),
    Claim("PPMI misses fewer deletions", PPMI, GRADE, "deletions_missed", -3),
    Claim("PPMI deletes more in excess", PPMI, GRADE, "deletions_in_excess", 6),
]
