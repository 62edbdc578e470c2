"""The documents whose photo shows no face, as rows like those of the annotations."""

from wdw_core.errors import Reason
from wdw_core.store.queries.catalog import Catalog
from wdw_core.workspace.sql import parquet

_NO_READINGS = """(SELECT NULL::VARCHAR AS reading_id, NULL::DATE AS taken, NULL::VARCHAR AS credit,
    NULL::VARCHAR AS rights, NULL::VARCHAR AS language)"""
_NONE_ADDED = "(SELECT NULL::DATE AS added WHERE false)"  # A read-only copy of format 1 lacks the column.


def faceless(catalog: Catalog) -> str:
    """Returns the name of a table, in which `person` and all that describes a person are null."""
    workspace = catalog.workspace
    readings = parquet(parts, by_name=True) if (parts := workspace.readings.files()) else _NO_READINGS
    # The details are combined as in `described_documents`. `skipped` keeps out what a run has added since.
    return catalog.kept(
        "faceless",
        f"""FROM annotations WHERE false UNION ALL BY NAME
            SELECT DISTINCT ON (document_id) document_id, photo_id, photo_id AS copy_group, source, file_name,
                caption, added, published, outlet, page_url, read.language,
                coalesce(listed.taken, read.taken, embedded_taken) AS taken,
                coalesce(listed.credit, read.credit) AS credit,
                nullif(concat_ws('; ', listed.rights, read.rights), '') AS rights
            FROM (FROM {parquet(workspace.documents.files())} UNION ALL BY NAME FROM {_NONE_ADDED}) listed
            SEMI JOIN (FROM skipped WHERE reason = '{Reason.NO_FACE}') USING (source, file_name)
            ANTI JOIN annotations USING (photo_id)
            LEFT JOIN (FROM {readings} UNION ALL BY NAME FROM {_NO_READINGS}) read USING (reading_id)""",
    )
