"""The dataset card that goes with an export: counts, settings, models and rights."""

from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version

from wdw_core.store.queries.catalog import DAY
from wdw_core.store.queries.selection import Selection
from wdw_core.text.safe import one_line
from wdw_core.workspace.outputs import OutputKind

_MOST_HOLDERS = 15
_COUNTS = f"""
SELECT count(person) AS persons, count(name) AS named, count(verb) AS "with a verb",
       count(action) AS "with an action",
       count(*) FILTER (labelled_by = 'correction') AS corrected, count(DISTINCT name_id) AS names,
       count(DISTINCT document_id) AS documents, count(DISTINCT photo_id) AS photos,
       count(DISTINCT copy_group) AS "distinct pictures",
       min({DAY}) AS "first date", max({DAY}) AS "last date"
FROM hits
"""


def dataset_card(selection: Selection, notes: Iterable[str]) -> str:
    summary, kept = selection.catalog.result.summary, selection.catalog.snapshot
    learning = {key: value for key, value in summary.learning.items() if key not in ("iterations", "merges")}
    sections = [
        "# Who is doing what",
        f"Exported on {datetime.now(UTC):%Y-%m-%d} by whos-doing-what {version('whos-doing-what')}.",
        f"It is from result `{summary.result_id}`" + (f", kept as `{kept.name}`." if kept else "."),
        *([kept.notice] if kept and kept.notice else []),
        "Names and verbs come from the photos' captions, and a model linked them to faces: some are wrong. "
        "In rows labelled by `recognition`, no caption gives the name: the face is like one in other photos. "
        "In rows labelled by `file`, the name is from the photo's own metadata. "
        "`confidence` is the model's own estimate. In rows labelled by `correction`, somebody has corrected "
        "the name or the verb. Where that was the verb, the name may be unchecked. "
        "`action` is what a model sees in the picture, whatever the caption says.",
        *notes,
        "## Filter",
        _table((field, " or ".join(texts)) for field, texts in selection.filter.typed().items()) or "None.",
        "## Counts of what matches",
        _table(selection.rows(_COUNTS)[0].items()),
        "## Settings and models",
        _table((summary.settings | {"pose": "BlazePose"} | learning).items()),
        "## Rights",
        "Photos and captions remain their owners', and names with the places of faces are personal data.",
        f"Photos by what their files and captions state, the {_MOST_HOLDERS} commonest:",
        *(_holders(selection, column) for column in ("rights", "credit")),
        f"<!-- {OutputKind.CARD.mark}. The next export to the same place replaces it. -->",
    ]
    return "\n\n".join(sections) + "\n"


def _holders(selection: Selection, column: str) -> str:
    rows = selection.rows(
        f"""SELECT coalesce({column}, 'not stated') AS holder, count(DISTINCT photo_id) AS photos FROM hits
            GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_HOLDERS}"""
    )
    return f"### {column.capitalize()}\n\n" + _table((row["holder"], row["photos"]) for row in rows)


def _table(rows: Iterable[tuple[str, object]]) -> str:
    """The table is an indented code block, so that Markdown takes nothing in it for markup."""
    cells = [(one_line(key)[:100], one_line(str(value))) for key, value in rows if value is not None]
    width = max((len(key) for key, _ in cells), default=0)
    return "\n".join(f"    {key:<{width}}  {value}" for key, value in cells)
