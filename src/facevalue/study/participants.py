"""What happens to a participant: joining, responding, going away, finishing.

All state is in the database and each method runs inside one transaction, so a server that is
killed at any moment goes on where it was.
"""

import json
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from facevalue.stats.reliability import is_excluded, retest_correlation
from facevalue.study.assignment import FIRST, REPEAT, Plan, make_plan
from facevalue.study.folder import Study


class Refused(Exception):
    """A request that cannot be met. `reason` tells the page which screen to show."""

    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status, self.reason = status, reason


@dataclass(frozen=True)
class Link:
    """What the recruiting platform put in the study's address."""

    platform_id: str | None = None
    study_id: str | None = None
    session_id: str | None = None
    prolific: bool = False


def read_plan(database: sqlite3.Connection, participant: int) -> Plan:
    examples, trials = database.execute(
        "SELECT examples, trials FROM plans WHERE participant = ?", (participant,)
    ).fetchone()
    return Plan(np.frombuffer(examples, "<i4"), np.frombuffer(trials, "<i4").reshape(-1, 3))


def read_coverage(database: sqlite3.Connection, column: str) -> np.ndarray:
    """[groups, faces] counts of raters: `kept`, or `held`, which adds those still at work."""
    rows = database.execute(f"SELECT {column} FROM coverage ORDER BY grp")
    return np.stack([np.frombuffer(row[0], "<i4") for row in rows])


def retest_by_trait(plan: Plan, ratings: np.ndarray) -> list[float]:
    """A finished participant's test-retest correlation for each trait of their group."""
    face, trait, kind = plan.trials.T
    correlations = []
    for block in range(trait.max() + 1):
        first, again = ((trait == block) & (kind == which) for which in (FIRST, REPEAT))
        earlier = dict(zip(face[first], ratings[first], strict=True))
        before = np.array([earlier[one] for one in face[again]], float)
        correlations.append(retest_correlation(before, ratings[again].astype(float)))
    return correlations


class Participants:
    def __init__(
        self,
        study: Study,
        database: sqlite3.Connection,
        *,
        open_to_all: bool = False,
        seed: int | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.study, self._database, self._clock = study, database, clock
        self._recruitment = study.config.recruitment
        self._prolific_only = self._recruitment.prolific_only and not open_to_all
        self._random = np.random.default_rng(seed)

    def find(self, token: str, link: Link) -> sqlite3.Row | None:
        """The participant that this browser is, or that the platform vouches for."""
        if participant := self._select("token", token):
            return participant
        if participant := self._select("platform_id", link.platform_id):
            # An id alone is no secret. Prolific's session id is known only to its owner.
            if not link.session_id or link.session_id != participant["session_id"]:
                raise Refused(403, "again", "Someone with your id has already taken part.")
            return participant
        if self._prolific_only and not link.prolific:
            raise Refused(403, "link", "Please open this study from Prolific.")
        if (read_coverage(self._database, "kept") >= self._recruitment.raters).all():
            raise Refused(403, "full", "This study has all the participants that it needs.")
        return None

    def get(self, token: str) -> sqlite3.Row:
        if participant := self._select("token", token):
            return participant
        raise Refused(401, "unknown", "You have not joined this study.")

    def join(self, token: str, link: Link) -> sqlite3.Row:
        """Give a newcomer the group and the faces that lack the most raters."""
        if participant := self.find(token, link):
            return participant
        now = self._clock()
        self._release_places(now)
        shortfall = self._recruitment.raters - read_coverage(self._database, "held")
        if (shortfall <= 0).all():
            raise Refused(409, "busy", "Every place is taken at the moment.")
        lacking = shortfall.clip(0).sum(axis=1)
        group = int(self._random.choice(np.flatnonzero(lacking == lacking.max())))
        plan = make_plan(self.study, group, shortfall[group], self._random)
        number = self._database.execute(
            "INSERT INTO participants"
            " (token, platform_id, study_id, session_id, prolific, grp, started, seen, state)"
            " VALUES (:token, :platform_id, :study_id, :session_id, :prolific, :group, :now, :now,"
            " 'rating')",
            {**vars(link), "token": token, "group": group, "now": now},
        ).lastrowid
        self._database.execute(
            "INSERT INTO plans VALUES (?, ?, ?)",
            (number, plan.examples.astype("<i4").tobytes(), plan.trials.astype("<i4").tobytes()),
        )
        participant = self.get(token)
        self._count(participant, "held", +1)
        return participant

    def respond(
        self,
        token: str,
        trial: int,
        rating: int,
        rt_ms: float,
        shown_ms: float | None = None,
        showings: int = 1,
    ) -> int:
        """Record the response to the current trial, once, and return the next trial's number."""
        participant = self.get(token)
        number, answered = participant["id"], participant["answered"]
        if trial < answered:
            (stored,) = self._database.execute(
                "SELECT rating FROM responses WHERE participant = ? AND trial = ?", (number, trial)
            ).fetchone()
            if stored != rating:
                raise Refused(409, "turn", f"Trial {trial} already has another response.")
            return answered
        if (stage := self.stage(participant)) == "expired":
            raise Refused(403, "expired", "The time for this study has run out.")
        if stage != "trials":
            raise Refused(409, "turn", "All your trials have a response.")
        if trial > answered:
            raise Refused(409, "turn", f"Trial {trial} is out of turn: the next is {answered}.")
        self._database.execute(
            "INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?)",
            (number, trial, rating, rt_ms, shown_ms, showings),
        )
        self._database.execute(
            "UPDATE participants SET answered = ?, seen = ?, state = 'rating' WHERE id = ?",
            (trial + 1, self._clock(), number),
        )
        if participant["state"] == "away":
            self._count(participant, "held", +1)
        if trial + 1 == len(self.plan(participant).trials):
            self._judge(participant)
        return trial + 1

    def finish(self, token: str, answers: dict[str, Any]) -> sqlite3.Row:
        """Record the survey's answers. The first set stands."""
        participant = self.get(token)
        if self.stage(participant) not in ("survey", "done"):
            raise Refused(409, "turn", "The survey comes after the ratings.")
        self._database.execute(
            "UPDATE participants SET survey = ?, seen = ? WHERE id = ? AND survey IS NULL",
            (json.dumps(answers), self._clock(), participant["id"]),
        )
        return self.get(token)

    def plan(self, participant: sqlite3.Row) -> Plan:
        return read_plan(self._database, participant["id"])

    def stage(self, participant: sqlite3.Row) -> str:
        """`trials`, `expired`, `survey` or `done`. It never tells that a rater was excluded."""
        if participant["state"] in ("kept", "excluded"):
            return "survey" if participant["survey"] is None else "done"
        return "trials" if self.seconds_left(participant) > 0 else "expired"

    def seconds_left(self, participant: sqlite3.Row) -> float:
        return participant["started"] + 60 * self._recruitment.minutes - self._clock()

    def _select(self, column: str, value: str | None) -> sqlite3.Row | None:
        query = f"SELECT * FROM participants WHERE {column} = ?"
        return self._database.execute(query, (value,)).fetchone()

    def _release_places(self, now: float) -> None:
        """Offer the faces of those who went quiet to others. They may still return in time."""
        gone = self._database.execute(
            "SELECT * FROM participants WHERE state = 'rating' AND (seen < ? OR started < ?)",
            (now - 60 * self._recruitment.idle_minutes, now - 60 * self._recruitment.minutes),
        )
        for participant in gone.fetchall():
            self._count(participant, "held", -1)
            self._database.execute(
                "UPDATE participants SET state = 'away' WHERE id = ?", (participant["id"],)
            )

    def _judge(self, participant: sqlite3.Row) -> None:
        """Keep a finished rater, or free their faces if they disagree with themselves."""
        rows = self._database.execute(
            "SELECT rating FROM responses WHERE participant = ? ORDER BY trial",
            (participant["id"],),
        )
        ratings = np.array([rating for (rating,) in rows])
        lowest = float(np.fmin.reduce(retest_by_trait(self.plan(participant), ratings)))
        if excluded := is_excluded(lowest):
            self._count(participant, "held", -1)
        else:
            self._count(participant, "kept", +1)
        self._database.execute(
            "UPDATE participants SET state = ?, test_retest = ? WHERE id = ?",
            ("excluded" if excluded else "kept", lowest, participant["id"]),
        )

    def _count(self, participant: sqlite3.Row, column: str, change: int) -> None:
        group = participant["grp"]
        query = f"SELECT {column} FROM coverage WHERE grp = ?"
        counts = np.frombuffer(self._database.execute(query, (group,)).fetchone()[0], "<i4").copy()
        counts[self.plan(participant).faces] += change
        self._database.execute(
            f"UPDATE coverage SET {column} = ? WHERE grp = ?", (counts.tobytes(), group)
        )
