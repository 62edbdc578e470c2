"""For each topic, a contact sheet of its likeliest photos, and the same with the topic's words marked."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import Image, ImageDraw, ImageEnhance
from PIL.PngImagePlugin import PngInfo

from wdw_core.atomic import replacing
from wdw_core.bags import plsa
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.outputs import Sheets, sheet_names
from wdw_core.bags.storage.words import StoredWords
from wdw_core.bags.topics import TopicModel
from wdw_core.bags.words import Bag
from wdw_core.errors import UnusableError
from wdw_core.ingest.photos import read_known_photo
from wdw_core.pool import Pool
from wdw_core.vision.decode import decode
from wdw_core.vision.draw import contact_sheet
from wdw_core.workspace.outputs import OutputKind

_PHOTOS, _COLUMNS = 12, 4
_SIDE, _SHEET_SIDE = 500, 1200
_THIS_TOPIC, _OTHER_TOPIC = "#ffd23f", "#4cc9f0"
_LARGEST_DOT = 0.012  # as a share of the photo's side

_LIKELIEST = f"""
SELECT photo_id, list_sort(list(DISTINCT location)) FROM documents JOIN (
    FROM verdicts WHERE topic = ? ORDER BY probability DESC, photo_id LIMIT {_PHOTOS}
) USING (photo_id) GROUP BY photo_id, probability ORDER BY probability DESC, photo_id
"""


def draw_topics(pool: Pool, words: StoredWords, model: TopicModel, sheets: Sheets | None) -> Path:
    """Says where the pictures are: in the folder of `sheets`, or else in the workspace."""
    shutil.rmtree(words.collection.pictures, ignore_errors=True)
    with words.collection.database(verdicts=words.collection.verdicts(schemas.TOPICS).dataset()) as database:
        chosen = [
            dict(database.execute(_LIKELIEST, [topic]).fetchall()) for topic in range(len(model.topics))
        ]
    pool.gather([pool.submit(_draw_topic, words, model, *each, sheets) for each in enumerate(chosen)])
    return sheets.folder if sheets else words.collection.pictures


def overlay(image: Image.Image, bag: Bag, model: TopicModel, topic: int) -> Image.Image:
    """A dot for each word, coloured by its likeliest topic in this photo. Telling words get large dots."""
    [mixture], bag = model.mixtures([bag]), model.seen(bag)
    owners = plsa.topics_of_words(bag.words, model.topics, mixture)
    radii = plsa.specificity(model.topics)[owners, bag.words] * _LARGEST_DOT * np.sqrt(np.prod(image.size))
    dimmed = ImageEnhance.Brightness(image.convert("L")).enhance(0.7).convert("RGB")
    pen = ImageDraw.Draw(dimmed)
    for place, radius, owner in zip(bag.places * np.array(image.size), radii, owners, strict=True):
        pen.circle(place.tolist(), radius, _THIS_TOPIC if owner == topic else _OTHER_TOPIC)
    return dimmed


def _draw_topic(
    words: StoredWords, model: TopicModel, topic: int, locations: dict[str, list[str]], sheets: Sheets | None
) -> None:
    bags = words.read(pa.array(list(locations), pa.string()))
    photos, overlays = [], []
    for photo_id, places in locations.items():
        try:
            photos.append(decode(read_known_photo(photo_id, places), _SIDE).image)
        except UnusableError:  # It has gone since its words were stored.
            continue
        overlays.append(overlay(photos[-1], bags[photo_id], model, topic))
    (mark := PngInfo()).add_text("Software", OutputKind.TOPIC_SHEET.mark)
    for name, pictures in zip(sheet_names(topic), (photos, overlays), strict=True) if photos else ():
        sheet = contact_sheet(pictures, _COLUMNS)
        sheet.thumbnail((_SHEET_SIDE, _SHEET_SIDE))
        with (
            sheets.outputs[name].writing() if sheets else replacing(words.collection.pictures / name) as draft
        ):
            sheet.save(draft, "PNG", compress_level=1, pnginfo=mark)
