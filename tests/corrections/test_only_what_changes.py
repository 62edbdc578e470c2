"""Publishing reuses what it can, and gives what publishing from nothing would."""

import shutil
from dataclasses import replace
from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.results import invoke
from support.workspaces import Shot, add, prepared
from wdw_core.corrections.log import Action, Correction, history, record
from wdw_core.corrections.sound_filter import with_a_sound
from wdw_core.corrections.tombstones import Tombstone, add_tombstones
from wdw_core.learning.changes import changes_between
from wdw_core.learning.overlay import Overlay
from wdw_core.learning.publishing import publish, republish
from wdw_core.text.spellings import full_words, sound
from wdw_core.workspace.links import link_tree
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.switch import copy_of_current, new_draft
from wdw_core.workspace.tables import write_table

NAMES = ["Ann Archer", "Bob Baker", "Cleo Carter", "Dan Draper", "Eve Ellis"]
SHOTS = [Shot(f"{face}-{n}.jpg", [face], [name]) for face, name in enumerate(NAMES, 1) for n in range(3)]


def publish_in_parts(workspace, source, groups):
    """Publishes the source's rows with a part for each group of shots. Each part spans all keys."""
    draft = new_draft(workspace)
    link_tree(source.model_folder, draft.model_folder)
    for table, target in zip(source.model_rows, draft.model_rows, strict=True):
        for number, shots in enumerate(groups):
            if (kept := workspace.result.uncorrected.folder / table.path.name / f"{number}.parquet").exists():
                link_tree(kept, target.path / kept.name)
            else:
                rows = table.read(pa.array([shot.photo_id for shot in shots]))
                write_table(rows, target.path / kept.name)
    return publish(workspace, draft, source.summary.learning)


@pytest.fixture
def workspace(tmp_path):
    """Three shots of one person are in each part."""
    workspace = prepared(tmp_path / "workspace", SHOTS)
    publish_in_parts(workspace, workspace.result, [SHOTS[start : start + 3] for start in range(0, 15, 3)])
    return workspace


def from_nothing(workspace, folder):
    copy = open_workspace(shutil.copytree(workspace.root, folder, symlinks=True))
    copy.result.write_summary(replace(copy.result.summary, documents_digest=""))
    shutil.rmtree(copy.progress, ignore_errors=True)
    with patch.object(Overlay, "may_change", return_value=True):
        republish(copy)
    return copy.result


def contents(result):
    tables = (result.annotations, result.pairs, result.namesakes)
    return [table.read().to_pylist() for table in tables], replace(result.summary, documents_digest="")


def test_each_change_rewrites_only_its_parts(workspace, tmp_path):
    (roster := tmp_path / "roster.csv").write_text("name,id\nEve Ellis,Q5\n")
    steps = [
        (["correct", "1-0.jpg", "--person", 0, "--name", "Bob Baker"], "0"),
        (["correct", "3-0.jpg", "--person", 0, "--name", "Fay Fisher", "--verb", "wave"], "2"),
        (["merge", "Bob Baker", "Dan Draper"], "01"),
        (["roster", roster], "4"),
        (["split", "Bob Baker"], "01"),
        (["correct", "--undo", "last"], "01"),
    ]
    for number, (command, expected) in enumerate(steps):
        before = workspace.result.annotations.read()
        names = {part.name for part in workspace.result.annotations.files()}
        invoke(workspace, *command)
        written = {part.name[0] for part in workspace.result.annotations.files() if part.name not in names}
        assert written == set(expected), command
        assert workspace.result.annotations.read() != before
        assert contents(workspace.result) == contents(from_nothing(workspace, tmp_path / str(number)))


def test_a_tombstone_leaves_the_parts_of_others_alone(workspace):
    add_tombstones(workspace, [Tombstone("Eve Ellis"), Tombstone("Eve Ellis", SHOTS[-1].photo_id)])
    assert republish(workspace).named == 14
    assert [part.name for part in workspace.result.annotations.files()][:4] == [
        f"{n}.parquet" for n in range(4)
    ]


def test_a_night_is_counted_and_compared_by_its_own_parts(tmp_path):
    workspace = prepared(tmp_path / "workspace", SHOTS)
    source, whole = copy_of_current(workspace), workspace.result.summary
    found = invoke(workspace, "search", "--json").stdout
    night, groups = [SHOTS[0], *SHOTS[-3:]], [SHOTS[1:4], SHOTS[4:8], SHOTS[8:12]]
    rows = workspace.documents.read()
    late = workspace.documents.read(pa.array([shot.photo_id for shot in night]))
    workspace.documents.change([], late)
    publish_in_parts(workspace, source, groups)
    earlier = copy_of_current(workspace)

    workspace.documents.change(late.to_batches(), rows[:0])
    summary = publish_in_parts(workspace, source, [*groups, night])
    assert summary.changes == {"new_photo": 4, "new_person": 1}
    assert replace(summary, changes={}, skipped={}) == replace(whole, changes={}, skipped={})
    unlinked = Result(shutil.copytree(earlier.folder, tmp_path / "earlier"))
    assert workspace.result.changes.read() == changes_between(unlinked, workspace.result)
    assert changes_between(workspace.result, earlier) == changes_between(workspace.result, unlinked)
    assert invoke(workspace, "search", "--json").stdout == found


@pytest.mark.parametrize("kind", ["csv", "jsonl", "coco"])
def test_an_export_does_not_depend_on_the_parts(workspace, tmp_path, kind):
    outputs = []
    for number, each in enumerate([workspace, prepared(tmp_path / "whole", SHOTS)]):
        (folder := tmp_path / str(number)).mkdir()
        output = folder / ("out.json" if kind == "coco" else f"out.{kind}")
        invoke(each, "export", "--format", kind, "--output", output)
        outputs.append(output.read_text())
    assert outputs[0] == outputs[1]


def test_a_long_log_stays_in_few_files(tmp_path):
    workspace = add(tmp_path / "workspace", [])
    for number in range(20):
        record(workspace, [Correction(Action.MERGE, name=f"Name {number}", into="Other")], "me")
    assert len(workspace.corrections.files()) <= 8
    assert [entry.name for entry in history(workspace)] == [f"Name {number}" for number in range(20)]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.text("aeyhjpfckqzsl1 -'’.PHÉéßøİЖ", min_size=1, max_size=12).filter(lambda t: t.strip(" -'’.")),
        min_size=1,
    )
)
@example(["Moammar Qadhafi", "Philippe Poutou", "Ye"])
def test_the_sound_filter_loses_no_name(names):
    for word in full_words(names[-1]):
        wanted = {name for name in names if sound(word) in map(sound, full_words(name))}
        kept = with_a_sound(pa.array([*names, "Tom Brown"]), [sound(word)]).to_pylist()
        assert wanted <= set(kept) and "Tom Brown" not in kept
