import csv
import io
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.stats import binomtest

import wdw
from support.results import invoke
from support.workspaces import label, learned, portraits
from wdw_core.errors import WdwError
from wdw_core.store.review.forget import find_to_forget, publish_without

BLAIR, MERKEL = "Tony Blair", "Angela Merkel"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return learned(tmp_path_factory.mktemp("first"), [*portraits(1, BLAIR, 15), *portraits(2, MERKEL, 15)])


@pytest.fixture
def opened(first, tmp_path):
    return wdw.open(shutil.copytree(first.root, tmp_path / "workspace", symlinks=True))


def files(audit):
    return audit.faces()["file_name"].to_pylist()


def test_a_seed_gives_one_sample_which_a_larger_size_extends(opened):
    (audit := opened.audit(5, seed=1)).answer({1: "right"})
    five, larger = files(audit), opened.audit(50, seed=1)
    assert (larger.id, files(larger)[:5], len(set(files(larger)))) == (audit.id, five, 30)
    assert larger.faces()["answer"].to_pylist()[:2] == ["right", None]
    assert files(opened.audit(5, seed=2)) != five
    assert set(opened.audit(5, name="merkel").faces()["name"].to_pylist()) == {MERKEL}


def test_only_answers_count_and_they_change_no_name(opened, tmp_path):
    audit, names = opened.audit(30), opened.search()["name"]
    rows = audit.faces().to_pylist()
    audit.answer({row["item"]: row["name"] == MERKEL for row in rows[:20]} | {21: "?"})
    assert opened.search()["name"] == names
    opened.correct(rows[25], nobody=True)
    opened.correct(rows[0], name="Somebody Else")

    wrong = sum(row["name"] == BLAIR for row in rows[:20])
    [rate] = audit.error_rate().to_pylist()
    low, high = binomtest(wrong, 20).proportion_ci()
    figures = {"drawn": 30, "checked": 20, "wrong": wrong, "unsure": 1, "error_rate": wrong / 20}
    assert rate == pytest.approx(figures | {"low": low, "high": high})

    (roster := tmp_path / "roster.csv").write_text(f"name,party\n{BLAIR},Labour\n")
    opened.roster(roster)
    assert {row["party"]: row["error_rate"] for row in audit.error_rate("party").to_pylist()} == {
        "Labour": 1,
        None: 0,
    }
    assert "no longer the current one" in invoke(opened.storage, "audit", "--by", "party").stdout
    # The faces that this audit got corrected must not be the next one's.
    assert files(opened.audit(10)) != files(audit)[:10]


@pytest.mark.parametrize("separator", [",", ";"])
def test_the_sample_goes_out_and_comes_back_as_a_spreadsheet(opened, tmp_path, separator):
    rows = list(csv.reader(io.StringIO(invoke(opened.storage, "audit", "--size", 4, "--csv").stdout)))
    invoke(opened.storage, "audit", "--seed", 7)
    for row, answer in zip(rows[1:], ["Yes", "WRONG ", "", "unsure"], strict=True):
        row[rows[0].index("answer")] = answer
    with (path := tmp_path / "answers.csv").open("w", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=separator).writerows([[title.title() for title in rows[0]], *rows[1:], []])
    done = invoke(opened.storage, "audit", "--answers", path)
    assert "50.0% (95% interval 1.3% to 98.7%): 1 wrong of 2 checked; 1 unsure" in done.stdout
    assert "Left to check: 1" in done.stderr


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,maybe so,", "not 'maybe so'"),
        ("2,-1,", "not '-1'"),
        ("2,✓,", "not '✓'"),
        ("9,right,", "from 1 to 3"),
        ("1,wrong,", "two different"),
        ("2,wrong,a123", "of audit 'a123'"),
    ],
)
def test_one_bad_answer_stores_none(opened, tmp_path, row, cause):
    audit = opened.audit(3)
    (path := tmp_path / "answers.csv").write_text(f"item,answer,audit\n1,right,\n{row}\n")
    with pytest.raises(WdwError, match=f"answers.csv.*3.*{cause}"):
        audit.answer(path)
    assert audit.error_rate()["checked"].to_pylist() == [0]


def test_a_forgotten_person_leaves_the_samples(opened):
    audit, beside = opened.audit(30), opened.audit(30, name=["blair", MERKEL])
    publish_without(opened.storage, find_to_forget(opened.storage, BLAIR))
    label(opened.storage)
    assert audit.faces()["name"].to_pylist() == [MERKEL] * 15
    assert beside.sample.filter == {"name": ["(forgotten)", MERKEL]}


def test_answers_do_not_pass_to_other_faces_when_the_topics_change(opened):
    def audit_of_topic(name):
        photos = opened.search(name=name)["photo_id"]
        pq.write_table(pa.table({"photo_id": photos, "topic": [0] * len(photos)}), opened.storage.topics)
        return wdw.open(opened).audit(3, topic=0)

    audit_of_topic(BLAIR).answer({1: "wrong"})
    assert audit_of_topic(MERKEL).faces()["answer"].null_count == 3
