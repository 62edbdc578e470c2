"""The bound on the Prefect database in a workspace."""

from support.commands import history, wdw
from wdw_flows.history import trim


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
    for _ in range(2):
        wdw("learn", "--workspace", demo_workspace, "--workers", 1)
    [(latest,)] = history(demo_workspace, "SELECT id FROM flow_run ORDER BY created DESC LIMIT 1")
    for table in ("artifact", "artifact_collection"):
        assert history(demo_workspace, f"SELECT flow_run_id FROM {table} WHERE type = 'image'") == [(latest,)]
    assert counts()["flow_run"] == 3

    history(demo_workspace, f"UPDATE log SET message = zeroblob(100000) WHERE flow_run_id != '{latest}'")
    before, size = counts(), (home / "prefect.db").stat().st_size
    trim(home, kept_runs=1)

    assert all(0 < count < before[table] for table, count in counts().items())
    for table in ("task_run", "log", "artifact", "artifact_collection"):
        assert history(demo_workspace, f"SELECT DISTINCT flow_run_id FROM {table}") == [(latest,)]
    assert (home / "prefect.db").stat().st_size < size / 2
