import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from support.commands import free_port, started, wait_for, wdw, who_does_what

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


def ask(api, what):
    try:
        return httpx.post(f"{api}/{what}/filter", json={}, timeout=120).json()
    except httpx.TransportError:
        return []


def test_a_scheduled_run_harvests_and_annotates_and_the_server_takes_other_runs(
    feed, demo_workspace, tmp_path
):
    api, workspace = f"http://127.0.0.1:{(port := free_port())}/api", tmp_path / "nightly"
    options = ("--crawl", tmp_path / "crawl", "--workspace", workspace, "--port", port, "--workers", 1)
    with started("wdw", "schedule", "--harvest", feed, "--cron", "* * * * *", *options):
        wait_for(lambda: len(ask(api, "deployments")) == 2)
        assert "Prefect" in httpx.get(api.removesuffix("api"), follow_redirects=True).text
        assert httpx.get(f"{api}/health", headers={"Host": "example.org"}).status_code == 400
        assert httpx.post(f"{api}/flows/", json={"name": "x"}, headers={"Origin": "null"}).status_code == 403

        wdw("learn", "--workspace", demo_workspace, "--method", "paper", "--workers", 1, PREFECT_API_URL=api)
        assert "wdw-learn" in {flow["name"] for flow in ask(api, "flows")}

        settings = {
            "PREFECT_API_URL": api,
            "WDW_WORKSPACE": "/w",
            "WDW_CRAWL": "/c",
            "WDW_FEED": feed,
            "DO_NOT_TRACK": 1,
        }
        project = Path(__file__).parents[2] / "prefect.yaml"
        httpx.post(f"{api}/work_pools/", json={"name": "wdw", "type": "process"}).raise_for_status()
        with started("prefect", "--no-prompt", "deploy", "--all", "--prefect-file", project, **settings) as (
            deploy,
            _,
        ):
            assert deploy.wait() == 0
        deployed = {row["name"]: row["parameters"] for row in ask(api, "deployments")}
        assert (deployed["nightly"]["feeds"], deployed["on-demand"]["sources"]) == ([feed], ["/c"])

        wait_for(
            lambda: any(
                run["auto_scheduled"] and run["state_type"] == "COMPLETED" for run in ask(api, "flow_runs")
            )
        )
    assert list(who_does_what(workspace).values()) == [[("Barack Obama", "smile")]]


def test_a_bad_schedule_is_refused(tmp_path):
    printed = wdw(
        "schedule", tmp_path, "--cron", "nightly", "--workspace", tmp_path / "workspace", succeeds=False
    )
    assert "'nightly'" in printed.stderr
