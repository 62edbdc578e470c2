from support.commands import table
from support.workspaces import Shot, add, column, label, learned, portraits

GEORGE, LAURA, JEB, ELDER = 1, 2, 3, 4


def test_a_surname_becomes_whoever_its_face_is(tmp_path):
    family = (
        portraits(GEORGE, "George W. Bush", 4)
        + portraits(LAURA, "Laura Bush", 3)
        + portraits(JEB, "Jeb Bush", 3)
    )
    bare = portraits(GEORGE, "Bush", 3) + portraits(JEB, "Bush", 2) + portraits(ELDER, "Bush", 2)
    workspace = learned(tmp_path, family + bare)

    names = {(row["file_name"].split("-")[1], row["mention"], row["name"]) for row in table(workspace.root)}
    assert names == {
        ("1", "George W. Bush", "George W. Bush"),
        ("1", "Bush", "George W. Bush"),
        ("2", "Laura Bush", "Laura Bush"),
        ("3", "Jeb Bush", "Jeb Bush"),
        ("3", "Bush", "Jeb Bush"),
        ("4", "Bush", "Bush"),
    }
    assert len({row["name_id"] for row in table(workspace.root)}) == 4


def test_spellings_join_only_where_the_faces_agree(tmp_path):
    shots = portraits(1, "Zelensky", 3) + portraits(1, "Zelenskiy", 2)
    shots += portraits(2, "Michael Jordan", 3) + portraits(3, "Michael B. Jordan", 3)
    names = {row["name"] for row in table(learned(tmp_path, shots).root)}
    assert names == {"Zelensky", "Michael Jordan", "Michael B. Jordan"}


def test_an_id_outlives_a_change_of_spelling(tmp_path):
    first = portraits(1, "Volodymyr Zelenskiy", 2)
    [before] = column(learned(tmp_path, first), first[0].file_name, "name_id")
    workspace = learned(tmp_path, portraits(1, "Volodymyr Zelensky", 5))

    assert {(row["name"], row["name_id"]) for row in table(workspace.root)} == {
        ("Volodymyr Zelensky", before)
    }


def test_without_learning_old_rows_stay_and_new_photos_are_judged_by_the_model(tmp_path):
    workspace = learned(tmp_path, portraits(GEORGE, "George W. Bush", 4) + portraits(GEORGE, "Bush", 2))
    before = table(workspace.root)
    new = [
        Shot(f"{n}.jpg", faces, ["Tony Blair", "Bush"]) for n, faces in enumerate([[GEORGE, 9], [9, GEORGE]])
    ]
    label(add(tmp_path, new), options=None)

    assert [row for row in table(workspace.root) if row["file_name"] not in ("0.jpg", "1.jpg")] == before
    assert column(workspace, "0.jpg") == column(workspace, "1.jpg")[::-1] == ["George W. Bush", "Tony Blair"]
