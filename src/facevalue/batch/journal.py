"""The results of a batch so far, in a SQLite file beside its output, for a killed run to resume."""

import hashlib
import json
import logging
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facevalue.batch.fingerprint import stamp
from facevalue.errors import FacevalueError
from facevalue.files import StrPath, cache_folder, discard_drafts

log = logging.getLogger(__name__)

# One process holds the file from start to end. That keeps a second run out, and spares the
# write-ahead log its shared memory, which network file systems lack.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS done (key BLOB PRIMARY KEY, result TEXT NOT NULL, files TEXT NOT NULL);
COMMIT;
"""


@dataclass(frozen=True)
class Done:
    result: Any


class Journal:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._resumed = self.has_results()

    def has_results(self) -> bool:
        return self._database.execute("SELECT 1 FROM done LIMIT 1").fetchone() is not None

    def recall(self, key: bytes) -> Done | None:
        """An earlier run's result, if the files that came with it are as it left them."""
        query = "SELECT result, files FROM done WHERE key = ?"
        row = self._resumed and self._database.execute(query, [key]).fetchone()
        if row and all(stamp(path) == then for path, then in json.loads(row[1]).items()):
            return Done(json.loads(row[0]))
        return None

    def record(self, key: bytes, result: Any, files: Iterable[StrPath]) -> Any:
        """Keep a result, and return it as `recall` will. It is safe from the next `commit` on."""
        text = json.dumps(result, default=_plain)
        stamps = json.dumps({os.fspath(path): stamp(path) for path in files})
        self._database.execute("REPLACE INTO done VALUES (?, ?, ?)", [key, text, stamps])
        return json.loads(text)

    def commit(self) -> None:
        self._database.commit()


def piped_output() -> Path:
    """What to resume by when a command prints its table: a name in the cache for this very call."""
    call = json.dumps([os.fspath(Path.cwd()), *sys.argv[1:]])
    return _piped_folder() / f"{hashlib.sha256(call.encode()).hexdigest()[:16]}.csv"


def journal_path(output: StrPath) -> Path:
    """A hidden file inside an output folder, or beside an output file."""
    output = Path(output).resolve()
    beside = output.parent / f".{output.name[-60:]}.facevalue-journal"
    is_folder = output.is_dir() or not output.suffix
    # A folder such as `run.2` looks like a file until it has been made.
    return output / ".facevalue-journal" if is_folder and not beside.exists() else beside


@contextmanager
def open_journal(output: StrPath) -> Iterator[Journal | None]:
    """The journal of this output. It is deleted if the block ends well, or it holds nothing."""
    path = journal_path(output)
    interrupted, had_folder = path.exists(), path.parent.exists()
    database = _connect(path, output)
    if database is None:
        yield None
        return
    keep = True
    try:
        with closing(database):
            if interrupted:
                discard_drafts(output)
            journal = Journal(database)
            if journal.has_results():
                log.info("Resuming an earlier run that did not finish.")
            try:
                yield journal
                keep = False
            except BrokenPipeError:  # the reader, such as `head`, has all that it wants
                keep = False
                raise
            finally:
                keep = keep and journal.has_results()
    except sqlite3.OperationalError as error:
        raise FacevalueError(
            f"cannot write {path} ({error}); free some disk space and run the same command again"
        ) from error
    except sqlite3.DatabaseError as error:
        keep = False
        raise FacevalueError(
            f"{path} was damaged ({error}) and has been deleted; run the same command again"
        ) from error
    finally:
        if not keep:
            _delete(path)
        if not had_folder:
            with suppress(OSError):  # it goes only if nothing was written to it
                path.parent.rmdir()


def _piped_folder() -> Path:
    return cache_folder().resolve() / "journals"


def _connect(path: Path, output: StrPath) -> sqlite3.Connection | None:
    """None if this run must do without a journal. An earlier one is kept, unless it is damaged."""
    piped, is_new = path.parent == _piped_folder(), not path.exists()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as on_error:
            database = on_error.enter_context(closing(sqlite3.connect(path, timeout=0)))
            database.executescript(_SETUP)
            on_error.pop_all()
        return database
    except OSError:
        if not piped:  # the output could not be written either
            raise
    except sqlite3.DatabaseError as error:
        code = error.sqlite_errorcode & 0xFF
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT) and not is_new:
            path.unlink()
            return _connect(path, output)
        if code != sqlite3.SQLITE_BUSY:
            log.warning("If this run is stopped it cannot resume: %s (%s).", path, error)
            if is_new:
                _delete(path)
        elif not piped:  # two runs may print the same table at once
            raise FacevalueError(
                f"another run is writing {output}; wait for it, or write to another place"
            ) from error
    return None


def _delete(path: Path) -> None:
    for file in (path, path.with_name(f"{path.name}-wal")):
        with suppress(OSError):
            file.unlink()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a task's result must be JSON, but holds a {type(value).__name__}")
