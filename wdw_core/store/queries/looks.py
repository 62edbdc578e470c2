"""Scores every person and photo by how much it looks like a description."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wdw_core.store.queries.catalog import Catalog
from wdw_core.store.queries.words import ANYBODY
from wdw_core.text import actions
from wdw_core.workspace.sql import connect

PLAIN = 0.02
"""The least score of a photo that plainly shows what is described."""
KEY = "hash(photo_id, x0, y0, x1, y1)"
"""Joins annotations to their scores. A photo with no face has a null box."""

_SUBJECT = re.compile(rf"^((a|an) )?({'|'.join(ANYBODY)}) (who )?((is|are) )?")
_SAID_OF_A_PERSON = re.compile(r"([a-z]+ing|with|in|on|at)\b")


def scores(catalog: Catalog, description: str) -> pa.Table:
    """A table of `key` and `score`. A person's score is the mean of their own and their photo's."""
    from wdw_core.workspace.vectors import similarities

    direction = direction_of(description)
    try:
        photos, persons = similarities(catalog.workspace.vectors, direction)
    except FileNotFoundError:  # A run has just merged some parts.
        photos, persons = similarities(catalog.workspace.vectors, direction)
    with connect() as database:
        database.register("photos", photos)
        database.register("persons", persons)
        # A retried task may have stored a photo twice.
        return database.sql(
            f"""SELECT {KEY} AS key, max(score) AS score FROM (
                    SELECT photo_id, x0, y0, x1, y1,
                        (similarity + coalesce(photo_similarity, similarity)) / 2 AS score FROM persons
                    UNION ALL BY NAME
                    SELECT photo_id, similarity AS score FROM photos WHERE persons = 0)
                GROUP BY 1"""
        ).to_arrow_table()


def direction_of(description: str) -> NDArray[np.float32]:
    """Subtracting the vector of any photo of a person leaves what the description adds."""
    text = _SUBJECT.sub("", " ".join(description.lower().split()).rstrip("."))
    is_of_a_person = _SAID_OF_A_PERSON.match(text)
    return _vector(f"a photo of {'a person ' if is_of_a_person else ''}{text}.") - _vector(actions.ANYBODY)


@lru_cache(maxsize=256)
def _vector(text: str) -> NDArray[np.float32]:
    from wdw_core.vision.siglip import texts  # Only a search by looks loads OpenVINO.

    return texts.text_vectors([text])[0]
