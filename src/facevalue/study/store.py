"""The SQLite file that holds a study's participants and responses."""

import asyncio
import contextlib
import json
import sqlite3
import uuid
from collections.abc import AsyncIterator, Iterator

from facevalue.errors import FacevalueError
from facevalue.study.config import FORMAT
from facevalue.study.folder import DATABASE, Study

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE study (id TEXT NOT NULL, settings TEXT NOT NULL);
-- Per group of traits, two int32 counts for each face: raters kept, and those plus raters at work.
CREATE TABLE coverage (grp INTEGER PRIMARY KEY, kept BLOB NOT NULL, held BLOB NOT NULL);
CREATE TABLE participants (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    platform_id TEXT UNIQUE,
    study_id TEXT,
    session_id TEXT,
    prolific INTEGER NOT NULL,
    grp INTEGER NOT NULL,
    started REAL NOT NULL,
    seen REAL NOT NULL,
    answered INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL CHECK (state IN ('rating', 'away', 'kept', 'excluded')),
    test_retest REAL,
    survey TEXT
);
CREATE INDEX at_work ON participants (seen) WHERE state = 'rating';
-- Apart from participants, whose rows are written again with every response.
CREATE TABLE plans (
    participant INTEGER PRIMARY KEY REFERENCES participants,
    examples BLOB NOT NULL,
    trials BLOB NOT NULL
);
CREATE TABLE responses (
    participant INTEGER NOT NULL REFERENCES participants,
    trial INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    rt_ms REAL NOT NULL,
    shown_ms REAL,
    showings INTEGER NOT NULL,
    PRIMARY KEY (participant, trial)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextlib.contextmanager
def open_for_serving(study: Study, *, preview: bool = False) -> Iterator[sqlite3.Connection]:
    """The database, made if need be. Until there is a response, it follows a changed design."""
    with _connect(study, ":memory:" if preview else str(study.folder / DATABASE)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
        if not _version(database):
            database.executescript(_SCHEMA)
        if not _is_current(study, database):
            _start_afresh(study, database)
        yield database


@contextlib.contextmanager
def open_for_reading(study: Study) -> Iterator[sqlite3.Connection]:
    """One consistent view of the database, while the server may go on writing."""
    if (path := study.folder / DATABASE).exists():
        with _connect(study, str(path)) as database:
            database.execute("BEGIN")
            if _version(database) and _is_current(study, database):
                yield database
                return
    with open_for_serving(study, preview=True) as empty:
        yield empty


class GroupCommit:
    """Transactions for the server's event loop, each on disk before its block is left.

    Requests that arrive together share one commit, so a slow disk does not limit their rate.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._waiting: list[asyncio.Future[None]] = []

    @contextlib.asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """The block must not await: that is what keeps requests apart."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            self._database.execute("BEGIN IMMEDIATE")
            loop.call_soon(self._commit)
        committed = loop.create_future()
        self._waiting.append(committed)
        self._database.execute("SAVEPOINT request")
        try:
            yield
        except sqlite3.Error:
            committed.cancel()
            self._database.rollback()  # after a full disk, say, none of the group is certain
            self._database.execute("BEGIN")
            self._fail_waiting()
            raise
        except BaseException:
            self._database.execute("ROLLBACK TO request")
            committed.cancel()
            raise
        await committed

    def _commit(self) -> None:
        try:
            self._database.commit()
        except sqlite3.Error:
            self._fail_waiting()
            self._database.rollback()
        finally:
            for committed in self._waiting:
                if not committed.done():
                    committed.set_result(None)
            self._waiting = []

    def _fail_waiting(self) -> None:
        for committed in self._waiting:
            if not committed.done():
                committed.set_exception(sqlite3.OperationalError("the database cannot be written"))


@contextlib.contextmanager
def _connect(study: Study, name: str) -> Iterator[sqlite3.Connection]:
    try:
        connection = sqlite3.connect(name, isolation_level=None, check_same_thread=False)
        with contextlib.closing(connection) as database:
            database.row_factory = sqlite3.Row
            if _version(database) > FORMAT:
                raise FacevalueError(f"{name} was written by a later release; upgrade facevalue")
            yield database
    except sqlite3.Error as error:
        raise FacevalueError(f"cannot use {study.folder / DATABASE}: {error}") from error


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _is_current(study: Study, database: sqlite3.Connection) -> bool:
    """Whether the database has the study's design. With responses to another, refuse."""
    row = database.execute("SELECT settings FROM study").fetchone()
    before, now = json.loads(row["settings"]) if row else {}, study.fixed_settings()
    changed = [key for key in before | now if before.get(key) != now.get(key)]
    if changed and database.execute("SELECT 1 FROM responses").fetchone():
        changes = [
            f"{key} was {json.dumps(before[key], ensure_ascii=False)}"
            if key in before
            else f"{key} is new"
            for key in changed[:5]
        ]
        more = f" (and {len(changed) - 5} more)" if len(changed) > 5 else ""
        raise FacevalueError(
            f"{study.folder} has responses, so its design cannot change: {'; '.join(changes)}"
            f"{more}. Put that back, or make a new study."
        )
    return not changed


def _start_afresh(study: Study, database: sqlite3.Connection) -> None:
    nobody = bytes(4 * len(study.rated))
    database.execute("BEGIN IMMEDIATE")
    for table in ("study", "coverage", "plans", "participants"):
        database.execute(f"DELETE FROM {table}")
    database.execute(
        "INSERT INTO study VALUES (?, ?)", (uuid.uuid4().hex, json.dumps(study.fixed_settings()))
    )
    database.executemany(
        "INSERT INTO coverage VALUES (?, ?, ?)",
        [(group, nobody, nobody) for group in range(len(study.config.design.groups))],
    )
    database.commit()
