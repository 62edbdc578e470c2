"""A hand-written result with captions, photos with no face, and vectors that show one thing each."""

import json
from dataclasses import replace

import numpy as np

from support.results import Face, Page, box_of_person, photo_id_of, published
from wdw_core.workspace.vectors import vectors_row

BUSH, BLAIR, PUTIN, XI = "George W. Bush", "Tony Blair", "Vladimir Putin", "Xi Jinping"
FEDERER, MODI = "Roger Federer", "Narendra Modi"
THINGS = ("trophy", "crowd", "umbrella", "document")


def _page(file_name, caption, *faces, absent=(), **details):
    return Page(f"{file_name}.jpg", list(faces), list(absent), details | {"caption": caption})


PAGES = [
    _page("crowd", "President Bush waves to the crowd at the White House.", Face(BUSH, "wave", 0.8),
          credit="Jörg Ott/AP", extra=json.dumps({"Desk Name": "Politics", "tags": ["USA", "vote"]})),
    _page("plane", "Bush waves as he leaves the White House, as Nelson Mandela did.", Face(BUSH, "wave"),
          absent=["Nelson Mandela"], rights="CC BY", extra=json.dumps({"desk_name": "Travel", "a/b'": 7})),
    _page("handshake", "Tony Blair shakes hands with Bush.", Face(BUSH), Face(BLAIR, "shake hands")),
    _page("summit", "Putin, Xi and Modi pose at the White House.", Face(PUTIN, "pose"),
          Face(XI, confidence=0.99, action="wave"), Face(MODI, action="salute")),
    _page("pair", "Putin and Xi walk, holding hands.", Face(PUTIN, "walk"), Face(XI, "walk")),
    _page("greeting", "Modi arrives with folded hands.", Face(MODI, "arrive")),
    _page("trophy", "Federer holds his trophies at Wimbledon.", Face(FEDERER, "hold", 0.7), Face()),
    _page("winner", "Federer smiles.", Face(FEDERER, "smile", 0.8)),
    _page("serve", "Federer speaks in Zürich.", Face(FEDERER, "speak")),
    _page("treaty", "Gerhard Schroeder signs a treaty.", Face("Gerhard Schroeder", "sign")),
    _page("goal", "Thomas Müller and Jack White.", Face("Thomas Müller"), Face("Jack White")),
    _page("rain", "Umbrellas in 100% rain. 東京の雨", credit="Reuters",
          extra=json.dumps({"desk_name": "Travel"})),
]  # fmt: skip
# What each photo shows, and then each of its persons.
SHOWN = {
    "winner.jpg": ["trophy", "trophy"],
    "trophy.jpg": ["trophy", None, "trophy"],
    "rain.jpg": ["umbrella"],
    "summit.jpg": [None, None, "umbrella", None],
}


def described(folder, with_vectors=False):
    skipped = [{"file_name": "rain.jpg", "source": "crawl", "reason": "no_face"}]
    workspace = published(folder, PAGES, skipped)
    if not with_vectors:
        return workspace
    rows = []
    for page in PAGES:
        things = SHOWN.get(page.file_name, [None] * (1 + len(page.faces)))
        boxes = list(map(box_of_person, range(len(page.faces))))
        rows.append(vectors_row(made_up_vectors(things) / 2, boxes) | {"photo_id": photo_id_of(page)})
    for _ in range(2):  # as a retried task would
        workspace.vectors.append(rows)
    return workspace.save(replace(workspace.settings, actions=True))


def made_up_vectors(texts):
    """Each of THINGS has an axis of its own."""
    vectors = np.zeros((len(texts), 768), np.float32)
    vectors[:, : len(THINGS)] = [[thing in (text or "") for thing in THINGS] for text in texts]
    return vectors
