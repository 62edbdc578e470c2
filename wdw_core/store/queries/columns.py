"""The user's own columns in `--where`: those of the roster, and those of manifests."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from wdw_core.errors import WdwError
from wdw_core.sources.manifests.columns import column_key
from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.roster import describe_roster, roster_column
from wdw_core.workspace.sql import parquet

_PREFIX = "manifest."
_MOST_LISTED = 20


def where_conditions(catalog: Catalog, tests: list[str], bind: Callable[[object], str]) -> Iterator[str]:
    """Reads each COLUMN=VALUE. `bind` makes a parameter of a value. The roster's columns come first."""
    of_roster, of_manifests = defaultdict(list), defaultdict(list)
    for test in tests:
        typed, _, value = (part.strip() for part in test.partition("="))
        if not typed.startswith(_PREFIX) and (column := roster_column(catalog, typed)):
            of_roster[column].append(value)
        else:
            of_manifests[_manifest_columns(catalog, typed)].append(value)
    for column, values in of_roster.items():
        yield f"name_id IN (SELECT name_id FROM roster WHERE {_is_among(column, bind(values))})"
    for spellings, values in of_manifests.items():
        pointers = ["/" + spelling.replace("~", "~0").replace("/", "~1") for spelling in spellings]
        cells = ", ".join(f"extra ->> {bind(pointer)}" for pointer in pointers)
        # A cell that holds a list, such as keywords, matches by any of its items.
        items = ", ".join(f"json_extract_string(extra -> {bind(pointer)}, '$[*]')" for pointer in pointers)
        wanted = bind(values)
        yield f"""document_id IN (SELECT document_id FROM {_documents(catalog)}
            WHERE {_is_among(f"coalesce({cells})", wanted)}
                OR list_has_any({_plain_list(f"coalesce({items})")}, {_plain_list(wanted)}))"""


def _manifest_columns(catalog: Catalog, typed: str) -> tuple[str, ...]:
    """The ways in which manifests spell the column."""
    names = f"SELECT DISTINCT unnest(json_keys(extra)) AS name FROM {_documents(catalog)}"
    known = [
        row["name"] for row in catalog.rows(f"FROM {catalog.kept('manifest_columns', names)} ORDER BY 1")
    ]
    key = column_key(typed.removeprefix(_PREFIX))
    if spellings := tuple(name for name in known if column_key(name) == key):
        return spellings
    listed = f" The manifests have {', '.join(known[:_MOST_LISTED])}." if known else ""
    raise WdwError(f"where: there is no column {typed!r}. {describe_roster(catalog)}{listed}")


def _documents(catalog: Catalog) -> str:
    return parquet(catalog.workspace.documents.files())


def _is_among(cell: str, values: str) -> str:
    return f"list_contains({_plain_list(values)}, strip_accents(lower(coalesce({cell}, ''))))"


def _plain_list(texts: str) -> str:
    return f"[strip_accents(lower(item)) FOR item IN {texts}::VARCHAR[]]"
