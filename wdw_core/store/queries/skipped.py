"""What was not used, and why."""

from wdw_core.store.queries.catalog import Catalog
from wdw_core.workspace.rows import Row


def reasons(catalog: Catalog) -> dict[str, int]:
    rows = catalog.rows("SELECT reason, count(*) AS files FROM skipped GROUP BY 1 ORDER BY 2 DESC, 1")
    return {row["reason"]: row["files"] for row in rows}


def skipped_files(catalog: Catalog, reason: str | None, limit: int, skip: int) -> list[Row]:
    return catalog.rows(
        """FROM skipped WHERE $reason::VARCHAR IS NULL OR reason = $reason
           ORDER BY reason, file_name, source, detail LIMIT $limit OFFSET $skip""",
        reason=reason,
        limit=limit,
        skip=skip,
    )
