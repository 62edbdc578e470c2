"""What a result stores about its own annotations: the summary's counts, and the list of namesakes."""

from dataclasses import replace

from wdw_core.workspace.results import Result, Summary
from wdw_core.workspace.sql import reader
from wdw_core.workspace.tables import write_table

_COUNTS = """
SELECT count(*) AS people, count(name) AS named, count(verb) AS with_verb, count(DISTINCT name_id) AS names,
       count(*) FILTER (labelled_by = 'recognition') AS recognized, count(DISTINCT face_group) AS face_groups,
       count(doubt) AS doubted, count(action) AS with_action
FROM annotations
"""
_NAMESAKES = "SELECT name FROM annotations GROUP BY name HAVING min(name_id) <> max(name_id) ORDER BY name"


def write_tallies(result: Result, summary: Summary) -> Summary:
    with reader(annotations=result.annotations) as database:
        [counts] = database.sql(_COUNTS).to_arrow_table().to_pylist()
        write_table(database.sql(_NAMESAKES).to_arrow_table(), result.namesakes.path)
    result.write_summary(summary := replace(summary, **counts))
    return summary
