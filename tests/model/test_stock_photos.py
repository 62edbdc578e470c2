from support.commands import table
from support.workspaces import Shot, column, learned, portraits

NAMES = ["Tony Blair", "Jacques Chirac", "Colin Powell", "Kofi Annan", "Hu Jintao", "Ariel Sharon"]


def test_one_face_under_many_names_gets_none_of_them(tmp_path):
    stock = [Shot(f"stock-{name}.jpg", [7], [name], picture="stock") for name in NAMES]
    learned(tmp_path, stock + portraits(2, "Angela Merkel", 3))
    assert {row["name"] for row in table(tmp_path)} == {None, "Angela Merkel"}


def test_captions_that_name_different_people_of_one_photo_all_count(tmp_path):
    captions = [NAMES[:1]] * 8 + [NAMES[:2]]
    shots = [Shot(f"{n}.jpg", [1, 2], names, photo="both") for n, names in enumerate(captions)]
    shots += [Shot(f"{name}.jpg", [3, 4, 5], [name], photo="three") for name in NAMES[2:5]]
    workspace = learned(tmp_path, shots)
    assert set(column(workspace, "8.jpg")) == set(NAMES[:2])
    assert all(name in column(workspace, f"{name}.jpg") for name in NAMES[2:5])


def test_transliterations_of_one_name_are_not_many_people(tmp_path):
    spellings = ["Muammar Gaddafi", "Moamer Kadhafi", "Mouammar Qaddafi"]
    learned(tmp_path, [Shot(f"{name}.jpg", [1], [name], photo="one") for name in spellings])
    assert [row["mention"] is not None for row in table(tmp_path)] == [True] * 3


def test_a_rarely_captioned_person_counts_if_the_photo_has_a_face_for_everyone(tmp_path):
    captions = [NAMES[:1]] * 8 + [NAMES[1:2]]
    shots = [Shot(f"{n}.jpg", [1, 2], names, photo="both") for n, names in enumerate(captions)]
    assert NAMES[1] in column(learned(tmp_path, shots), "8.jpg")
