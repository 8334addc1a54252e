"""What the paper reports on Newsela, each finding as a difference that a study can test."""

from typing import NamedTuple

from experiments.study.plan import GRADE, PPMI, S2S, TFIDF
from softgrade.metrics.significance import Interval


class Claim(NamedTuple):
    text: str
    system: str
    against: str | None
    metric: str
    paper: float  # The difference in its Tables 2, 4 and 6. Those of Table 6's counts are on only 25 sentences.
    in_table_4: bool = False

    def verdict(self, found: Interval) -> str:
        if found.low > 0 or found.high < 0:
            return "held" if (found.low > 0) == (self.paper > 0) else "not held"
        return "too small to tell"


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
