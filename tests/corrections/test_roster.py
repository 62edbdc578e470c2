import json

import pytest

import wdw
from support.commands import table
from support.results import invoke
from support.workspaces import Shot, add, column, label, learned, portraits, prepared
from wdw_core.errors import WdwError
from wdw_core.store.review.forget import find_to_forget
from wdw_core.store.review.roster import read_roster

SCHROEDER, CHARLES, SMITH = "Gerhard Schröder", "Charles Windsor", "Michael Smith"
PRINCE, KING = portraits(2, "Prince of Wales", 3), portraits(2, "King Charles", 2)
SHOTS = portraits(1, "Gerhard Schroeder", 4) + PRINCE + KING + portraits(3, "Nina Novak", 1)
ROSTER = f"""name,aliases,id,Party,home town
{SCHROEDER},Gerhard Schroeder,Q2530,SPD,Mossenberg
{CHARLES},Prince of Wales | King Charles,Q43274,,London
Olaf Scholz,,Q61053,SPD,
"""


def written(folder, text, name="roster.csv"):
    (path := folder / name).write_text(text)
    return path


def people(workspace):
    return {(row["name"], row["outside_id"]) for row in table(workspace.root)}


@pytest.fixture
def workspace(tmp_path):
    return prepared(tmp_path / "workspace", SHOTS)


def test_a_roster_respells_joins_and_gives_ids_at_once_and_can_be_taken_away(workspace, tmp_path):
    before = table(workspace.root)
    said = invoke(workspace, "roster", written(tmp_path, ROSTER)).stdout
    assert "3 people; 2 of them pictured" in said
    assert people(workspace) == {(SCHROEDER, "Q2530"), (CHARLES, "Q43274"), ("Nina Novak", None)}
    assert len(ids := {row["name_id"] for row in table(workspace.root)}) == 3
    assert ids < {row["name_id"] for row in before}
    invoke(workspace, "roster", "--clear")
    assert table(workspace.root) == before


@pytest.mark.parametrize("options", [{}, {"options": None}], ids=["learning", "no-learn"])
def test_it_holds_for_later_photos_and_for_corrected_names(workspace, tmp_path, options):
    opened = wdw.open(workspace.root)
    opened.roster(written(tmp_path, ROSTER))
    opened.correct(SHOTS[-1].file_name, 0, name="olaf scholz")
    label(add(workspace.root, [Shot("new.jpg", [9, 2], ["King Charles"])]), **options)
    assert people(workspace) == {
        (SCHROEDER, "Q2530"),
        (CHARLES, "Q43274"),
        ("Olaf Scholz", "Q61053"),
        (None, None),
    }
    assert column(workspace, "new.jpg") == [None, CHARLES]


def test_a_coco_export_has_its_ids(workspace, tmp_path):
    opened = wdw.open(workspace.root)
    opened.roster(written(tmp_path, ROSTER))
    persons = json.loads(opened.export(tmp_path / "a.json", "coco").path.read_text())["annotations"]
    assert {(person["name"], person["outside_id"]) for person in persons} == people(workspace)


def test_a_roster_may_come_before_the_first_run(tmp_path):
    assert wdw.roster(written(tmp_path, ROSTER), tmp_path / "new").people == 3
    assert (CHARLES, "Q43274") in people(learned(tmp_path / "new", SHOTS))


def test_its_columns_filter_and_count(workspace, tmp_path):
    opened = wdw.open(workspace.root)
    with pytest.raises(WdwError, match="`wdw roster` adds"):
        opened.count("party")
    opened.roster(written(tmp_path, ROSTER.replace("home town", '"x""); DROP VIEW pairs;--"')))
    assert opened.count("x_drop_view_pairs").num_rows == 3
    opened.roster(written(tmp_path, ROSTER))

    assert opened.count("party").select([0, 1]).to_pydict() == {
        "party": [None, "SPD"],
        "publications": [6, 4],
    }
    counted = invoke(workspace, "count", "--by", "home-town,id", "--where", "party=spd", "--csv").stdout
    assert [line.split(",")[:3] for line in counted.replace('"', "").split()] == [
        ["home_town", "id", "publications"],
        ["Mossenberg", "Q2530", "4"],
    ]
    assert len(opened.search(where={"home town": ["London", "Mossenberg"]})) == 9
    assert len(opened.search(where=["party=SPD", "home town=London"])) == 0
    assert len(opened.search(where="id=Q43274")) == 5
    with pytest.raises(WdwError, match=r"no column 'club'\. The roster has id, Party, home town"):
        opened.search(where="club=X")


def test_a_row_goes_to_neither_namesake_until_it_says_which(tmp_path):
    singer = portraits(2, SMITH, 4)
    workspace = learned(tmp_path / "workspace", portraits(1, SMITH, 5) + singer)
    report = wdw.roster(written(tmp_path, f"name,id\n{SMITH},Q1\n"), workspace.root)
    assert (report.unsure, people(workspace)) == ([SMITH], {(SMITH, None)})

    [name_id] = column(workspace, singer[0].file_name, "name_id")
    for line in (f"{SMITH},Q1,{name_id}", f"{SMITH},Q1,#{name_id[:8]}", f"{SMITH} #{name_id[:8]},Q1,"):
        assert not wdw.roster(written(tmp_path, f"name,id,name_id\n{line}\n"), workspace.root).unsure
        listed = {(row["name"], row["name_id"]) for row in table(workspace.root) if row["outside_id"]}
        assert listed == {(SMITH, name_id)}


def test_a_person_keeps_their_row_when_a_namesake_turns_up(tmp_path):
    singer = portraits(2, SMITH, 4)
    wdw.roster(written(tmp_path, f"name,id\n{SMITH},Q1\n"), learned(tmp_path / "w", singer).root)
    for _ in range(2):
        rows = table(learned(tmp_path / "w", portraits(1, SMITH, 6)).root)
        assert {row["file_name"] for row in rows if row["outside_id"]} == {shot.file_name for shot in singer}


def test_two_rows_are_two_people_and_a_bare_surname_is_left_to_the_faces(tmp_path):
    shots = portraits(1, "Joe Reed", 4) + portraits(1, "Joseph Reed", 2) + portraits(2, "Reed", 1)
    wdw.roster(written(tmp_path, "name,aliases,id\nJoe Reed,Reed,1\nJoseph Reed,,2\n"), tmp_path / "w")
    assert people(learned(tmp_path / "w", shots)) == {("Joe Reed", "1"), ("Joseph Reed", "2"), ("Reed", None)}


def test_a_merge_outranks_it_a_split_points_to_it_and_forgetting_knows_its_aliases(workspace, tmp_path):
    opened = wdw.open(workspace.root)
    opened.roster(written(tmp_path, ROSTER.replace("King Charles", "King Charles|Charles III")))
    opened.merge(SCHROEDER, "Gerd Schröder")
    assert ("Gerd Schröder", "Q2530") in people(workspace)
    with pytest.raises(WdwError, match="The roster has this spelling"):
        opened.split(CHARLES, "King Charles")
    assert "Charles III" in find_to_forget(workspace, CHARLES).spellings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Our people\n\nName;Alias;ID;party\nAnn Lee;A. Lee|Annie;7;Green\n;;;\n"),
        ("a.tsv", "party\tid\tname\taliases\nGreen\t7\tAnn Lee\tA. Lee\n\t7\tAnnie\tN/A\n"),
        (
            "a.jsonl",
            json.dumps({"name": "Ann Lee", "aliases": ["A. Lee", "Annie"], "id": 7.0, "party": "Green"}),
        ),
    ],
)
def test_a_roster_as_people_save_it(tmp_path, name, text):
    clean = read_roster(written(tmp_path, "name,aliases,id,party\nAnn Lee,A. Lee|Annie,7,Green\n"))
    assert read_roster(written(tmp_path, text, name)) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,id\nAnn Lee,1\n,2\n", "line 3: the name is missing"),
        (
            "name,party\nAnn Lee,Green\nAnn Lee,Red\n",
            "line 3: Ann Lee is listed before with 'Green' as party",
        ),
        ("name,name_id\nAnn Lee,Q5\n", "line 2: the name_id 'Q5'"),
        ("person,party\nAnn Lee,Green\n", "no header row with a 'name' column"),
        ("name,party\n", "lists nobody"),
    ],
)
def test_a_wrong_roster_is_refused_and_the_old_one_stays(workspace, tmp_path, text, cause):
    opened = wdw.open(workspace.root)
    opened.roster(written(tmp_path, ROSTER))
    with pytest.raises(WdwError, match=f"bad.csv.*{cause}"):
        opened.roster(written(tmp_path, text, "bad.csv"))
    assert opened.roster().people == 3
