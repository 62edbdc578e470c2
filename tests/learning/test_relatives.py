from support.workspaces import Shot, column, learned, portraits
from wdw_core.captions.parse import parse_captions

FATHER, SON = "Alan Reed", "Alan Reed Jr."
ALIKE = [*portraits(1, FATHER, 4), *portraits(1, SON, 3)]


def test_two_names_in_one_caption_are_two_people_however_alike(tmp_path):
    workspace = learned(tmp_path / "apart", ALIKE)
    assert column(workspace, ALIKE[-1].file_name) == [FATHER]
    workspace = learned(tmp_path / "together", [*ALIKE, Shot("both.jpg", [1, 1], [SON, FATHER])])
    assert column(workspace, ALIKE[-1].file_name) == [SON]
    assert len(set(column(workspace, "both.jpg", "name_id"))) == 2


def test_the_parser_keeps_a_father_apart_from_his_son():
    captions = [
        f"{SON} stands beside {FATHER}.",
        f"{FATHER} greets {SON}",
        f"{SON} waves. Reed won the race.",
    ]
    names = [[pair.name for pair in reading.pairs] for reading in parse_captions(captions)]
    assert names == [[SON, FATHER], [FATHER, SON], [SON]]
