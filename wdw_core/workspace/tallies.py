"""What a result stores about its own annotations: the summary's counts, and the list of namesakes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from wdw_core.workspace import schemas
from wdw_core.workspace.difference import Difference, distinct_gain, gain
from wdw_core.workspace.results import Result, Summary
from wdw_core.workspace.sql import connect
from wdw_core.workspace.tables import write_table

_COUNTS = """count(*) AS people, count(name) AS named, count(verb) AS with_verb, count(doubt) AS doubted,
    count(*) FILTER (labelled_by = 'recognition') AS recognized, count(action) AS with_action"""
_SHARED = "SELECT name FROM ({}) WHERE name NOTNULL GROUP BY name HAVING min(name_id) <> max(name_id)".format
_MOVED = """
CREATE TEMP TABLE moved_names AS SELECT DISTINCT name FROM (
    SELECT name, name_id, true AS is_new FROM came UNION ALL SELECT name, name_id, false FROM gone
) WHERE name NOTNULL GROUP BY name, name_id HAVING min(is_new) = max(is_new)
"""
_STILL_SHARED = f"""
FROM namesakes ANTI JOIN moved_names USING (name)
UNION ALL {_SHARED("FROM (FROM came UNION ALL FROM kept) SEMI JOIN moved_names USING (name)")}
"""


def write_tallies(
    result: Result, summary: Summary, earlier: Result | None = None, spill: Path | None = None
) -> Summary:
    """Starts from the tallies of the earlier result, if the two share most of their files."""
    difference = Difference.for_counting(earlier.annotations if earlier else None, result.annotations)
    base = earlier if difference.kept else None
    with connect(spill, namesakes=base.namesakes if base else schemas.NAMES.empty_table()) as database:
        difference.register(database)
        counts: dict[str, Any] = gain(database, _COUNTS)
        counts["names"] = distinct_gain(database, "name_id")
        counts["face_groups"] = distinct_gain(database, "face_group")
        namesakes = _SHARED("FROM came")
        if base:
            counts = {name: getattr(base.summary, name) + count for name, count in counts.items()}
            database.execute(_MOVED)
            namesakes = _STILL_SHARED
        write_table(database.sql(f"FROM ({namesakes}) ORDER BY name").to_arrow_table(), result.namesakes.path)
    result.write_summary(summary := replace(summary, **counts))
    return summary
