"""XMP exports into folders that hold photos and other programs' sidecars."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from support.results import (
    MERKEL,
    OBAMA,
    PUTIN,
    Face,
    Page,
    box_of_person,
    photo_of,
    published,
)
from support.sidecars import change, exiftool, export, files_in, names_in, published_as, tags_of
from wdw_core.corrections.log import Action, Correction, history
from wdw_core.corrections.tombstones import Tombstone, add_tombstones
from wdw_core.keys import key_of_bytes
from wdw_core.sources.embedded import read_embedded
from wdw_core.store.exports import xmp
from wdw_core.store.exports.originals import PhotoKey
from wdw_core.store.exports.photo_header import PhotoHeader
from wdw_core.store.review.apply import correct
from wdw_core.workspace.tables import is_among

PAIR = Page("a.jpg", [Face(OBAMA, "wave", 0.99), Face(PUTIN, "listen", 0.95)])
HEAD = """<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="XMP Core 4.4.0-Exiv2">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
  xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:digiKam="http://www.digikam.org/ns/1.0/"
  xmlns:rs="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:darktable="http://darktable.sf.net/"
  xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:d="http://ns.adobe.com/xap/1.0/sType/Dimensions#">"""
TAIL = "</rdf:RDF></x:xmpmeta>"
REGIONS = """<rs:AppliedToDimensions d:w="400" d:h="300" d:unit="pixel"/>
 <rs:RegionList><rdf:Bag><rdf:li><rdf:Description rs:Name="Zoë" rs:Type="Face" rs:Rotation="0.1">
  <rs:Area a:x="0.8" a:y="0.8" a:w="0.1" a:h="0.2" a:unit="normalized"/>
 </rdf:Description></rdf:li></rdf:Bag></rs:RegionList>"""
THEIRS = {
    "attributes": f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>{HEAD}
        <rdf:Description rdf:about="" xmp:Rating="4"><!-- a comment -->
        <digiKam:TagsList><rdf:Seq><rdf:li>People/Zoë</rdf:li></rdf:Seq></digiKam:TagsList>
        <rs:Regions rdf:parseType="Resource">{REGIONS}</rs:Regions></rdf:Description>
        {TAIL}<?xpacket end="w"?>""",
    "several descriptions": f"""{HEAD}
        <rdf:Description rdf:about=""><rs:Regions><rdf:Description>{REGIONS}</rdf:Description></rs:Regions>
        </rdf:Description><rdf:Description rdf:about="">
        <ext:PersonInImage><rdf:Bag><rdf:li>Zoë</rdf:li></rdf:Bag></ext:PersonInImage></rdf:Description>
        <rdf:Description rdf:about=""><xmp:Rating>4</xmp:Rating></rdf:Description>{TAIL}""",
    "no faces": f"""<?xml version="1.0" encoding="UTF-8"?>{HEAD}<rdf:Description rdf:about="" xmp:Rating="4">
        <darktable:history><rdf:Seq><rdf:li darktable:operation="flip" darktable:params="ffff"/></rdf:Seq>
        </darktable:history></rdf:Description>{TAIL}""",
}


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.jpg").write_bytes(photo_of(PAIR))
    return tmp_path / "photos"


@pytest.fixture
def workspace(tmp_path):
    return published(tmp_path, [PAIR])


@pytest.fixture
def run(tmp_path, photos):
    """Makes a.jpg a photo with enough detail for a perceptual hash. Returns a function that publishes it."""

    def publish(name, page=PAIR):
        return published_as(tmp_path / name, page, (photos / "a.jpg").read_bytes())

    (photos / "a.jpg").write_bytes(noise(1))
    return publish


def noise(seed):
    pixels = np.random.default_rng(seed).integers(0, 256, (30, 40), np.uint8)
    Image.fromarray(pixels).resize((400, 300)).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()


def rate(photo):
    before = key_of_bytes(photo.read_bytes())
    exiftool("-overwrite_original", "-Rating=3", photo)
    assert key_of_bytes(photo.read_bytes()) != before


def test_only_sure_and_corrected_names_are_written_by_default(tmp_path):
    faces = [Face(OBAMA, confidence=0.9), Face(PUTIN, confidence=0.89), Face("Tim Cook", confidence=0.2)]
    workspace = published(tmp_path, [replace(PAIR, faces=faces), Page("b.jpg", [faces[1], Face()])])
    change(workspace, Action.VERB, 1, verb="wave")  # Nobody has checked his name.
    change(workspace, Action.NAME, 2, name=MERKEL)
    assert "(--min-confidence is 0.9): 2." in export(workspace, tmp_path / "sure")
    assert list(files_in(tmp_path / "sure")) == ["a.jpg.xmp"]
    assert names_in(tmp_path / "sure/a.jpg.xmp") == ([MERKEL, OBAMA],) * 2
    assert "held back" not in export(workspace, tmp_path / "all", "--min-confidence", 0)
    assert names_in(tmp_path / "all/a.jpg.xmp") == ([MERKEL, OBAMA, PUTIN],) * 2


@pytest.mark.parametrize(("name", "form"), [*zip(["a.jpg.xmp", "a.xmp", "a.XMP"], THEIRS, strict=True)])
def test_a_merge_keeps_everything_and_can_be_withdrawn(workspace, photos, name, form):
    (sidecar := photos / name).write_text(THEIRS[form], encoding="utf-8")
    sidecar.chmod(0o640)
    before, (regions, people) = tags_of(sidecar), names_in(sidecar)
    export(workspace, photos)
    assert names_in(sidecar) == ([OBAMA, PUTIN, *regions], [OBAMA, PUTIN, *people])
    assert (files_in(photos).keys(), sidecar.stat().st_mode & 0o777) == ({"a.jpg", name}, 0o640)

    merged = files_in(photos)
    assert "written or changed: 0" in export(workspace, photos)
    assert files_in(photos) == merged

    for person in (0, 1):
        change(workspace, Action.NOBODY, person)
    export(workspace, photos)
    assert tags_of(sidecar) == before


def test_corrections_reach_a_sidecar_that_another_program_has_rewritten(workspace, photos):
    export(workspace, photos)
    exiftool("-overwrite_original", "-Rating=5", photos / "a.jpg.xmp")
    change(workspace, Action.NAME, 1, name=MERKEL)
    change(workspace, Action.VERB, 0, verb="speak")
    export(workspace, photos)
    tags = tags_of(photos / "a.jpg.xmp")
    verbs = {region["Name"]: region.get("Description") for region in tags["RegionInfo"]["RegionList"]}
    assert (verbs, tags["PersonInImage"], tags["Rating"]) == (
        {OBAMA: "speak", MERKEL: None},
        [OBAMA, MERKEL],
        5,
    )


def test_a_name_given_in_another_program_wins_and_is_never_withdrawn(workspace, photos):
    export(workspace, photos)
    sidecar = photos / "a.jpg.xmp"
    sidecar.write_text(sidecar.read_text().replace(f"<mwg-rs:Name>{PUTIN}", "<mwg-rs:Name>Uncle"))
    assert "another name for the face: 1" in export(workspace, photos)
    assert names_in(sidecar) == ([OBAMA, "Uncle"], [OBAMA])

    sidecar.write_text(THEIRS["several descriptions"].replace("Zoë", OBAMA))
    export(workspace, photos)
    assert names_in(sidecar) == ([OBAMA, PUTIN],) * 2
    change(workspace, Action.NOBODY, 0)
    export(workspace, photos)
    assert names_in(sidecar) == ([OBAMA, PUTIN],) * 2


def test_filtered_exports_add_up_and_a_higher_limit_withdraws(workspace, photos):
    export(workspace, photos, "--name", "putin")
    export(workspace, photos, "--name", "obama", "--min-confidence", 0.98)
    assert names_in(photos / "a.jpg.xmp") == ([OBAMA, PUTIN],) * 2
    export(workspace, photos, "--min-confidence", 0.98)
    assert names_in(photos / "a.jpg.xmp") == ([OBAMA],) * 2
    export(workspace, photos, "--min-confidence", 1)
    assert list(files_in(photos)) == ["a.jpg"]


@pytest.mark.parametrize(
    "content",
    [
        THEIRS["no faces"][:-30],
        "<html/>",
        f'<!DOCTYPE x [<!ENTITY e "text">]>{HEAD}{TAIL}',
        f'{HEAD}<rdf:Description ext:PersonInImage="Zoë"/>{TAIL}',
    ],
    ids=["cut", "html", "doctype", "no list"],
)
def test_a_sidecar_that_cannot_be_read_is_left_alone_and_not_shadowed(workspace, photos, content):
    (photos / "a.xmp").write_text(content)
    before = files_in(photos)
    assert f"Left {photos / 'a.xmp'} alone" in export(workspace, photos)
    assert files_in(photos) == before


@pytest.mark.parametrize("content", ["", "\n"])
def test_an_empty_sidecar_is_filled(workspace, photos, content):
    (photos / "a.xmp").write_text(content)
    export(workspace, photos)
    assert names_in(photos / "a.xmp") == ([OBAMA, PUTIN],) * 2


def test_a_short_sidecar_may_be_a_raw_files(workspace, photos):
    (photos / "a.cr2").write_text("another picture")
    (photos / "a.xmp").write_text(THEIRS["no faces"])
    export(workspace, photos)
    assert (photos / "a.xmp").read_text() == THEIRS["no faces"]
    assert names_in(photos / "a.jpg.xmp") == ([OBAMA, PUTIN],) * 2


def test_links_lead_no_write_out_of_the_folder(tmp_path, photos):
    (outside := tmp_path / "outside").mkdir()
    (outside / "b.jpg").write_bytes(photo_of(PAIR))
    (outside / "mine.xmp").write_text(THEIRS["no faces"])
    (photos / "linked").symlink_to(outside)
    (photos / "a.jpg.xmp").symlink_to(outside / "mine.xmp")
    names = ["a.jpg", "linked/b.jpg", "../outside/b.jpg", str(outside / "b.jpg")]
    workspace = published(tmp_path, [replace(PAIR, file_name=name, photo="a.jpg") for name in names])
    before = files_in(outside)
    assert "left alone: 2" in export(workspace, photos)
    assert files_in(outside) == before
    assert (photos / "a.jpg.xmp").is_symlink()


def test_a_write_that_fails_keeps_the_sidecar(workspace, photos, monkeypatch):
    def half_written(path, data):
        path.write_text("<x:")
        raise OSError(28, "No space left on device")

    (photos / "a.xmp").write_text(THEIRS["no faces"])
    before = files_in(photos)
    monkeypatch.setattr(Path, "write_bytes", half_written)
    with pytest.raises(OSError, match="No space"):
        export(workspace, photos)
    assert files_in(photos) == before


@pytest.mark.parametrize("todays", [Face(MERKEL), Face()], ids=["named", "unnamed"])
@pytest.mark.parametrize("output", ["photos", "sidecars"])
def test_yesterdays_names_leave_the_sidecar_of_a_reused_file_name(tmp_path, photos, output, todays):
    place = {"location": str(photos / "a.jpg")}
    yesterday, today = replace(PAIR, details=place), Page("a.jpg", [todays], details=place, photo="today")
    export(published(tmp_path / "first", [yesterday]), folder := tmp_path / output)
    assert OBAMA in (folder / "a.jpg.xmp").read_text()
    (photos / "a.jpg").write_bytes(photo_of(today))
    export(published(tmp_path / "second", [yesterday, today]), folder)
    if todays.name:
        assert names_in(folder / "a.jpg.xmp") == ([MERKEL],) * 2
    else:
        assert not (folder / "a.jpg.xmp").exists()
    assert len(list(folder.glob("a.jpg.*.xmp"))) == (output == "sidecars")


def test_no_sidecar_goes_beside_another_photo_or_beside_none(tmp_path, photos):
    workspace = published(tmp_path, [replace(PAIR, photo="another"), replace(PAIR, file_name="b.jpg")])
    assert "changed since the run: 2" in export(workspace, photos)
    assert list(files_in(photos)) == ["a.jpg"]


def test_a_rated_photo_keeps_and_gets_its_names_until_it_is_another_picture(run, tmp_path, photos):
    workspace, sidecar = run("first"), photos / "a.jpg.xmp"
    export(workspace, photos, "--name", "obama")
    rate(photos / "a.jpg")
    export(workspace, photos, "--name", "putin")
    assert names_in(sidecar) == ([OBAMA, PUTIN],) * 2
    export(stranger := published(tmp_path / "stranger", []), photos)
    assert names_in(sidecar) == ([OBAMA, PUTIN],) * 2
    (photos / "a.jpg").write_bytes(noise(2))
    export(stranger, photos)
    assert not sidecar.exists()


@pytest.mark.parametrize("output", ["photos", "sidecars"])
def test_a_sidecar_follows_its_picture_into_the_next_run(run, tmp_path, photos, output):
    export(run("first"), folder := tmp_path / output)
    rate(photos / "a.jpg")
    change(workspace := run("second"), Action.NOBODY, 1)
    export(workspace, folder, "--name", "merkel")
    assert names_in(folder / "a.jpg.xmp") == ([OBAMA],) * 2
    export(workspace, folder)
    assert [path.name for path in folder.glob("*.xmp")] == ["a.jpg.xmp"]


@pytest.mark.parametrize(
    "guesses",
    [
        [Face(), Face(PUTIN)],
        [Face(MERKEL), Face()],
        [Face(), Face(MERKEL)],
        [Face(), Face(MERKEL, None, 0.5)],
    ],
    ids=["another name", "another face", "the same", "unsure"],
)
def test_a_model_never_withdraws_another_workspaces_correction(workspace, tmp_path, photos, guesses):
    change(workspace, Action.NAME, 1, name=MERKEL)
    export(workspace, photos, "--name", "merkel")
    before = files_in(photos)
    export(other := published(tmp_path / "other", [replace(PAIR, faces=guesses)]), photos)
    assert files_in(photos) == before
    change(other, Action.NAME, 1, name="Tim Cook")
    export(other, photos, "--name", "cook")
    assert names_in(photos / "a.jpg.xmp") == (["Tim Cook"],) * 2


@pytest.mark.parametrize("way", ["undo", "forget"])
def test_a_workspace_withdraws_its_own_correction(workspace, photos, way):
    change(workspace, Action.NAME, 1, name=MERKEL)
    export(workspace, photos)
    [entry] = history(workspace)
    if way == "undo":
        correct(workspace, [Correction(Action.UNDO, undoes=entry.correction_id)], "Tester")
    else:  # Forgetting also takes the correction out of the log.
        add_tombstones(workspace, [Tombstone(MERKEL, entry.photo_id, entry.box)])
        workspace.corrections.delete(is_among("correction_id", [entry.correction_id]))
        change(workspace, Action.VERB, 0, verb="wave")
    export(workspace, photos)
    assert MERKEL not in (photos / "a.jpg.xmp").read_text()


def test_a_limit_withdraws_nothing_from_another_exports_subfolder(tmp_path):
    workspace = published(tmp_path, [replace(PAIR, faces=[Face(OBAMA), Face(PUTIN, confidence=0.4)])])
    export(workspace, unsure := tmp_path / "out" / "unsure", "--min-confidence", 0.3)
    export(workspace, tmp_path / "out")
    assert names_in(unsure / "a.jpg.xmp") == ([OBAMA, PUTIN],) * 2
    change(workspace, Action.NOBODY, 1)
    export(workspace, tmp_path / "out")
    assert names_in(unsure / "a.jpg.xmp") == ([OBAMA],) * 2


@pytest.mark.parametrize("file_name", ["photos/a.jpg", "/old/crawl/photos/a.jpg", "photos\\a.jpg"])
def test_a_copy_of_the_photos_is_found_by_the_end_of_the_file_name(tmp_path, photos, file_name):
    pages = [replace(PAIR, file_name=file_name, photo="a.jpg"), Page("other/a.jpg", [Face(MERKEL)])]
    assert "not in the folder or have changed since the run: 1" in export(published(tmp_path, pages), photos)
    assert files_in(photos).keys() == {"a.jpg", "a.jpg.xmp"}
    assert names_in(photos / "a.jpg.xmp") == ([OBAMA, PUTIN],) * 2


@pytest.mark.parametrize("output", ["photos", "sidecars"])
def test_a_name_embedded_in_the_photo_wins(run, tmp_path, photos, output):
    region = "{Area={X=0.45,Y=0.2,W=0.1,H=0.2,Unit=normalized},Name=Uncle,Type=Face}"
    exiftool("-overwrite_original", f"-RegionInfo={{RegionList=[{region}]}}", photos / "a.jpg")
    assert "another name for the face: 1" in export(run("first"), tmp_path / output)
    assert names_in(tmp_path / output / "a.jpg.xmp") == ([OBAMA],) * 2


@given(
    st.sampled_from(list(THEIRS.values())),
    st.lists(st.lists(st.sampled_from([OBAMA, "Zoë", "<&>", None]), max_size=3)),
)
def test_a_packet_names_only_the_last_faces_and_its_own(theirs, exports):
    data, layout = theirs.encode(), PhotoHeader(400, 300, 1)
    for names in exports:
        boxes = [box_of_person(person) for person in range(len(names))]
        faces = [
            xmp.ExportedFace(n, None, box, layout.area_of(box))
            for n, box in zip(names, boxes, strict=True)
            if n
        ]
        written = []
        for _ in range(2):
            (packet := xmp.XmpPacket(data)).set_faces(PhotoKey("photo", None), faces, layout)
            written.append(data := bytes(packet))
        assert written[0] == written[1]
        assert [face.name for face in packet.exported_faces] == [face.name for face in faces]
        assert (OBAMA in data.decode()) == (OBAMA in names)
        assert data.decode().count("Zoë") >= theirs.count("Zoë")


@pytest.mark.parametrize("copied", ["-xmp", "-all:all"])
def test_exported_names_do_not_come_back_as_the_files_own(workspace, photos, copied):
    (photos / "a.jpg.xmp").write_text(THEIRS["several descriptions"])
    export(workspace, photos)
    exiftool("-overwrite_original", "-tagsfromfile", photos / "a.jpg.xmp", copied, photos / "a.jpg")
    assert names_in(photos / "a.jpg")[0] == sorted([OBAMA, PUTIN, "Zoë"])
    assert read_embedded((photos / "a.jpg").read_bytes()).tags == (("Zoë", (0.8, 0.8, 0.1, 0.2)),)
