"""`study status`: how far a study has come, and how well its raters agree so far."""

from dataclasses import dataclass

import pandas as pd

from facevalue.files import StrPath
from facevalue.judgments.read import read_ratings
from facevalue.judgments.summary import summarise
from facevalue.study.assignment import participants_needed
from facevalue.study.collected import OUTCOMES, read_collected
from facevalue.study.folder import load_study

_AGREEMENT = ["retest", "alpha", "reliability"]


@dataclass(frozen=True)
class StudyStatus:
    """`traits` has a row per trait: faces `covered` by all their raters, the `fewest` raters of any
    face, participants `kept` and still `needed`, and the agreement that `ratings` would report.
    """

    traits: pd.DataFrame
    participants: dict[str, int]  # how many are kept, excluded, rating now, and dropped out
    faces: int
    raters: int  # wanted for each face
    needed: int  # the fewest further participants that would fill the study

    @property
    def full(self) -> bool:
        return not self.needed


def study_status(folder: StrPath) -> StudyStatus:
    """Coverage and reliability so far. It is safe to call while the study is being served."""
    study = load_study(folder)
    collected, wanted = read_collected(study), study.config.recruitment.raters
    people = collected.participants
    rows, needed = [], 0
    for group, counts in zip(study.config.design.groups, collected.coverage, strict=True):
        row = {
            "covered": int((counts >= wanted).sum()),
            "fewest": int(counts.min()),
            "kept": int(counts.sum()) // study.faces,
            "needed": participants_needed(wanted - counts, study.identity, study.faces),
        }
        rows += [{"trait": trait, **row} for trait in group]
        needed += row["needed"]
    return StudyStatus(
        pd.DataFrame(rows).join(_agreement(collected.ratings), on="trait"),
        {outcome: int((people["outcome"] == outcome).sum()) for outcome in OUTCOMES},
        len(study.rated),
        wanted,
        needed,
    )


def _agreement(ratings: pd.DataFrame) -> pd.DataFrame:
    if ratings["excluded"].all():
        return pd.DataFrame(columns=_AGREEMENT, index=pd.Index([], dtype=str), dtype=float)
    return summarise(read_ratings(ratings)).traits[_AGREEMENT]
