import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import faults
from support.commands import history, started, table, wait_for, wdw, who_does_what, write_manifest
from support.proxy import mock_proxy

FAULTY = {"DASK_DISTRIBUTED__WORKER__PRELOAD": repr([faults.__file__])}


def crawl_of(demo, folder, endings):
    """Bytes after a JPEG's end make it a new photo, and tell a faulty worker what to do."""
    photo = (demo[0] / "crawl" / "obama.jpg").read_bytes()
    for ending in endings:
        (folder / f"{ending}.jpg").write_bytes(photo + ending.encode())
    rows = [{"file_name": f"{ending}.jpg", "pairs": [{"name": "Barack Obama"}]} for ending in endings]
    return write_manifest(folder / "crawl.jsonl", rows)


def needs_namespace(*options):
    if not shutil.which("unshare") or subprocess.run(["unshare", *options, "true"], check=False).returncode:
        pytest.skip("this user cannot make namespaces")


def test_a_run_stopped_at_any_stage_loses_nothing_and_leaves_nothing_running(demo, demo_workspace, tmp_path):
    run, before = (
        ("run", crawl_of(demo, tmp_path, ["a", "b"]), "--workers", 1, "--workspace"),
        table(demo_workspace),
    )
    undisturbed = shutil.copytree(demo_workspace, tmp_path / "undisturbed", symlinks=True)
    for stop, stage in [
        (signal.SIGKILL, "wdw_core.workspace.tables:StoredTable.write"),
        (signal.SIGINT, "wdw_core.vision.look:Vision.look"),
        (signal.SIGKILL, "wdw_core.model.default:Default.e_step"),
        (signal.SIGKILL, "wdw_core.workspace.switch:point"),
    ]:
        with started(
            "wdw", *run, demo_workspace, FAULT_STALL_IN=stage, FAULT_MARKS=tmp_path, **FAULTY
        ) as running:
            process, survivors = running
            wait_for((tmp_path / "stalled").exists)
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
            wait_for(lambda left=survivors: not left(), seconds=60)
        (tmp_path / "stalled").unlink()
        assert table(demo_workspace) == before

    for workspace in (demo_workspace, undisturbed):
        wdw(*run, workspace)
    after, expected = (
        [row | {"added": None} for row in table(each)] for each in (demo_workspace, undisturbed)
    )
    assert after == expected
    assert len(after) > len(before)
    states = [
        state for (state,) in history(demo_workspace, "SELECT state_type FROM flow_run ORDER BY created")
    ]
    assert states == ["COMPLETED", *["CRASHED"] * 4, "COMPLETED"]


def test_a_dead_worker_costs_a_retry_and_a_deadly_photo_is_named(demo, tmp_path):
    crawl, workspace = crawl_of(demo, tmp_path, ["crash", "fine", "hang", "once"]), tmp_path / "workspace"
    fault = {"FAULT_PHOTOS": "", "FAULT_MARKS": tmp_path, "WDW_PHOTO_SECONDS": 4}
    wdw("run", crawl, "--workspace", workspace, "--workers", 2, quiet=False, **fault, **FAULTY)

    assert (tmp_path / "in vision").exists()
    assert (tmp_path / "in EM").exists()
    assert who_does_what(workspace) == {name: [("Barack Obama", None)] for name in ("fine.jpg", "once.jpg")}
    skipped = {row["file_name"]: row["reason"] for row in table(workspace, "skipped")}
    assert skipped == {"crash.jpg": "crashed", "hang.jpg": "crashed"}


def test_a_first_photo_whose_metadata_hangs_does_not_hold_up_the_captions(demo, tmp_path):
    crawl, workspace = crawl_of(demo, tmp_path, ["hang", "fine"]), tmp_path / "workspace"
    write_manifest(crawl, [{"file_name": "hang.jpg"}, {"file_name": "fine.jpg", "caption": "Barack Obama"}])
    fault = {"FAULT_METADATA": "", "WDW_PHOTO_SECONDS": 2}
    wdw("run", crawl, "--workspace", workspace, "--workers", 2, quiet=False, **fault, **FAULTY)

    assert who_does_what(workspace) == {"fine.jpg": [("Barack Obama", None)]}
    assert [row["reason"] for row in table(workspace, "skipped")] == ["crashed"]


def with_memory(gigabytes):
    return ["sh", "-c", f'ulimit -m {int(gigabytes * 1e9 / 1024)} && exec "$@"', "sh"]


def test_a_run_takes_only_the_workers_that_fit_into_memory(demo, demo_workspace, tmp_path):
    run = ("run", crawl_of(demo, tmp_path, ["a"]), "--workers", 4, "--workspace", demo_workspace)
    refusal = wdw(*run, prefix=with_memory(0.5), succeeds=False).stderr.splitlines()[-1]
    assert refusal == "Error: A run needs 1.25 GB of memory, and this machine or container allows 0.50 GB."
    assert "Workers: 1, not 4" in wdw(*run, prefix=with_memory(1.3)).stderr
    assert who_does_what(demo_workspace)["a.jpg"] == [("Barack Obama", None)]


def test_a_disk_that_fills_during_a_run_gives_a_clear_error_and_damages_nothing(
    demo, demo_workspace, tmp_path
):
    needs_namespace("--mount")
    (disk := tmp_path / "disk").mkdir()
    script = f"""
        mount -t tmpfs -o size=60m none {disk} && cp -a {demo_workspace}/. {disk} || exit 0
        "$@"; status=$?
        rm {disk}/filler; cp -a {disk} {tmp_path}/after; exit $status
    """
    run = ("run", crawl_of(demo, tmp_path, ["a"]), "--workers", 1, "--workspace")
    prefix = ["unshare", "--mount", "sh", "-c", script, "sh"]
    printed = wdw(*run, disk, prefix=prefix, succeeds=False, FAULT_FILL=disk / "filler", **FAULTY)

    assert "is full" in printed.stderr
    assert table(tmp_path / "after") == table(demo_workspace)
    wdw(*run, tmp_path / "after")
    assert "a.jpg" in who_does_what(tmp_path / "after")


def test_a_run_sends_nothing_to_the_users_proxy(demo_workspace):
    with mock_proxy() as proxy:
        settings = dict.fromkeys(["http_proxy", "HTTP_PROXY", "https_proxy"], proxy.url)
        settings |= {"ALL_PROXY": proxy.url.replace("http", "socks4"), "no_proxy": "intranet.example"}
        wdw("learn", "--workers", 1, "--workspace", demo_workspace, **settings)
    assert proxy.requests == []
    # Task runs reach the server by websocket.
    newest = "SELECT id FROM flow_run WHERE state_type = 'COMPLETED' ORDER BY created DESC LIMIT 1"
    assert history(demo_workspace, f"SELECT id FROM task_run WHERE flow_run_id = ({newest})")


def test_a_run_listens_only_on_loopback_and_tries_no_outside_connection(demo, demo_workspace, tmp_path):
    needs_namespace("--net")
    if not (shutil.which("strace") and shutil.which("ip")):
        pytest.skip("strace or iproute2 is not installed")
    (photos := tmp_path / "photos").mkdir()
    crawl_of(demo, photos, ["a"]).unlink()
    (photos / "a.txt").write_text("Barack Obama smiles.")
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "bind,connect,sendto,sendmsg,sendmmsg", "-s", "0", "-o"]
    prefix = [
        "unshare",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "sh",
        *trace,
        tmp_path / "trace",
    ]
    # Some libraries hold their usage reports back in CI.
    wdw("run", photos, "--workspace", demo_workspace, "--workers", 1, prefix=prefix, CI="")

    calls = Path(tmp_path / "trace").read_text()
    addresses = re.findall(r'(\w+)\(.*port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]*)"', calls)
    assert {"bind", "connect"} <= {call for call, _, _ in addresses}
    assert {address for _, _, address in addresses} <= {"127.0.0.1", "::1"}
    assert "53" not in {port for _, port, _ in addresses}
    assert who_does_what(demo_workspace)["a.jpg"] == [("Barack Obama", "smile")]
