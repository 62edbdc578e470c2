"""A temporary SQLite database, for lookups that may not fit in memory while a crawl is read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def scratch_database(tables: str) -> Iterator[sqlite3.Connection]:
    # With no name, SQLite spills to a temporary file that goes with the process.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.executescript(tables)
        yield database
