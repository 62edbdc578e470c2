"""XMP's keywords, the names of sidecars, the list of changed ones, and embedding them with ExifTool."""

import io
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.results import MERKEL, OBAMA, PUTIN, Face, Page, photo_of, published
from support.sidecars import change, exiftool, export, files_in, names_in, published_as, tags_of
from wdw_core.corrections.log import Action
from wdw_core.errors import WdwError
from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.embedded import read_embedded
from wdw_core.store.exports.sidecar_folder import SidecarFolder

PAIR = Page("a.jpg", [Face(OBAMA, "address", 0.99, action="wave"), Face(PUTIN, "listen", 0.95)])
MANUAL = Path(__file__).parents[2] / "docs" / "export.md"
UNCLE = "{Area={X=0.9,Y=0.9,W=0.1,H=0.1,Unit=normalized},Name=Uncle,Type=Face,SeeAlso=plus:Licensee}"


def keywords_in(file):
    tags = tags_of(file)
    return sorted(tags.get("Subject", [])), sorted(tags.get("HierarchicalSubject", []))


def embed(folder, target="PHOTOS/"):
    """Runs the manual's command, as it stands there."""
    exiftool("-ver")
    [command] = re.findall(r"```sh\n(exiftool .*?)```", MANUAL.read_text(encoding="utf-8"), re.S)
    done = subprocess.run(command.replace("PHOTOS/", target), shell=True, cwd=folder, capture_output=True)
    problems = [line for line in done.stderr.splitlines() if b"'RegionInfo' not defined" not in line]
    assert (done.returncode, problems) == (0, [])


def as_read(photos):
    """What a run would take from the one photo and its sidecars."""
    [entry] = [entry for entry in read_crawl(str(photos)) if entry.file_name == "a.jpg"]
    return read_embedded((photos / "a.jpg").read_bytes(), entry.sidecars)


@pytest.fixture
def photos(tmp_path):
    (tmp_path / "PHOTOS").mkdir()
    pixels = np.random.default_rng(1).integers(0, 256, (30, 40), np.uint8)
    Image.fromarray(pixels).resize((400, 300)).save(tmp_path / "PHOTOS" / "a.jpg")
    return tmp_path / "PHOTOS"


@pytest.fixture
def run(tmp_path, photos):
    """Gives the photo these tags, and publishes it."""

    def publish(*tags):
        if tags:
            exiftool("-overwrite_original", *tags, photos / "a.jpg")
        return published_as(tmp_path, PAIR, (photos / "a.jpg").read_bytes())

    return publish


def test_keywords_follow_corrections_and_the_users_own_stay(run, photos):
    sidecar = photos / "a.xmp"
    exiftool("-Subject=Summit", f"-Subject={PUTIN.lower()}", "-HierarchicalSubject=Places|Rome", sidecar)
    before, workspace = keywords_in(sidecar), run()
    export(workspace, photos)
    assert keywords_in(sidecar) == (
        [OBAMA, "Summit", "listen", "speak", PUTIN.lower(), "wave"],
        [
            *(f"Actions|{verb}" for verb in ("listen", "speak", "wave")),
            f"People|{OBAMA}",
            f"People|{PUTIN}",
            "Places|Rome",
        ],
    )
    change(workspace, Action.NAME, 1, name="A|B")
    change(workspace, Action.VERB, 0, verb="smile")
    export(workspace, photos, "--name=nobody")  # It withdraws, and adds nothing.
    assert keywords_in(sidecar)[0] == [OBAMA, "Summit", PUTIN.lower(), "wave"]
    export(workspace, photos)
    assert keywords_in(sidecar)[1] == [
        "Actions|smile",
        "Actions|wave",
        "People|A B",
        f"People|{OBAMA}",
        "Places|Rome",
    ]
    for person in (0, 1):
        change(workspace, Action.NOBODY, person)
    export(workspace, photos)
    assert keywords_in(sidecar) == before


@pytest.mark.parametrize("tag", ["XMP-dc:Subject", "IPTC:Keywords"])
def test_a_new_sidecar_does_not_hide_the_photos_keywords(run, photos, tag):
    workspace, sidecar = run(f"-{tag}=Zürich", f"-{tag}=Old", f"-{tag}=Dull"), photos / "a.jpg.xmp"
    export(workspace, photos, "--name=putin")
    assert keywords_in(sidecar)[0] == ["Dull", "Old", PUTIN, "Zürich", "listen"]
    exiftool("-overwrite_original", f"-{tag}-=Old", f"-{tag}+=New", photos / "a.jpg")
    sidecar.write_text(sidecar.read_text().replace("<rdf:li>Dull</rdf:li>", "", 1))
    export(workspace, photos, "--name=putin")
    assert keywords_in(sidecar)[0] == ["New", PUTIN, "Zürich", "listen"]
    change(workspace, Action.NOBODY, 1)
    assert "held nothing else: 1" in export(workspace, photos, "--name=putin")
    assert not sidecar.exists()


@pytest.mark.parametrize("output", ["photos", "sidecars"])
def test_a_short_name_is_given_only_where_it_fits_one_picture(tmp_path, output):
    pages = [Page(name, [Face(OBAMA)]) for name in ("a.jpg", "in/a.b.jpg", "twin.jpg", "twin.png", "bare")]
    for page in pages:
        (path := tmp_path / "photos" / page.file_name).parent.mkdir(exist_ok=True)
        path.write_bytes(photo_of(page))
    workspace, folder = published(tmp_path, pages), tmp_path / output
    export(workspace, folder, "--sidecar-name=photo.xmp")
    sidecars = {name for name in files_in(folder) if name.endswith(".xmp")}
    assert sidecars == {"a.xmp", "in/a.b.xmp", "twin.jpg.xmp", "twin.png.xmp", "bare.xmp"}
    assert "written or changed: 0" in export(workspace, folder)


def test_two_photos_of_one_name_do_not_share_it_by_the_two_namings(tmp_path):
    workspace = published(tmp_path, [Page("a.jpg", [Face(name)], photo=name) for name in (OBAMA, PUTIN)])
    export(workspace, tmp_path / "out", "--sidecar-name=photo.xmp")
    assert "written or changed: 0" in export(workspace, tmp_path / "out")
    assert sorted(re.sub(r"\w{32}", "ID", name) for name in files_in(tmp_path / "out")) == [
        "a.jpg.ID.xmp",
        "a.xmp",
    ]


def test_only_changed_sidecars_are_written_and_listed(tmp_path):
    pages = [Page(f"{name}.jpg", [Face(name)]) for name in (MERKEL, OBAMA, PUTIN)]
    workspace, out = published(tmp_path, pages), tmp_path / "out"
    sidecars = [out / f"{page.file_name}.xmp" for page in pages]
    export(workspace, out, "--list-changed", first := tmp_path / "first.txt")
    assert first.read_text().splitlines() == list(map(str, sidecars))

    untouched = sidecars[0].stat().st_ino
    later = published(
        tmp_path / "later",
        [pages[0], replace(pages[1], faces=[Face(OBAMA, "wave")]), replace(pages[2], faces=[Face()])],
    )
    with pytest.raises(WdwError, match="exists"):
        export(later, out, "--list-changed", first)
    assert f"Removed {sidecars[2]}." in export(
        later, out, "--list-changed", second := tmp_path / "second.txt"
    )
    assert (second.read_text(), sidecars[0].stat().st_ino) == (f"{sidecars[1]}\n", untouched)
    export(later, out, "--list-changed", third := tmp_path / "third.txt")
    assert not third.read_text()


def test_the_list_has_one_line_for_each_sidecar_written_before_a_failure(tmp_path, monkeypatch):
    pages = [Page(name, [Face(OBAMA)]) for name in ("a.jpg", "b.jpg", "c\n-all=\n.jpg")]
    (photos := tmp_path / "photos").mkdir()
    for page in pages:
        (photos / page.file_name).write_bytes(photo_of(page))
    write, written = SidecarFolder.write, []

    def filling_up(folder, sidecar, packet):
        if len(written) == 2:
            raise OSError(28, "No space left on device")
        write(folder, sidecar, packet)
        written.append(sidecar)

    workspace = published(tmp_path, pages)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(SidecarFolder, "write", filling_up)
        export(workspace, photos, "--list-changed", tmp_path / "1.txt")
    export(workspace, photos, "--list-changed", tmp_path / "2.txt")
    lines = [line for name in ("1.txt", "2.txt") for line in (tmp_path / name).read_text().splitlines()]
    assert sorted(lines) == [str(photos / "a.jpg.xmp"), str(photos / "b.jpg.xmp")]


@pytest.mark.parametrize("naming", ["photo.jpg.xmp", "photo.xmp"])
def test_the_manuals_command_embeds_corrects_and_withdraws(run, tmp_path, photos, naming):
    own = (
        "-Description=A summit.",
        "-Rating=4",
        "-Subject=Summit",
        f"-Subject={PUTIN}",
        f"-PersonInImage={OBAMA}",
    )
    workspace = run(*own, "-HierarchicalSubject=Places|Rome", f"-RegionInfo={{RegionList=[{UNCLE}]}}")
    photo = photos / "a.jpg"
    before, read_before, pixels = tags_of(photo), as_read(photos), Image.open(io.BytesIO(photo.read_bytes()))
    export(workspace, photos, "--sidecar-name", naming)
    for _ in range(2):
        embed(tmp_path)
        assert names_in(photo) == ([OBAMA, "Uncle", PUTIN], [OBAMA, PUTIN])
    assert keywords_in(photo) == keywords_in(next(photos.glob("*.xmp")))
    assert "written or changed: 0" in export(workspace, photos)
    # Nothing of ours would teach the model, with the sidecar or without, and all of the user's still does.
    assert as_read(photos) == read_embedded(photo.read_bytes()) == read_before

    change(workspace, Action.NAME, 1, name=MERKEL)
    export(workspace, photos, "--list-changed", tmp_path / "changed.txt")
    embed(tmp_path, "-@ changed.txt")
    assert names_in(photo) == ([MERKEL, OBAMA, "Uncle"], [MERKEL, OBAMA])
    assert keywords_in(photo) == (
        [MERKEL, OBAMA, "Summit", PUTIN, "speak", "wave"],
        ["Actions|speak", "Actions|wave", f"People|{MERKEL}", f"People|{OBAMA}", "Places|Rome"],
    )

    for person in (0, 1):
        change(workspace, Action.NOBODY, person)
    export(workspace, photos)
    embed(tmp_path)
    after = tags_of(photo)
    assert after["RegionInfo"].pop("AppliedToDimensions") == {"W": 400, "H": 300, "Unit": "pixel"}
    assert after == before
    assert Image.open(io.BytesIO(photo.read_bytes())).tobytes() == pixels.tobytes()
    export(workspace, photos)
    assert list(files_in(photos)) == ["a.jpg"]


def test_the_manuals_command_leaves_other_files_alone(run, tmp_path, photos):
    (photos / "b.jpg").write_bytes(photo_of(PAIR))
    for sidecar in ("b.xmp", "raw.xmp"):
        exiftool("-Subject=Raw", photos / sidecar)
    export(run(), photos)
    before = files_in(photos)
    embed(tmp_path)
    assert {name for name, data in files_in(photos).items() if data != before.get(name)} == {"a.jpg"}
    assert names_in(photos / "a.jpg") == ([OBAMA, PUTIN],) * 2
    read = as_read(photos)
    assert (read.caption, read.tags, read.people) == (None, (), ())


def test_embedding_more_names_keeps_what_the_user_has_added_since(run, tmp_path, photos):
    workspace, photo, odd = run(), photos / "a.jpg", "Zoë $(x), {a=[b]} & c"
    export(workspace, photos, "--name=obama")
    embed(tmp_path)
    change(workspace, Action.NAME, 0, name=odd)
    export(workspace, photos)
    exiftool("-overwrite_original", f"-RegionList+={UNCLE}", "-Subject+=Mine", "-PersonInImage+=Uncle", photo)
    embed(tmp_path)
    assert names_in(photo) == (["Uncle", PUTIN, odd],) * 2
    assert keywords_in(photo)[0] == ["Mine", PUTIN, odd, "listen", "wave"]
    assert [tag.name for tag in as_read(photos).tags] == ["Uncle"]


def test_regions_that_were_renamed_or_written_anew_in_the_photo_are_the_users(run, tmp_path, photos):
    workspace, photo = run(), photos / "a.jpg"
    export(workspace, photos)
    embed(tmp_path)
    # The one loses its mark. The other keeps it, under a new name.
    data = photo.read_bytes().replace(b"wdw:ExportedFaces", b"some:other/thing/", 1)
    photo.write_bytes(data.replace(f"Name>{PUTIN}<".encode(), b"Name>Great-aunt Eve<"))
    assert "Great-aunt Eve" in [tag.name for tag in as_read(photos).tags]
    export(workspace, photos)
    embed(tmp_path)
    assert names_in(photo) == ([OBAMA, "Great-aunt Eve"], [OBAMA])
    assert {tag.name for tag in as_read(photos).tags} == {OBAMA, "Great-aunt Eve"}
