"""What a study has collected, as tables."""

import itertools
import json
import sqlite3
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from facevalue.stats.reliability import is_excluded
from facevalue.study.assignment import PRACTICE, REPEAT
from facevalue.study.config import RESERVED
from facevalue.study.folder import Study
from facevalue.study.participants import read_coverage, read_plan, retest_by_trait
from facevalue.study.store import open_for_reading

OUTCOMES = ("kept", "excluded", "rating", "dropped")
_RATINGS = {
    "rater": str,
    "stimulus": str,
    "trait": str,
    "rating": int,
    "repeat": bool,
    "excluded": bool,
    "trial": int,
    "rt_ms": int,
    "shown_ms": float,
    "showings": int,
}


@dataclass(frozen=True)
class Collected:
    ratings: pd.DataFrame  # one a row, without practice trials; it says nothing of who a rater is
    participants: pd.DataFrame  # one a row: outcome, platform ids and survey answers
    coverage: np.ndarray  # [groups, faces] raters kept


def read_collected(study: Study, *, unfinished: bool = False) -> Collected:
    """With `unfinished`, the ratings include those of people who did not rate all their faces."""
    with open_for_reading(study) as database:
        everyone = database.execute("SELECT * FROM participants ORDER BY id").fetchall()
        rows = [_participant(study, participant) for participant in everyone]
        blocks = [
            _ratings(study, database, participant)
            for participant in everyone
            if participant["state"] in ("kept", "excluded")
            or (unfinished and participant["answered"])
        ]
        coverage = read_coverage(database, "kept")
    asked = [*RESERVED, *(question.name for question in study.config.survey)]
    columns = dict.fromkeys(itertools.chain(asked, *rows))  # with questions since taken out
    participants = pd.DataFrame(rows, columns=list(columns))
    ratings = pd.DataFrame(
        {
            name: np.concatenate([block[name] for block in blocks] or [np.empty(0)])
            for name in _RATINGS
        }
    ).astype(_RATINGS)
    if not study.config.design.exposure_ms:
        ratings = ratings.drop(columns="shown_ms")
    return Collected(ratings, participants.convert_dtypes(), coverage)


def _rater(participant: sqlite3.Row) -> str:
    return f"r{participant['id']:05}"


def _participant(study: Study, participant: sqlite3.Row) -> dict[str, Any]:
    recruitment, outcome = study.config.recruitment, participant["state"]
    gives_up = min(
        participant["seen"] + 60 * recruitment.idle_minutes,
        participant["started"] + 60 * recruitment.minutes,
    )
    if outcome == "away" or (outcome == "rating" and time.time() > gives_up):
        outcome = "dropped"
    answers = json.loads(participant["survey"] or "{}")
    return {
        "rater": _rater(participant),
        "outcome": outcome,
        "traits": ",".join(study.config.design.groups[participant["grp"]]),
        "test_retest": participant["test_retest"],
        "trials": participant["answered"],
        "started": datetime.fromtimestamp(participant["started"], UTC).isoformat("T", "seconds"),
        "minutes": round((participant["seen"] - participant["started"]) / 60, 1),
        "completed": participant["survey"] is not None,
        **{key: participant[key] for key in ("platform_id", "study_id", "session_id")},
        **{key: "; ".join(one) if isinstance(one, list) else one for key, one in answers.items()},
    }


def _ratings(
    study: Study, database: sqlite3.Connection, participant: sqlite3.Row
) -> dict[str, np.ndarray]:
    responses = database.execute(
        "SELECT rating, rt_ms, shown_ms, showings FROM responses WHERE participant = ?"
        " ORDER BY trial",
        (participant["id"],),
    )
    rating, rt, shown, showings = np.array(list(map(tuple, responses)), float).T
    plan = read_plan(database, participant["id"])
    face, trait, kind = plan.trials[: len(rating)].T
    excluded = np.zeros(len(rating), bool)
    if participant["state"] == "excluded":
        excluded = is_excluded(retest_by_trait(plan, rating))[trait]
    columns = {
        "rater": np.full(len(rating), _rater(participant), object),
        "stimulus": np.array([study.stimuli[one].file for one in face], object),
        "trait": np.array(study.config.design.groups[participant["grp"]], object)[trait],
        "rating": rating,
        "repeat": kind == REPEAT,
        "excluded": excluded,
        "trial": np.cumsum(kind != PRACTICE),
        "rt_ms": rt.round(),
        "shown_ms": shown.round(1),
        "showings": showings,
    }
    return {name: values[kind != PRACTICE] for name, values in columns.items()}
