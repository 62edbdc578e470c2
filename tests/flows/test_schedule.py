import shutil
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import sync_playwright

from support import faults
from support.commands import free_port, history, serving, started, wait_for, wdw, who_does_what
from wdw_core.workspace.opening import writing

QUICK = {"PREFECT_RUNNER_POLL_FREQUENCY": 1}
WAITING = "SELECT id FROM log WHERE message LIKE 'Waiting for another run%'"
UNFINISHED = "SELECT id FROM flow_run WHERE state_type IN ('PENDING', 'RUNNING', 'CANCELLING')"

PROFILE = """active = "mine"
[profiles.mine]
PREFECT_API_URL = "{api}"
PREFECT_API_AUTH_STRING = "{secret}"
"""

FEED = """<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel><title>Wire</title><item>
<media:content url="{site}/obama.jpg" medium="image">
<media:description>President Barack Obama smiles in the Oval Office.</media:description>
</media:content></item></channel></rss>"""


@pytest.fixture
def feed(demo, tmp_path):
    folder = shutil.copytree(demo[0] / "crawl", tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        site = f"http://127.0.0.1:{server.server_port}"
        (folder / "feed.xml").write_text(FEED.format(site=site))
        yield f"{site}/feed.xml"
        server.shutdown()


def client_of(address):
    """Returns a client of the API behind a printed address."""
    url = httpx.URL(address)
    secret = {"Authorization": f"Bearer {url.params['token']}"}
    api, unpooled = url.copy_with(path="/api", query=None), httpx.Limits(max_keepalive_connections=0)
    return httpx.Client(base_url=api, headers=secret, timeout=120, limits=unpooled)


def ask(client, what):
    return client.post(f"/{what}/filter", json={}).raise_for_status().json()


def start_run(client, name, **fields):
    """Makes a run of a deployment, and returns a function that gives the name of its state."""
    deployment = wait_for(
        lambda: [row for row in ask(client, "deployments") if row["name"].startswith(name)]
    )[0]

    def create():
        # The server answers 503 while SQLite is busy. Prefect's own clients try again too.
        answer = client.post(f"/deployments/{deployment['id']}/create_flow_run", json=fields)
        return answer.status_code != 503 and answer.raise_for_status()

    run = wait_for(create)
    return lambda: client.get(f"/flow_runs/{run.json()['id']}").json().get("state_name")


def make_due(workspace, count):
    """Moves the schedule's next runs into the past, as downtime does."""
    upcoming = "SELECT id FROM flow_run WHERE auto_scheduled AND state_type = 'SCHEDULED'"
    wait_for(lambda: len(history(workspace, upcoming)) >= count)
    past = "'2020-01-01 00:00:00.000000'"
    details = "json_set(state_details, '$.scheduled_time', '2020-01-01T00:00:00Z')"
    history(
        workspace, f"UPDATE flow_run_state SET state_details = {details} WHERE flow_run_id IN ({upcoming})"
    )
    change = f"UPDATE flow_run SET expected_start_time = {past}, next_scheduled_start_time = {past}"
    return [
        id for (id,) in history(workspace, f"{change} WHERE id IN ({upcoming} LIMIT {count}) RETURNING id")
    ]


def states(workspace, ids):
    return sorted(
        state for id, state in history(workspace, "SELECT id, state_name FROM flow_run") if id in ids
    )


def sheets(workspace):
    return history(workspace, "SELECT id FROM artifact WHERE type = 'image'")


def stop(process, survivors, log, everything=False):
    """Sends SIGTERM. systemd sends it to every process of a service, and Docker to the first one."""
    for target in survivors() if everything else [process]:
        with suppress(psutil.NoSuchProcess):
            target.terminate()
    assert process.wait(90) == 0, log.read_text()
    wait_for(lambda: not survivors(), seconds=60)


def check_that_it_ends_with_its_server(process, survivors, log):
    [server] = [each for each in survivors() if "wdw_flows.server_process" in each.cmdline()]
    server.kill()
    assert process.wait(60) == 1
    wait_for(lambda: not survivors(), seconds=60)
    assert "Prefect server was killed" in log.read_text().splitlines()[-1]
    assert "Traceback" not in log.read_text()


def test_the_ui_ends_with_its_server(demo_workspace, tmp_path):
    command = ("ui", "--workspace", demo_workspace, "--port", free_port())
    with serving(log := tmp_path / "log", *command) as (process, survivors, _):
        check_that_it_ends_with_its_server(process, survivors, log)


def test_the_ui_opens_from_the_printed_address_and_from_no_other(demo_workspace, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    log, command = tmp_path / "log", ("ui", "--workspace", demo_workspace, "--port", free_port())
    with serving(log, *command, PREFECT_API_AUTH_STRING="me:mine") as (process, survivors, address):
        site = address.partition("/?")[0]
        assert "mine" not in log.read_text()
        for auth, status in [(None, 403), (("me", "guess"), 403), (("me", "mine"), 200)]:
            assert httpx.post(f"{site}/api/artifacts/filter", auth=auth).status_code == status

        [(run, name)] = history(demo_workspace, "SELECT id, name FROM flow_run")
        [(sheet,)] = sheets(demo_workspace)
        with sync_playwright() as playwright:
            tab, refused = playwright.chromium.launch(executable_path=chromium).new_page(), []
            assert tab.goto(site).status == 403
            tab.on(
                "response", lambda response: response.status in (401, 403) and refused.append(response.url)
            )
            tab.goto(address)
            tab.get_by_text("Flow Runs").first.wait_for()
            tab.goto(f"{site}/runs/flow-run/{run}")
            tab.get_by_text(name).first.wait_for()
            tab.goto(f"{site}/artifacts/artifact/{sheet}")
            tab.locator("img[src^='data:image/jpeg']").wait_for()
        assert not refused
        stop(process, survivors, log)


def test_a_scheduled_run_harvests_and_annotates_and_the_server_takes_other_runs(
    feed, demo_workspace, tmp_path
):
    api, workspace = f"http://127.0.0.1:{(port := free_port())}/api", tmp_path / "nightly"
    options = ("--crawl", tmp_path / "crawl", "--workspace", workspace, "--port", port, "--workers", 1)
    with serving(log := tmp_path / "log", "schedule", "--harvest", feed, *options, **QUICK) as served:
        process, survivors, address = served
        client, secret = client_of(address), httpx.URL(address).params["token"]
        wait_for(lambda: len(ask(client, "deployments")) == 2)
        assert httpx.post(f"{api}/deployments/filter").status_code == 403
        assert client.get("/health", headers={"Host": "example.org"}).status_code == 400
        assert client.post("/flows/", json={"name": "x"}, headers={"Origin": "null"}).status_code == 403

        # For another workspace, this is a server of the user's.
        learn = ("learn", "--workspace", demo_workspace, "--method", "paper", "--workers", 1)
        (profiles := tmp_path / "profiles.toml").write_text(PROFILE.format(api=api, secret=secret))
        (demo_workspace / "prefect" / "server.log").unlink()
        wdw(*learn, PREFECT_PROFILES_PATH=profiles)
        assert not (demo_workspace / "prefect" / "server.log").exists()
        assert "wdw-learn" in {flow["name"] for flow in ask(client, "flows")}
        assert not sheets(workspace)
        wdw(*learn, PREFECT_API_URL=api, PREFECT_API_AUTH_STRING=secret, WDW_SEND_SHEETS=1)
        [requested] = sheets(workspace)

        with writing(workspace):
            late = make_due(workspace, 3)
            wait_for(lambda: history(workspace, WAITING))
            # A work pool would start a second run meanwhile.
            second = next(id for id in late if states(workspace, [id]) != ["Running"])
            connection = {"PREFECT_API_URL": api, "PREFECT_API_AUTH_STRING": secret}
            with started("python", "-m", "prefect.engine", second, **connection) as (engine, _):
                assert engine.wait(120) == 0
        wait_for(lambda: states(workspace, late) == ["Completed", "Skipped"])
        assert set(sheets(workspace)) - {requested}

        settings = {
            "PREFECT_API_URL": api,
            "PREFECT_API_AUTH_STRING": secret,
            "WDW_WORKSPACE": "/w",
            "WDW_CRAWL": "/c",
            "WDW_FEED": feed,
            "DO_NOT_TRACK": 1,
        }
        project = Path(__file__).parents[2] / "prefect.yaml"
        client.post("/work_pools/", json={"name": "wdw", "type": "process"}).raise_for_status()
        with started("prefect", "--no-prompt", "deploy", "--all", "--prefect-file", project, **settings) as (
            deploy,
            _,
        ):
            assert deploy.wait() == 0
        assert not any(row["global_concurrency_limit"] for row in ask(client, "deployments"))
        deployed = {row["name"]: row["parameters"] for row in ask(client, "deployments")}
        assert (deployed["nightly"]["feeds"], deployed["on-demand"]["sources"]) == ([feed], ["/c"])
        stop(process, survivors, log, everything=True)
    assert "Traceback" not in log.read_text()
    assert len(sheets(workspace)) == 1
    assert list(who_does_what(workspace).values()) == [[("Barack Obama", "smile")]]


def test_runs_go_on_after_a_schedule_is_killed_or_stopped_in_a_run(demo, demo_workspace, tmp_path):
    options = ("--workspace", demo_workspace, "--port", free_port(), "--workers", 1)
    command, log = ("schedule", demo[0] / "crawl", *options), tmp_path / "log"
    stalling = {
        "DASK_DISTRIBUTED__WORKER__PRELOAD": repr([faults.__file__]),
        "FAULT_STALL_IN": "wdw_core.model.default:Default.e_step",
        "FAULT_MARKS": tmp_path,
    }
    for how in ("kill", "terminate", "terminate everything"):
        with serving(log, *command, **stalling, **QUICK) as (process, survivors, address):
            start_run(client_of(address), "nightly")
            wait_for((tmp_path / "stalled").exists)
            if how == "kill":
                process.kill()
                wait_for(lambda left=survivors: not left(), seconds=60)
            else:
                stop(process, survivors, log, everything=how != "terminate")
                assert not history(demo_workspace, UNFINISHED)
        (tmp_path / "stalled").unlink()

    with serving(log, *command, **QUICK):
        due = make_due(demo_workspace, 1)
        wait_for(lambda: states(demo_workspace, due) == ["Completed"])


def test_a_schedule_is_not_replaced_by_a_second_and_ends_with_its_server(demo, tmp_path):
    command = ("schedule", demo[0] / "crawl", "--workspace", tmp_path / "workspace", "--port")
    with serving(log := tmp_path / "log", *command, free_port(), "--cron", "0 2 29 2 *") as served:
        process, survivors, address = served
        wait_for(lambda: len(ask(client_of(address), "deployments")) == 2)
        refused = wdw(*command, httpx.URL(address).port, succeeds=False)
        assert ("already has a schedule" in refused.stderr, refused.stdout) == (True, "")
        deployments = ask(client_of(address), "deployments")
        check_that_it_ends_with_its_server(process, survivors, log)
    assert not any(row["paused"] for row in deployments)
    assert [each["schedule"]["cron"] for row in deployments for each in row["schedules"]] == ["0 2 29 2 *"]


def test_a_bad_schedule_is_refused(tmp_path):
    printed = wdw(
        "schedule", tmp_path, "--cron", "nightly", "--workspace", tmp_path / "workspace", succeeds=False
    )
    assert "'nightly'" in printed.stderr
