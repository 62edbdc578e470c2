import pytest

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


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("Joe Biden", "Joseph Biden"),
        ("William Ford", "Bill Ford"),
        ("Xi Jinping", "Xi"),
        ("Xi Jinping", "Jinping Xi"),
        ("Donald Rumsfeld", "Donald H."),
        ("Enrique Peña Nieto", "Peña"),
        ("Mohammed bin Zayed", "Mohammed bin Zayed Al Nahyan"),
        ("Mohammed bin Zayed Al Nahyan", "Mohammed bin Zayed"),
    ],
)
def test_forms_of_a_name_join_on_one_face_and_not_on_another(tmp_path, usual, other):
    for face, names in ((1, {usual}), (2, {usual, other})):
        rows = table(learned(tmp_path / str(face), portraits(1, usual, 4) + portraits(face, other, 1)).root)
        assert {row["name"] for row in rows} == names
        assert len({row["name_id"] for row in rows}) == len(names)
        assert all(row["mention"] for row in rows)


def test_a_first_name_goes_face_by_face(tmp_path):
    shots = portraits(1, "Tony Blair", 3) + portraits(2, "Tony Curtis", 3)
    bare = [portraits(face, "Tony", 2) for face in (1, 2, 3)]
    workspace = learned(tmp_path, [*shots, *(shot for some in bare for shot in some)])
    assert [column(workspace, some[0].file_name) for some in bare] == [
        ["Tony Blair"],
        ["Tony Curtis"],
        ["Tony"],
    ]


def test_a_short_name_keeps_its_id_when_the_long_one_comes(tmp_path):
    first, stranger = portraits(1, "Xi", 9), portraits(2, "Xi", 1)
    [before] = column(learned(tmp_path, first), first[0].file_name, "name_id")
    workspace = add(tmp_path, portraits(1, "Xi Jinping", 2) + stranger)
    for _ in range(2):
        rows = [row for row in table(label(workspace).root) if row["name_id"] == before]
        assert [row["name"] for row in rows] == ["Xi Jinping"] * 11


def test_names_of_one_caption_stay_apart_across_surnames(tmp_path):
    short, long = "Ana Costa", "Ana Costa Lima"
    shots = [*portraits(1, short, 3), *portraits(1, long, 2), Shot("both.jpg", [1, 1], [short, long])]
    assert set(column(learned(tmp_path, shots), "both.jpg")) == {short, long}
