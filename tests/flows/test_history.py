"""The bound on the Prefect database in a workspace."""

import shutil

import httpx
import pytest

from support.commands import history, wait_for, wdw
from wdw_core.errors import WdwError
from wdw_flows.history import erase_sheets, is_migrated, trim
from wdw_flows.local_server import local_server


def test_only_the_latest_sheet_and_runs_stay_and_the_file_shrinks(demo_workspace):
    def counts():
        tables = (
            "flow_run",
            "flow_run_state",
            "task_run",
            "task_run_state",
            "log",
            "artifact",
            "events",
            "event_resources",
        )
        return {table: history(demo_workspace, f"SELECT count(*) FROM {table}")[0][0] for table in tables}

    home = demo_workspace / "prefect"
    wdw("learn", "--workspace", demo_workspace, "--workers", 1)
    [(latest,)] = history(demo_workspace, "SELECT id FROM flow_run ORDER BY created DESC LIMIT 1")
    assert history(demo_workspace, "SELECT flow_run_id FROM artifact WHERE type = 'image'") == [(latest,)]
    assert not history(demo_workspace, "SELECT id FROM artifact_collection WHERE type = 'image'")
    assert counts()["flow_run"] == 2

    history(demo_workspace, f"UPDATE log SET message = zeroblob(100000) WHERE flow_run_id != '{latest}'")
    before, size = counts(), (home / "prefect.db").stat().st_size
    trim(home, kept_runs=1)

    assert all(0 < count < before[table] for table, count in counts().items())
    for table in ("task_run", "log", "artifact", "artifact_collection"):
        assert history(demo_workspace, f"SELECT DISTINCT flow_run_id FROM {table}") == [(latest,)]
    assert (home / "prefect.db").stat().st_size < size / 2


def test_erasing_reaches_the_events_that_copy_a_sheet_with_a_key(tmp_path):
    sheet, home = "data:image/jpeg;base64," + "Face" * 20, tmp_path / "prefect"
    with local_server(home) as server:
        server.wait()
        artifact = {"key": "results-1", "type": "image", "data": sheet}
        httpx.post(f"{server.api_url}/artifacts/?token={server.secret}", json=artifact).raise_for_status()
        wait_for(lambda: history(tmp_path, f"SELECT id FROM events WHERE payload LIKE '%{sheet}%'"))
        erase_sheets(home)

        assert not any(sheet.encode() in path.read_bytes() for path in home.glob("prefect.db*"))


def test_only_a_database_at_the_blank_ones_revision_is_spared_migrations(demo, tmp_path, monkeypatch):
    home = shutil.copytree(demo[0] / "workspace" / "prefect", tmp_path / "prefect")
    assert is_migrated(home)
    with monkeypatch.context() as patch:
        patch.setenv("WDW_CACHE", str(tmp_path))
        assert not is_migrated(home)
        assert list(tmp_path.iterdir()) == [home]
    history(tmp_path, "UPDATE alembic_version SET version_num = 'older'")
    assert not is_migrated(home)


def test_a_damaged_database_is_named_with_the_remedy(tmp_path):
    (tmp_path / "prefect.db").write_text("damaged" * 1000)
    with pytest.raises(WdwError, match=f"delete {tmp_path}"), local_server(tmp_path) as server:
        server.wait()


@pytest.mark.parametrize("content", ["damaged" * 1000, ""], ids=["damaged", "without its tables"])
def test_sheets_that_cannot_be_erased_are_reported(tmp_path, content):
    (tmp_path / "prefect.db").write_text(content)
    with pytest.raises(WdwError, match=f"delete {tmp_path}"):
        erase_sheets(tmp_path)
