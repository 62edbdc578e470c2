"""Workspaces whose result is written by hand, over blank photos."""

import io
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pyarrow as pa
from click.testing import CliRunner
from PIL import Image

from support.orientations import STORED_AS
from wdw.cli import wdw
from wdw_core.keys import key_of, key_of_bytes
from wdw_core.learning.publishing import publish
from wdw_core.model.identities import new_label
from wdw_core.text.verb_classes import verb_classes
from wdw_core.vision.persons import JOINTS, Person, SeenPhoto
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Settings
from wdw_core.workspace.opening import open_or_create
from wdw_core.workspace.rows import BOX, photo_row
from wdw_core.workspace.spans import key_ranges
from wdw_core.workspace.switch import new_draft
from wdw_core.workspace.tables import write_table

WIDTH, HEIGHT = 400, 300
OBAMA, MERKEL, PUTIN, ERDOGAN = "Barack Obama", "Angela Merkel", "Vladimir Putin", "Recep Tayyip Erdoğan"
HOSTILE = "=1+1 <img src=x onerror=alert(1)> ]]> '); DROP VIEW pairs;-- \x1b[2J\x9b\u202e [red]$\\frac$ \"&"


@dataclass
class Face:
    name: str | None = None
    verb: str | None = None
    confidence: float = 0.9
    mention: str | None = None
    raised: str | None = None
    """The side whose hand is up."""
    action: str | None = None


@dataclass
class Page:
    file_name: str
    faces: list[Face]
    absent: list[str] = field(default_factory=list)
    """Names in the caption without a face."""
    details: dict = field(default_factory=dict)
    photo: str | None = None
    """Pages with the same text here share their photo."""
    orientation: int = 1


NEWS = [
    Page("wave.jpg", [Face(OBAMA, "wave", 0.99, raised="left"), Face()], [PUTIN],
         {"published": date(2015, 3, 31), "taken": date(2014, 1, 1), "outlet": "Le Café",
          "caption": "He waves."}),
    Page("wave-again.jpg", [Face(OBAMA, "wave", 0.8, raised="left"), Face(confidence=0.95)],
         details={"published": date(2015, 4, 1), "outlet": "Daily"}, photo="wave.jpg"),
    Page("handshake.jpg", [Face(OBAMA, "shake hands", 0.7), Face(PUTIN, "shake hands", 0.6)],
         details={"taken": date(2016, 9, 5), "rights": "All reserved"}),
    Page("speech.jpg", [Face(MERKEL, "address", 0.3), Face(confidence=0.4)], [OBAMA]),
    Page("michelle.jpg", [Face("Michelle Obama", "wave", 0.85, raised="right")]),
    Page("bushes.jpg",
         [Face("George W. Bush", "hug", mention="Dubya"), Face("George H. W. Bush", "embrace")]),
    Page("accents.jpg", [Face(ERDOGAN, "sit"), Face("Lech Wałęsa", "cry"), Face("Beto O'Rourke", "run")]),
    Page("scripts.jpg", [Face("Владимир Зеленский"), Face("Ban Ki-moon", "clench fist")]),
    Page("kitchen.jpg", [Face("Tim Cook"), Face("Gordon Ramsay", "cook")]),
]  # fmt: skip
STRANGE = [
    Page(
        f"../../{HOSTILE}.jpg",
        [Face(HOSTILE, HOSTILE), Face(OBAMA, "wave")],
        details=dict.fromkeys(("caption", "outlet", "credit", "rights"), HOSTILE)
        | {"page_url": "javascript:alert(1)", "published": date(2020, 1, 1)},
    )
]


def box_of_person(person):
    return 40.0 + 120 * person, 30.0, 80.0 + 120 * person, 90.0


def photo_of(page):
    """Black, with the first face white."""
    image, exif = Image.new("L", (WIDTH, HEIGHT)), Image.Exif()
    image.paste(255, tuple(map(int, box_of_person(0))))
    exif[0x0112], exif[0x010E] = page.orientation, key_of(page.photo or page.file_name)
    image = image.transpose(STORED_AS[page.orientation]) if page.orientation > 1 else image
    image.save(jpeg := io.BytesIO(), "JPEG", exif=exif)
    return jpeg.getvalue()


def photo_id_of(page):
    return key_of_bytes(photo_of(page))


def _person(person, face):
    x, skeleton = box_of_person(person)[0] + 20, np.zeros((len(JOINTS), 3), np.float32)
    for side, sign in (("left", 1), ("right", -1)):
        skeleton[JOINTS.index(f"{side}_shoulder")] = x + 30 * sign, 120, 1
        if face.raised == side:
            skeleton[JOINTS.index(f"{side}_elbow")] = x + 45 * sign, 90, 1
            skeleton[JOINTS.index(f"{side}_wrist")] = x + 45 * sign, 15, 1
    return Person(box_of_person(person), 1, 0, 0, None, skeleton if face.name else None, None)


def _label(face, classes):
    return {
        "name": face.name,
        "mention": face.mention or face.name,
        "name_id": face.name and new_label(face.name)[1],
        "verb": face.verb,
        "verb_class": classes.get(face.verb, face.verb),
    }


def published(folder, pages, skipped=()):
    """The workspace is `folder`/workspace, and its photos are in `folder`/crawl, named by their ids."""
    workspace = open_or_create(folder / "workspace").save(
        Settings(schemas.FORMAT_VERSION, "sface", "f32", 1, 1)
    )
    (folder / "crawl").mkdir(exist_ok=True)
    documents, photos, classes = [], {}, verb_classes()
    rows = {"annotations": [], "pairs": [], "bound": []}
    for page in pages:
        photo_id = photo_id_of(page)
        (location := folder / "crawl" / photo_id).write_bytes(photo_of(page))
        keys = {"photo_id": photo_id, "copy_group": photo_id, "document_id": key_of(page.file_name, photo_id)}
        document = keys | {"file_name": page.file_name, "source": "crawl", "location": str(location)}
        documents.append(document := document | page.details)
        seen = SeenPhoto(WIDTH, HEIGHT, b"", [_person(*placed) for placed in enumerate(page.faces)])
        photos[photo_id] = photo_row(seen) | keys
        for person, face in enumerate(page.faces):
            seen = {"person": person, "confidence": face.confidence, "labelled_by": "model"}
            seen |= {"action": face.action, "action_confidence": face.action and 0.6}
            box = dict(zip(BOX, box_of_person(person), strict=True))
            rows["annotations"].append(document | _label(face, classes) | seen | box)
        listed = [*enumerate(page.faces), *((None, Face(name)) for name in page.absent)]
        rows["pairs"] += [
            document | _label(face, classes) | {"pair": pair, "person": person}
            for pair, (person, face) in enumerate(listed)
            if face.name
        ]
    workspace.documents.write(pa.Table.from_pylist(documents, schemas.DOCUMENTS).to_batches())
    write_table(pa.Table.from_pylist(list(skipped), schemas.SKIPPED), workspace.unread.path)
    # Tiny row groups, so that a photo is seldom in the first.
    table = pa.Table.from_pylist([*photos.values()], schemas.PHOTOS).sort_by("photo_id")
    write_table(table, workspace.photos.path / "photos.parquet", 3)
    draft = new_draft(workspace)
    draft.model_folder.mkdir(parents=True)
    for name, schema in zip(rows, (schemas.ANNOTATIONS, schemas.PAIRS, schemas.CONSTRAINED), strict=True):
        table = pa.Table.from_pylist(rows[name], schema).sort_by("photo_id")
        for span in key_ranges(2):
            part = draft.uncorrected.folder / f"{name}.parquet" / f"{span.start}-{draft.folder.name}.parquet"
            write_table(table.filter(span.holds("photo_id")), part)
    publish(workspace, draft, {"method": "default"})
    return workspace


def write_topics(workspace, pages_by_topic):
    rows = [
        {"photo_id": photo_id_of(page), "file_name": page.file_name, "topic": topic, "probability": 0.9}
        for topic, pages in enumerate(pages_by_topic)
        for page in pages
    ]
    write_table(pa.Table.from_pylist(rows), workspace.root / "topics.parquet")


def invoke(workspace, *arguments):
    """The command, in this process. A WdwError comes through as it is."""
    arguments = [*map(str, arguments), "--workspace", str(workspace.root)]
    done = CliRunner().invoke(wdw, arguments, catch_exceptions=False, color=True)
    assert done.exit_code == 0, done.output
    return done
