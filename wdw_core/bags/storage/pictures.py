"""Draws each topic's likeliest photos on a contact sheet, and again with the topic's words marked."""

import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance
from PIL.PngImagePlugin import PngInfo

from wdw_core.atomic import replacing
from wdw_core.bags import plsa
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.bags.topics import TopicModel
from wdw_core.bags.words import Bag
from wdw_core.errors import UnusableError
from wdw_core.ingest.photos import StoredPhotos
from wdw_core.pool import Pool
from wdw_core.vision.decode import decode
from wdw_core.vision.draw import contact_sheet
from wdw_core.vision.turns import turn_between, turned
from wdw_core.workspace.outputs import Output, OutputKind

_PHOTOS, _COLUMNS = 12, 4
_SIDE, _SHEET_SIDE = 500, 1200
_THIS_TOPIC, _OTHER_TOPIC = "#ffd23f", "#4cc9f0"
_LARGEST_DOT = 0.012  # as a share of the photo's side

_LIKELIEST = "SELECT photo_id FROM predictions WHERE topic = ? ORDER BY probability DESC, photo_id LIMIT ?"


def sheet_names(topic: int) -> tuple[str, str]:
    return f"topic-{topic}.png", f"topic-{topic}-words.png"


def draw_topics(pool: Pool, words: StoredWords, model: TopicModel, sheets: dict[str, Output]) -> Path:
    """Draws into the user's `sheets`, or into the workspace if there are none. Returns the folder."""
    shutil.rmtree(words.collection.pictures, ignore_errors=True)
    pool.gather([pool.submit(_draw_topic, words, model, topic, sheets) for topic in range(len(model.topics))])
    return next(iter(sheets.values())).path.parent if sheets else words.collection.pictures


def overlay(image: Image.Image, bag: Bag, model: TopicModel, topic: int) -> Image.Image:
    """Draws a dot for each word, coloured by its likeliest topic here, and large if it is typical of it."""
    [mixture], bag = model.mixtures([bag]), model.extended(bag)
    owners = plsa.topics_of_words(bag.words, model.topics, mixture)
    radii = plsa.specificity(model.topics)[owners, bag.words] * _LARGEST_DOT * np.sqrt(np.prod(image.size))
    dimmed = ImageEnhance.Brightness(image.convert("L")).enhance(0.7).convert("RGB")
    pen = ImageDraw.Draw(dimmed)
    for place, radius, owner in zip(bag.places * np.array(image.size), radii, owners, strict=True):
        pen.circle(place.tolist(), radius, _THIS_TOPIC if owner == topic else _OTHER_TOPIC)
    return dimmed


def _draw_topic(words: StoredWords, model: TopicModel, topic: int, sheets: dict[str, Output]) -> None:
    collection = words.collection
    with collection.database(predictions=collection.predictions(schemas.TOPICS)) as database:
        likeliest = [photo_id for (photo_id,) in database.execute(_LIKELIEST, [topic, _PHOTOS]).fetchall()]
    bags, stored = words.read(likeliest), StoredPhotos(collection.store)
    photos, overlays = [], []
    for photo_id in dict.fromkeys(likeliest):  # A retried task may have stored a photo twice.
        with suppress(UnusableError):  # The photo may have gone since its words were stored.
            # The words lie on the photo as it is listed. Its faces may have shown another way up.
            image = decode(listed := stored.read_as_listed(photo_id), _SIDE).image
            turn = turn_between(listed.turn, stored.turn_of(photo_id) or listed.turn)
            photos.append(turned(image, turn))
            overlays.append(turned(overlay(image, bags[photo_id], model, topic), turn))
    (mark := PngInfo()).add_text("Software", OutputKind.TOPIC_SHEET.mark)
    for name, pictures in zip(sheet_names(topic), (photos, overlays), strict=True) if photos else ():
        sheet = contact_sheet(pictures, _COLUMNS)
        sheet.thumbnail((_SHEET_SIDE, _SHEET_SIDE))
        with sheets[name].writing() if sheets else replacing(collection.pictures / name) as draft:
            sheet.save(draft, "PNG", compress_level=1, pnginfo=mark)
