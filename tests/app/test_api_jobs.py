"""`import wdw` with real runs and real networks."""

import io
import subprocess
import sys

import pytest
from PIL import Image

import wdw
from support.commands import environment, started, wait_for
from support.workspaces import Shot, learned, portraits

IN_A_NOTEBOOK = """
import asyncio, contextlib, gc, io, logging, os, signal, sys
import wdw

assert "pyarrow" not in sys.modules

def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    collector = gc.isenabled(), gc.get_freeze_count(), gc.get_threshold()
    return dict(os.environ), handlers, collector, logging.root.level, logging.root.handlers[:]

async def cell(crawl, place):
    before = state()
    with contextlib.redirect_stderr(io.StringIO()) as progress:
        first = wdw.run(crawl + "/biden.jpg", place, workers=1)
        assert first.summary().photos == 1
        wdw.run([crawl], place, workers=1, cues="face")
    assert len(first.search("biden")) == 3 and list(first.summary().options.cues) == ["face"]
    assert "Finding faces" in progress.getvalue()
    assert state() == before and not {"prefect", "distributed"} & set(sys.modules)

asyncio.run(cell(*sys.argv[1:]))
"""


def test_two_runs_in_an_event_loop_leave_the_process_as_it_was(demo, tmp_path):
    (script := tmp_path / "script.py").write_text(IN_A_NOTEBOOK)
    command = [sys.executable, "-W", "error", script, demo[0] / "crawl", tmp_path / "workspace"]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=600)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_run_ends_when_its_caller_is_killed(demo, tmp_path):
    code = f"import wdw; wdw.run({str(demo[0] / 'crawl')!r}, {str(tmp_path)!r}, workers=1)"
    with started("python", "-c", code, output=subprocess.DEVNULL) as (caller, survivors):
        wait_for((tmp_path / "prefect" / "server.log").exists)
        caller.kill()
        wait_for(lambda: not survivors())
    assert not (tmp_path / "current").exists()


def test_a_bad_run_raises_the_commands_error(tmp_path):
    with pytest.raises(wdw.WdwError, match="nowhere: no such file"):
        wdw.run(tmp_path / "nowhere", tmp_path / "workspace")
    with pytest.raises(TypeError, match="worker"):
        wdw.run(tmp_path, worker=2)
    with pytest.raises(wdw.WdwError, match="no empty one"):
        wdw.run("")


def test_recognize_takes_bytes_and_paths_and_tells_what_it_skipped(demo, tmp_path):
    opened, photo = wdw.open(demo[0] / "workspace"), demo[0] / "crawl" / "biden.jpg"
    assert opened.recognize(photo.read_bytes())["name"].to_pylist() == ["Joe Biden"]
    Image.open(photo).reduce(2).save(tmp_path / "new.png")
    (tmp_path / "broken.jpg").write_bytes(b"broken")
    with pytest.warns(UserWarning, match="Skipped 1.*broken.jpg"):
        found = opened.recognize(tmp_path)
    assert opened.image(found).size == Image.open(photo).reduce(2).size
    Image.new("RGB", (99, 99)).save(empty := io.BytesIO(), "PNG")
    skips = []
    assert not opened.recognize([b"broken", empty.getvalue()], on_skip=skips.append)
    assert [skip.file_name for skip in skips] == ["photo 0", "photo 1"]


def test_forget_can_look_first_and_be_told_which_faces_are_theirs(tmp_path):
    shots = [
        *portraits(1, "Tony Blair", 5),
        *portraits(2, "Gordon Brown", 5),
        Shot("odd.jpg", [9], ["Tony Blair"]),
    ]
    opened = wdw.open(learned(tmp_path, shots).root)
    plan = opened.forget("blair", dry_run=True)
    assert plan.unsure["file_name"].to_pylist() == ["odd.jpg"] and opened.search("blair")
    with pytest.raises(wdw.WdwError, match="rows of the `unsure` table"):
        opened.forget("blair", dry_run=True, theirs=opened.search("brown"))
    assert len(opened.forget("blair", dry_run=True, theirs=[]).erased) == 5
    assert len(opened.forget("blair", theirs=plan.unsure.to_pandas(), workers=1).erased) == 6
    assert not opened.search("blair")
    assert opened.remove("odd.jpg", workers=1) == wdw.Removed(documents=1, photos=1)
    assert opened.summary().photos == 10
