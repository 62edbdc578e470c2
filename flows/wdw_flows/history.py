"""Creates, reads and trims the Prefect database in a workspace.

Prefect's own vacuum service goes by age alone, leaves the file at its size, and does not delete runs in the
short-lived server of a single command. So this module uses SQL.
"""

import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from wdw_core.atomic import replacing
from wdw_core.errors import WdwError
from wdw_core.weights import cache_folder

KEPT_RUNS = 30
_SECONDS_BETWEEN_TRIMS = 60

_BEGAN = "coalesce(start_time, created)"
# The start of the oldest run to keep. It is null, and so selects nothing, while there are fewer runs.
_CUTOFF = f"""(
    SELECT {_BEGAN} FROM flow_run WHERE state_type != 'SCHEDULED' ORDER BY 1 DESC LIMIT 1 OFFSET :kept - 1
)"""
_OLD_AND_RUNLESS = f"created < {_CUTOFF} AND coalesce(flow_run_id, '') NOT IN (SELECT id FROM flow_run)"
# Prefect copies an artifact that has a key, as the sheets of format 1 do, into events.
_HOLDS_A_SHEET = "event LIKE 'prefect.artifact-collection.%' AND json_extract(payload, '$.type') = 'image'"
_OUTDATED = [
    # Foreign keys take a run's task runs and states with it.
    ("flow_run", f"{_BEGAN} < {_CUTOFF} AND state_type IN ('COMPLETED', 'FAILED', 'CRASHED', 'CANCELLED')"),
    ("log", _OLD_AND_RUNLESS),
    ("artifact", _OLD_AND_RUNLESS),
    ("artifact", "type = 'image' AND created < (SELECT max(created) FROM artifact WHERE type = 'image')"),
    ("artifact_collection", "latest_id NOT IN (SELECT id FROM artifact)"),
    ("events", f"occurred < {_CUTOFF} OR ({_HOLDS_A_SHEET})"),
    ("event_resources", f"occurred < {_CUTOFF}"),
]


def provide_database(home: Path) -> bool:
    """Copies the blank database into a `home` that has none. Returns whether it has one now."""
    if not (home / "prefect.db").exists() and _blank_database().exists():
        with replacing(home / "prefect.db") as draft:
            shutil.copyfile(_blank_database(), draft)
    return (home / "prefect.db").exists()


def is_migrated(home: Path) -> bool:
    """Whether the database has the same revision as the blank one, which the installed Prefect made."""
    with suppress(sqlite3.Error):
        return _revision(home / "prefect.db", "mode=rw") == _revision(
            _blank_database(), "mode=ro&immutable=1"
        )
    return False


def _revision(path: Path, options: str) -> list[tuple[str]]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{options}", uri=True)) as database:
        return database.execute("SELECT version_num FROM alembic_version").fetchall()


def keep_blank_database(home: Path) -> None:
    """Prefect's migrations take seconds. A copy of their outcome spares each new workspace the wait."""
    # The cache may be read-only.
    with (
        suppress(OSError, sqlite3.OperationalError),
        replacing(_blank_database()) as draft,
        _opened(home) as database,
    ):
        database.execute("VACUUM INTO ?", [str(draft)])


def _blank_database() -> Path:
    return cache_folder() / f"prefect-{version('prefect')}.db"


def has_run(home: Path, flow_run_id: str) -> bool:
    """Tells whether the database in `home` is the one that records this flow run."""
    with suppress(sqlite3.Error), _opened(home) as database:
        return bool(database.execute("SELECT 1 FROM flow_run WHERE id = ?", [flow_run_id]).fetchall())
    return False


def trim(home: Path, kept_runs: int = KEPT_RUNS) -> None:
    """Deletes all but the latest runs and the latest contact sheet."""
    # A busy or damaged database or a full disk must not fail a finished run. The next trim catches up.
    with suppress(sqlite3.DatabaseError), _opened(home) as database:
        for table, condition in _OUTDATED:
            database.execute(f"DELETE FROM {table} WHERE {condition}", {"kept": kept_runs})
        # Later runs reuse free pages, so the file is only rewritten when much of it is empty.
        [(free, pages)] = database.execute("SELECT * FROM pragma_freelist_count, pragma_page_count")
        if free > pages / 3:
            _compact(database)


@contextmanager
def trimming(home: Path) -> Iterator[None]:
    """Trims the database every minute during the block, and once after it."""
    ended = threading.Event()

    def trim_until_ended() -> None:
        while not ended.wait(_SECONDS_BETWEEN_TRIMS):
            trim(home)

    threading.Thread(target=trim_until_ended, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
        trim(home)


def erase_sheets(home: Path) -> None:
    """Deletes every contact sheet beyond recovery, since anyone may be in the background of one."""
    if not (home / "prefect.db").exists():
        return
    try:
        with _opened(home) as database:
            for table in ("artifact", "artifact_collection"):
                database.execute(f"DELETE FROM {table} WHERE type = 'image'")
            database.execute(f"DELETE FROM events WHERE {_HOLDS_A_SHEET}")
            _compact(database)
    except sqlite3.DatabaseError as error:
        raise WdwError(f"The contact sheets cannot be erased: {error}. {remedy_for_damage(home)}") from error


def remedy_for_damage(home: Path) -> str:
    return f"If prefect.db is damaged, delete {home}, which holds only the history of runs."


@contextmanager
def _opened(home: Path) -> Iterator[sqlite3.Connection]:
    existing = f"{(home / 'prefect.db').absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(existing, uri=True, timeout=60, isolation_level=None)) as database:
        database.execute("PRAGMA foreign_keys = ON")
        yield database


def _compact(database: sqlite3.Connection) -> None:
    """Drops the free pages and the write-ahead log, where deleted rows linger."""
    database.execute("VACUUM")
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
