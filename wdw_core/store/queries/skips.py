"""Lists the skipped files and rows, and tells which of them were used all the same."""

from wdw_core.errors import NOTICES
from wdw_core.store.queries.catalog import Catalog
from wdw_core.workspace.rows import Row

_IS_NOTICE = f"reason IN ({', '.join(repr(reason.value) for reason in sorted(NOTICES))})"


def skip_reasons(catalog: Catalog) -> list[Row]:
    """Each `reason` with its number of `entries`, and how many of those were `used`."""
    return catalog.rows(
        f"""SELECT reason, count(*) AS entries, count(*) FILTER (is_used) AS used FROM {_judged(catalog)}
            GROUP BY 1 ORDER BY 2 DESC, 1"""
    )


def skipped_files(catalog: Catalog, reason: str | None, limit: int, skip: int) -> list[Row]:
    """The rows of `skipped`, each with `is_used`."""
    return catalog.rows(
        f"""FROM {_judged(catalog)} WHERE $reason::VARCHAR IS NULL OR reason = $reason
            ORDER BY reason, file_name, source, detail LIMIT $limit OFFSET $skip""",
        reason=reason,
        limit=limit,
        skip=skip,
    )


def _judged(catalog: Catalog) -> str:
    """A file is used if the result has its faces, or if all that is said of it are notices."""
    return catalog.kept(
        "judged_skips",
        f"""SELECT *, bool_and({_IS_NOTICE}) OVER (PARTITION BY source, file_name) OR EXISTS (
                FROM annotations WHERE source = skipped.source AND file_name = skipped.file_name
            ) AS is_used FROM skipped""",
    )
