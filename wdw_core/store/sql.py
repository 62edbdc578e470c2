"""DuckDB over the workspace's tables."""

import uuid
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.dataset as ds


def connect(spill: Path | None = None, **tables: "ds.Dataset | pa.Table") -> duckdb.DuckDBPyConnection:
    """A database that knows `tables` by name. Given a folder to spill to, it keeps within a gigabyte."""
    config: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}
    config |= (
        {"temp_directory": f"{spill}-{uuid.uuid4().hex}", "memory_limit": "1GB", "threads": 2}
        if spill
        else {"temp_directory": ""}
    )
    database = duckdb.connect(config=config)
    database.execute("SET enable_progress_bar = false")
    for name, table in tables.items():
        database.register(name, table)
    return database
