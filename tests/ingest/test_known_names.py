import pyarrow as pa

from wdw_core.ingest.known_names import name_unread_captions
from wdw_core.ingest.stages import Parse
from wdw_core.workspace import schemas
from wdw_core.workspace.opening import open_or_create

ITALIAN = "La cancelliera Angela Merkel saluta i giornalisti che sono arrivati al vertice di Roma."


def parsed(workspace, captions):
    """The names and the problem of the first caption."""
    rows = [{"reading_id": str(number), "caption": caption} for number, caption in enumerate(captions)]
    workspace.documents.write(pa.Table.from_pylist(rows, schemas.DOCUMENTS).to_batches())
    Parse(workspace).run(range(Parse(workspace).plan()))
    name_unread_captions(workspace)
    [row] = workspace.readings.rows("reading_id", ["0"])
    return [(pair["name"], pair["verb"]) for pair in row["pairs"]], row["problem"]


def test_another_language_has_the_names_that_the_workspace_knows_now(tmp_path):
    workspace = open_or_create(tmp_path)
    assert parsed(workspace, [ITALIAN]) == ([], "not_english")
    assert parsed(workspace, [ITALIAN, "Chancellor Angela Merkel waves."]) == (
        [("Angela Merkel", None)],
        None,
    )
    assert parsed(workspace, [ITALIAN]) == ([], "not_english")
