"""SigLIP's vectors of texts, computed once and stored: the actions' descriptions, and captions' phrases."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wdw_core.errors import UnusableError
from wdw_core.ingest.stages import Stage
from wdw_core.keys import key_of
from wdw_core.model.descriptions import Descriptions
from wdw_core.text.actions import ANYBODY, OCCASIONS, described_actions, text_of_phrase
from wdw_core.text.verb_classes import class_of, verb_classes
from wdw_core.workspace import schemas
from wdw_core.workspace.columns import matrix
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import boxes_around
from wdw_core.workspace.progress import Progress
from wdw_core.workspace.rows import Row
from wdw_core.workspace.tables import Parts, is_among

if TYPE_CHECKING:
    import pyarrow.dataset as ds


def actions_of(workspace: Workspace) -> dict[str, list[str]]:
    return described_actions(verb_classes(workspace.verb_classes), workspace.own_actions)


def descriptions_of(workspace: Workspace) -> Descriptions | None:
    """None without --actions. Descriptions that are new are embedded here."""
    if not workspace.settings.actions:
        return None
    actions = actions_of(workspace)
    wanted = {text for texts in actions.values() for text in texts}
    workspace.texts.append(text_rows(workspace, sorted(wanted - stored_vectors(workspace, wanted).keys())))
    vectors = stored_vectors(workspace, wanted)
    return Descriptions.of(
        {name: np.array([vectors[text] for text in texts]) for name, texts in actions.items()}
    )


def texts_of_pairs(pairs: Sequence[Row], classes: dict[str, str]) -> list[str | None]:
    """For each pair of one caption, the text of its phrase or else its verb, if that may show."""
    mentions = [pair["name"] for pair in pairs]
    return [
        text_of_phrase(pair["phrase"] or pair["verb"], mentions)
        if pair["verb"] and class_of(pair["sense"] or pair["verb"], classes) not in OCCASIONS
        else None
        for pair in pairs
    ]


class Describe(Stage):
    """Embeds the descriptions, and the phrases of the photos that have several persons to choose among."""

    title = "Reading phrases"
    smallest_batch, largest_batch = 30, 500
    wanted = "SELECT text_id AS key, text FROM texts ANTI JOIN done USING (text_id) ORDER BY text"
    _PAIRS = """
        SELECT documents.pairs AS given, readings.pairs AS parsed
        FROM documents LEFT JOIN readings USING (reading_id)
        WHERE photo_id IN (SELECT photo_id FROM seen WHERE len(persons) > 1)
    """

    @property
    def results(self) -> Parts:
        return self.workspace.texts

    @property
    def progress(self) -> Progress:
        """The caller marks it as done when all batches are."""
        workspace = self.workspace
        basis = key_of(
            self.results.path.name, self.results.path.exists(), verb_classes(workspace.verb_classes)
        )
        return Progress(
            workspace, "phrases", [workspace.documents, workspace.readings, workspace.photos], basis
        )

    def _inputs(self) -> dict[str, "ds.Dataset | pa.Table"]:
        workspace, classes = self.workspace, verb_classes(self.workspace.verb_classes)
        texts = {ANYBODY, *chain(*actions_of(workspace).values())}
        photo_ids = self.progress.new_photos()
        documents, readings = (table.around(photo_ids) for table in (workspace.documents, workspace.readings))
        seen = boxes_around(workspace.photos, photo_ids)
        with workspace.database(documents=documents, readings=readings, seen=seen) as database:
            for batch in database.sql(self._PAIRS).to_arrow_reader(10_000):
                for pairs in pc.coalesce(
                    *(column.cast(schemas.PARSED_PAIRS) for column in batch)
                ).to_pylist():
                    texts.update(filter(None, texts_of_pairs(pairs or [], classes)))
        return {"texts": pa.table({"text_id": list(map(key_of, texts)), "text": list(texts)})}

    def work(self, items: list[Row]) -> list[Row | UnusableError]:
        return [*text_rows(self.workspace, [item["text"] for item in items])]


def text_rows(workspace: Workspace, texts: list[str]) -> list[Row]:
    if not texts:
        return []
    from wdw_core.vision.siglip.texts import text_vectors

    vectors = text_vectors(texts, str(workspace.settings.precision)).astype(np.float16)
    return [{"text_id": key_of(text), "vector": vector} for text, vector in zip(texts, vectors, strict=True)]


def stored_vectors(workspace: Workspace, texts: Collection[str]) -> dict[str, NDArray[np.float16]]:
    """Of those texts that have one."""
    by_id = {key_of(text): text for text in texts}
    rows = workspace.texts.dataset().to_table(filter=is_among("text_id", by_id))
    return dict(zip(map(by_id.__getitem__, rows["text_id"].to_pylist()), matrix(rows["vector"]), strict=True))
