import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.commands import table
from support.workspaces import DEFAULT, Shot, add, label, portraits
from wdw_core.learning import shards
from wdw_core.learning.loop import learn
from wdw_core.model.options import LearningOptions
from wdw_core.pool import ThisProcess, shuffle
from wdw_core.store.review.apply import correct
from wdw_core.store.review.requests import Request, changes_for
from wdw_core.workspace.opening import open_workspace, writing
from wdw_flows.cluster import dask_cluster
from wdw_tasks.cluster import Cluster

NAMES = ["Ada King", "Ben Stone", "Cleo Marsh", "Dov Levin", "Eva Novak", "Finn Doyle"]
SHOTS = [
    *(shot for face, name in enumerate(NAMES) for shot in portraits(face, name, 5 if face else 8)),
    *(Shot(f"pair-{n}.jpg", [n, n + 1], [NAMES[n + 1], NAMES[n]]) for n in range(5)),
    *portraits(10, "Xi Jinping", 4),
    *portraits(10, "Xi", 2),
    *portraits(11, "Ada King", 8),
    Shot("mistaken.jpg", [1], ["Cleo Marsh"]),
    Shot("uncaptioned.jpg", [2], []),
    Shot("empty.jpg", [], ["Dov Levin"]),
    *(Shot(f"stranger-{n}.jpg", [20], []) for n in range(3)),
    *(Shot(f"stock-{n}.jpg", [30], [name], picture="stock") for n, name in enumerate(NAMES)),
]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    workspace = label(add(tmp_path_factory.mktemp("whole"), SHOTS))
    correct(workspace, changes_for(workspace, [Request("pair-3.jpg", 0, "Dov Levin")]), "editor")
    return label(workspace)


@pytest.fixture
def workspace(whole, tmp_path):
    return open_workspace(shutil.copytree(whole.root, tmp_path / "workspace", symlinks=True))


def outcome(workspace):
    def rounded(row):
        return row | {"confidence": pytest.approx(row["confidence"], abs=2e-3)}

    pairs = [row | {"runners_up": None} for row in table(workspace.root, "pairs")]
    skipped = sorted(map(str, table(workspace.root, "skipped")))
    return [*map(rounded, table(workspace.root))], pairs, skipped


def test_the_crawl_has_all_that_spans_shards(whole):
    rows = {row["file_name"]: row for row in table(whole.root)}
    assert rows["Xi-10-0.jpg"]["name"] == "Xi Jinping"
    assert rows["Ada King-0-0.jpg"]["name_id"] != rows["Ada King-11-0.jpg"]["name_id"]
    assert rows["mistaken.jpg"]["doubt"] and rows["uncaptioned.jpg"]["name"] == "Cleo Marsh"
    assert rows["stranger-0.jpg"]["face_group"] and not rows["stock-0.jpg"]["name"]
    assert rows["stock-0.jpg"]["copy_group"] == rows["stock-5.jpg"]["copy_group"]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_many_shards_give_the_answer_of_one(workspace, monkeypatch, method):
    options = LearningOptions(method, min_name_count=1 + (method == "paper"))
    expected = outcome(label(workspace, options))
    monkeypatch.setattr(shards, "_MOST_DOCUMENTS", 5)
    monkeypatch.setattr(shuffle, "_MOST_DIRECT", 12 if method == "default" else 13)
    assert outcome(label(workspace, options)) == expected
    assert len(workspace.result.annotations.files()) == 13


class Counting(ThisProcess):
    tasks = 0

    def submit(self, function, *arguments):
        self.tasks += 1
        return function(*arguments)


def test_tasks_grow_in_step_with_the_shards(workspace, monkeypatch):
    counts = []
    for documents in (32, 16, 11):  # 2, 4 and 6 shards
        monkeypatch.setattr(shards, "_MOST_DOCUMENTS", documents)
        with writing(workspace.root) as held:
            learn(held, DEFAULT, pool := Counting())
        counts.append(pool.tasks)
    assert counts[2] - counts[1] == counts[1] - counts[0] > 0


@dataclass
class Deadly:
    """A cluster whose 60th task kills its worker once, after it has written its files."""

    cluster: Cluster
    marks: Path
    tasks: int = 0

    def submit(self, function, *arguments):
        def then_die(mark):
            done = function(*arguments)
            if mark and not mark.exists():
                mark.touch()
                os._exit(1)
            return done

        self.tasks += 1
        return self.cluster.submit(then_die, self.marks / str(self.tasks) if self.tasks == 60 else None)

    def gather(self, handles):
        return self.cluster.gather(handles)


def test_four_workers_give_that_answer_though_one_is_killed(whole, workspace, monkeypatch, tmp_path):
    monkeypatch.setattr(shards, "_MOST_DOCUMENTS", 10)
    with dask_cluster(4) as cluster, writing(workspace.root) as held:
        learn(held, DEFAULT, Deadly(cluster, tmp_path))
    assert (tmp_path / "60").exists()
    assert outcome(workspace) == outcome(whole)
