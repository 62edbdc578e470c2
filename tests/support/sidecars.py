"""Exports XMP, and reads it back with ExifTool."""

import json
import shutil
import subprocess

import pyarrow as pa
import pytest

from support import results
from support.results import box_of_person, invoke, published
from wdw_core.corrections.log import Correction
from wdw_core.store.review.apply import correct
from wdw_core.vision.look import fingerprint_of
from wdw_core.workspace.tables import write_table


def exiftool(*arguments):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    return subprocess.run(["exiftool", *arguments], capture_output=True, check=True).stdout


def tags_of(sidecar):
    [tags] = json.loads(exiftool("-j", "-n", "-struct", "-XMP:all", "-Warning", sidecar))
    assert "Warning" not in tags
    return tags


def names_in(sidecar):
    """Those of the regions, and those of PersonInImage."""
    tags = tags_of(sidecar)
    regions = tags.get("RegionInfo", {}).get("RegionList", [])
    return sorted(region["Name"] for region in regions), sorted(tags.get("PersonInImage", []))


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def export(workspace, folder, *filters):
    return invoke(workspace, "export", "--format", "xmp", "--output", folder, *filters).stderr


def published_as(folder, page, data):
    """Publishes the page with these bytes as its photo, and with their perceptual hash."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(results, "photo_of", lambda page: data)
        workspace = published(folder, [page])
    table = workspace.photos.read()
    column = table.schema.get_field_index("fingerprint")
    table = table.set_column(column, "fingerprint", pa.array([fingerprint_of(data)]))
    write_table(table, workspace.photos.path / "photos.parquet")
    return workspace


def change(workspace, action, person, **what):
    """Corrects a person of a.jpg."""
    [document] = workspace.documents.rows("file_name", ["a.jpg"])
    correct(workspace, [Correction(action, document["photo_id"], box_of_person(person), **what)], "Tester")
