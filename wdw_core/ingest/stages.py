"""The stages that work item by item: what each has left to do, and how it does one batch.

A stage stores its results by key. What is stored is never done again; what failed is not stored.
"""

import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import pyarrow as pa

from wdw_core.captions.pairs import Reading
from wdw_core.errors import Reason, UnusableError
from wdw_core.ingest.documents import entries, listed_documents
from wdw_core.ingest.known_names import follow_roster, known_names
from wdw_core.ingest.photos import photo_id_of, read_known_photo
from wdw_core.ingest.watchdog import watched
from wdw_core.sources.files.photos import read_photo
from wdw_core.vision.turns import TurnedPhoto
from wdw_core.workspace import schemas
from wdw_core.workspace.layout import Settings, Workspace
from wdw_core.workspace.rows import Row, box_of, photo_row, reading_row
from wdw_core.workspace.tables import Parts, dataset, is_among
from wdw_core.workspace.vectors import aligned, vectors_row

if TYPE_CHECKING:
    import pyarrow.dataset as ds

    from wdw_core.vision.look import Vision
    from wdw_core.vision.siglip.images import ImageTower

_this_thread = threading.local()


@dataclass(frozen=True)
class Stage(ABC):
    workspace: Workspace

    title: ClassVar[str]
    largest_batch: ClassVar[int]
    smallest_batch: ClassVar[int]
    wanted: ClassVar[str]
    """A query for the items that the table `done` lacks, each with its `key`."""

    @property
    @abstractmethod
    def results(self) -> Parts: ...

    @abstractmethod
    def work(self, items: list[Row]) -> list[Row | UnusableError]: ...

    @property
    def _todo(self) -> Path:
        return self.workspace.scratch / f"{self.results.path.name}.arrow"

    def _inputs(self) -> dict[str, "ds.Dataset | pa.Table"]:
        """Further tables that `wanted` reads."""
        return {}

    def plan(self) -> int:
        """Lists the items left to do, and counts them."""
        shutil.rmtree(self.workspace.failures(self.results).path, ignore_errors=True)
        self._todo.parent.mkdir(exist_ok=True)
        with self.workspace.database(
            entries=entries(self.workspace), done=self.results.keys(), **self._inputs()
        ) as database:
            batches, count = database.sql(self.wanted).to_arrow_reader(100_000), 0
            with pa.ipc.new_file(self._todo, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
                    count += len(batch)
        return count

    def compact(self) -> None:
        with self.workspace.publishing:  # A correction reads the photos' parts.
            self.results.compact()

    def run(self, batch: range) -> None:
        with pa.memory_map(str(self._todo)) as file:
            items = pa.ipc.open_file(file).read_all().slice(batch.start, len(batch)).to_pylist()
        outcomes = self.work(items)
        done, failed = [], []
        for item, outcome in zip(items, outcomes, strict=True):
            if isinstance(outcome, UnusableError):
                failed.append({"key": item["key"], "reason": outcome.reason, "detail": outcome.detail})
            else:
                done.append(outcome | {self.results.key: item["key"]})
        self.results.append(done)
        self.workspace.failures(self.results).append(failed)


class PhotoStage(Stage):
    """A stage in which a photo that fails, crashes or hangs is skipped, and the others go on."""

    @abstractmethod
    def work_on(self, item: Row) -> Row: ...

    def work(self, items: list[Row]) -> list[Row | UnusableError]:
        outcomes: list[Row | UnusableError] = []
        for item in items:
            try:
                with watched(self.workspace.scratch / f"{item['key']}.tally"):
                    outcomes.append(self.work_on(item))
            except UnusableError as error:
                outcomes.append(error.with_traceback(None))
        return outcomes


class Identify(PhotoStage):
    """Hashes each listed file, and reads its embedded metadata."""

    title = "Reading files"
    smallest_batch, largest_batch = 16, 1000
    wanted = """
        SELECT DISTINCT file_id AS key, location, sidecars, encoding
        FROM entries ANTI JOIN done USING (file_id) ORDER BY location
    """

    @property
    def results(self) -> Parts:
        return self.workspace.files

    def work_on(self, item: Row) -> Row:
        from wdw_core.sources.embedded import read_embedded

        data = read_photo(item["location"])
        found = read_embedded(data, item["sidecars"], item["encoding"])
        return vars(found) | {"photo_id": photo_id_of(TurnedPhoto(data, found.turn)), "people": found.people}


@dataclass(frozen=True)
class PersonsStage(PhotoStage):
    """A stage whose rows have a `photo_id` and `persons` with boxes. Erasing finds it by this base class."""

    without_forgotten: Callable[[Row], Row]
    """Blanks what belongs to forgotten people in a row, before it is stored."""

    personal: ClassVar[tuple[str, ...]]
    """The fields that describe people. A person's is erased with them, and a photo's with anybody in it."""

    @staticmethod
    @abstractmethod
    def tables(workspace: Workspace) -> Iterable[Parts]:
        """Every table that the stage has filled, by any model or version."""


NEW_PHOTOS = """
    SELECT photo_id AS key, list_sort(list(DISTINCT location)) AS locations
    FROM documents ANTI JOIN done USING (photo_id) GROUP BY photo_id ORDER BY locations
"""


class Look(PersonsStage):
    personal = ("face", "skeleton", "pose")
    title = "Finding faces and poses"
    smallest_batch, largest_batch = 12, 64
    # Format 1 tried no photo on its side. Those that showed no face are done again once a source lists them.
    _UNTRIED = "SELECT photo_id FROM seen WHERE turn IS NULL AND len(persons) = 0"
    wanted = f"""
        SELECT photo_id AS key, list_sort(list(DISTINCT location)) AS locations FROM (
            FROM documents ANTI JOIN done USING (photo_id)
            UNION ALL
            FROM documents SEMI JOIN ({_UNTRIED}) USING (photo_id) SEMI JOIN listed USING (document_id)
        ) GROUP BY photo_id ORDER BY locations
    """

    @property
    def results(self) -> Parts:
        return self.workspace.photos

    @staticmethod
    def tables(workspace: Workspace) -> Iterable[Parts]:
        return workspace.photos_by_model().values()

    def _inputs(self) -> dict[str, "ds.Dataset"]:
        seen = dataset(self.results.path, schemas.PICTURES)
        return {"seen": seen, "listed": listed_documents(self.workspace).dataset()}

    def plan(self) -> int:
        self._drop_superseded()  # The last run may have been interrupted.
        return super().plan()

    def compact(self) -> None:
        self._drop_superseded()
        super().compact()

    def _drop_superseded(self) -> None:
        """Deletes the rows of format 1 whose photos have been done again."""
        query = f"{self._UNTRIED} INTERSECT SELECT photo_id FROM seen WHERE turn IS NOT NULL"
        with self.workspace.database(**self._inputs()) as database:
            photo_ids = [photo_id for (photo_id,) in database.sql(query).fetchall()]
        if photo_ids:
            with self.workspace.publishing:
                self.results.rewrite(
                    is_among("photo_id", photo_ids), lambda row: row if row["turn"] else None
                )

    def work(self, items: list[Row]) -> list[Row | UnusableError]:
        vision_for(self.workspace.settings)  # If the networks fail to load, no photo is to blame.
        return super().work(items)

    def work_on(self, item: Row) -> Row:
        data = read_known_photo(item["key"], item["locations"])
        seen = vision_for(self.workspace.settings).look(data)
        return self.without_forgotten(photo_row(seen) | {"photo_id": item["key"]})


class See(PersonsStage):
    """Computes SigLIP's vectors, for photos that have been looked at."""

    personal = ("vector",)
    title = "Seeing what people do"
    smallest_batch, largest_batch = 12, 64
    wanted = """
        SELECT photo_id AS key, list_sort(list(DISTINCT location)) AS locations,
               any_value(persons) AS persons, any_value(turn) AS turn
        FROM documents JOIN seen USING (photo_id) ANTI JOIN done USING (photo_id)
        GROUP BY photo_id ORDER BY locations
    """
    _OTHER_BOXES = """
        SELECT photo_id, seen.persons FROM stored JOIN seen USING (photo_id)
        WHERE stored.persons <> seen.persons
    """

    @property
    def results(self) -> Parts:
        return self.workspace.vectors

    @staticmethod
    def tables(workspace: Workspace) -> Iterable[Parts]:
        return workspace.vectors_by_version().values()

    def _inputs(self) -> dict[str, "ds.Dataset"]:
        return {"seen": dataset(self.workspace.photos.path, schemas.PICTURES)}

    def plan(self) -> int:
        self._follow_face_model()
        return super().plan()

    def _follow_face_model(self) -> None:
        """Moves stored vectors to the current boxes. A photo with a new face is done again."""
        stored = dataset(self.results.path, schemas.PICTURES)
        with self.workspace.database(stored=stored, **self._inputs()) as database:
            persons = dict(database.sql(self._OTHER_BOXES).fetchall())

        def moved(row: Row) -> Row | None:
            row = aligned(row, [box_of(person) for person in persons[row["photo_id"]]])
            return row if all(person["vector"] for person in row["persons"]) else None

        if persons:
            self.results.rewrite(is_among("photo_id", persons), moved)

    def work(self, items: list[Row]) -> list[Row | UnusableError]:
        image_tower_for(self.workspace.settings)  # If the network fails to load, no photo is to blame.
        return super().work(items)

    def work_on(self, item: Row) -> Row:
        data, listed_turn = read_known_photo(item["key"], item["locations"])
        photo, boxes = TurnedPhoto(data, item["turn"] or listed_turn), list(map(box_of, item["persons"]))
        vectors = image_tower_for(self.workspace.settings).see(photo, boxes)
        return self.without_forgotten(vectors_row(vectors, boxes) | {"photo_id": item["key"]})


class Parse(Stage):
    title = "Reading captions"
    smallest_batch, largest_batch = 500, 2000
    wanted = """
        SELECT DISTINCT reading_id AS key, caption FROM documents ANTI JOIN done USING (reading_id)
        WHERE reading_id IS NOT NULL ORDER BY caption
    """

    @property
    def results(self) -> Parts:
        return self.workspace.readings

    def plan(self) -> int:
        follow_roster(self.workspace)
        return super().plan()

    def work(self, items: list[Row]) -> list[Row | UnusableError]:
        from wdw_core.captions.parse import parse_captions

        captions = list(dict.fromkeys(item["caption"] for item in items))
        parsed = parse_captions(captions, known_names=known_names(self.workspace))
        readings = dict(zip(captions, parsed, strict=True))
        return [_stored(readings[item["caption"]]) for item in items]


def _stored(reading: Reading) -> Row | UnusableError:
    """A caption whose language's model is missing is not stored, so the next run tries it again."""
    if reading.problem == Reason.MISSING_MODEL:
        return UnusableError(reading.problem, str(reading.detail))
    return reading_row(reading)


def vision_for(settings: Settings) -> "Vision":
    """Returns this thread's networks, as a network serves one caller at a time."""
    from wdw_core.vision.look import Vision

    if getattr(_this_thread, "key", None) != settings.vision_key:
        _this_thread.vision = Vision(str(settings.faces), str(settings.precision))
        _this_thread.key = settings.vision_key
    return _this_thread.vision


def image_tower_for(settings: Settings) -> "ImageTower":
    """Returns this thread's copy of SigLIP's image tower."""
    from wdw_core.vision.siglip.images import ImageTower

    if getattr(_this_thread, "tower_precision", None) != settings.precision:
        _this_thread.tower = ImageTower(str(settings.precision))
        _this_thread.tower_precision = settings.precision
    return _this_thread.tower


def personal_tables(workspace: Workspace) -> list[Parts]:
    """Every stage's tables that describe the people in photos."""
    return [table for stage in PersonsStage.__subclasses__() for table in stage.tables(workspace)]


def personal_fields() -> set[str]:
    return {name for stage in PersonsStage.__subclasses__() for name in stage.personal}
