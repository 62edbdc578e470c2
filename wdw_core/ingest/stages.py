"""The stages that work item by item: what each has left to do, and how it does one batch.

A stage stores its results by key. What is stored is never done again; what failed is not stored.
"""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import pyarrow as pa

from wdw_core.captions.pairs import Reading
from wdw_core.errors import Reason, UnusableError
from wdw_core.ingest.documents import entries, listed_documents
from wdw_core.ingest.known_names import follow_roster, known_names
from wdw_core.ingest.networks import image_tower_for, vision_for
from wdw_core.ingest.photos import photo_id_of, read_known_photo
from wdw_core.ingest.watchdog import Watchdog
from wdw_core.keys import KEY_DIGITS
from wdw_core.sources.files.photos import read_photo
from wdw_core.vision.turns import TurnedPhoto
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.pictures import boxes_around
from wdw_core.workspace.progress import Progress, recall, remember
from wdw_core.workspace.rows import Row, box_of, photo_row, reading_row
from wdw_core.workspace.sql import column_of
from wdw_core.workspace.tables import Parts, dataset, is_among, stamp_of
from wdw_core.workspace.vectors import aligned, vectors_row

if TYPE_CHECKING:
    import pyarrow.dataset as ds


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
        tables = {"entries": entries(self.workspace), "done": self.results.keys()} | self._inputs()
        with self.workspace.database(**tables) as database:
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


class DocumentStage(Stage):
    """A stage whose items come from the documents, with keys that start with their photo's.

    Once it is marked as done, the next plan reads only the documents that have come since, or that failed.
    """

    def mark_done(self) -> None:
        remember(
            self.workspace,
            self.results.path.name,
            {
                "documents": [*map(stamp_of, self.workspace.documents.files())],
                "results": [*map(stamp_of, self.results.files())],
                "waiting": sorted({key[:KEY_DIGITS] for key in self._waiting()}),
            },
        )

    def _waiting(self) -> list[str]:
        """The keys that the next run must try again."""
        return self.workspace.failures(self.results).distinct("key")

    def _inputs(self) -> dict[str, "ds.Dataset | pa.Table"]:
        """`documents` and `done`, cut down to the photos that may lack a result."""
        import pyarrow.dataset as ds

        mark, table = recall(self.workspace, self.results.path.name), self.workspace.documents
        if not mark or not {*mark["results"]} <= {
            *map(stamp_of, self.results.files())
        }:  # Rows may have gone.
            return {}
        new = [part for part in table.files() if stamp_of(part) not in mark["documents"]]
        documents = ds.dataset([dataset(new, table.schema), table.around(mark["waiting"])])
        photo_ids = documents.to_table(["photo_id"])["photo_id"]
        done = Parts(self.results.path, self.results.keys().schema).around(photo_ids)
        return {"documents": documents, "done": done}


class PhotoStage(Stage):
    """A stage in which a photo that fails, crashes or hangs is skipped, and the others go on."""

    @abstractmethod
    def work_on(self, item: Row) -> Row: ...

    def work(self, items: list[Row]) -> list[Row | UnusableError]:
        outcomes: list[Row | UnusableError] = []
        with closing(Watchdog()) as watchdog:
            for item in items:
                try:
                    with watchdog.watching(self.workspace.scratch / f"{item['key']}.tally"):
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
class PersonsStage(PhotoStage, DocumentStage):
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
    wanted = """
        SELECT photo_id AS key, list_sort(list(DISTINCT location)) AS locations FROM (
            FROM documents ANTI JOIN done USING (photo_id)
            UNION ALL
            FROM documents SEMI JOIN untried USING (photo_id) SEMI JOIN listed USING (document_id)
        ) GROUP BY photo_id ORDER BY locations
    """

    @property
    def results(self) -> Parts:
        return self.workspace.photos

    @staticmethod
    def tables(workspace: Workspace) -> Iterable[Parts]:
        return workspace.photos_by_model().values()

    def _inputs(self) -> dict[str, "ds.Dataset | pa.Table"]:
        tables = {"untried": self._untried(), "listed": listed_documents(self.workspace).dataset()}
        # While photos of format 1 are untried, any stored document may be wanted.
        return tables if len(tables["untried"]) else super()._inputs() | tables

    def _untried(self) -> pa.Table:
        """The photos of format 1 with no face. Of the persons, only one side of the box is read."""
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        found = [pa.table({"photo_id": pa.array([], pa.string())})]
        for part in self.results.files():
            with pq.ParquetFile(part) as file:
                if "turn" in file.schema_arrow.names and not file.read(["turn"], False)["turn"].null_count:
                    continue
                rows = file.read(["photo_id", "turn", "persons.list.element.x0"])
                is_old = pc.field("turn").is_null() if "turn" in rows.column_names else pc.scalar(True)
                is_empty = pc.list_value_length(pc.field("persons")) == 0
                found.append(rows.filter(is_old & is_empty).select(["photo_id"]))
        return pa.concat_tables(found)

    def plan(self) -> int:
        self._drop_superseded()  # The last run may have been interrupted.
        return super().plan()

    def compact(self) -> None:
        self._drop_superseded()
        super().compact()

    def _drop_superseded(self) -> None:
        """Deletes the rows of format 1 whose photos have been done again."""
        turns = self.results.read(self._untried()["photo_id"], ["photo_id", "turn"])
        if photo_ids := turns.drop_null()["photo_id"].to_pylist():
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

    def _inputs(self) -> dict[str, "ds.Dataset | pa.Table"]:
        tables = super()._inputs()
        with self.workspace.database(**{"done": self.results.keys()} | tables) as database:
            photo_ids = column_of(database, "SELECT photo_id FROM documents ANTI JOIN done USING (photo_id)")
        return tables | {"seen": boxes_around(self.workspace.photos, photo_ids)}

    def _waiting(self) -> list[str]:
        """A photo that could not be looked at has not been tried here."""
        return [*super()._waiting(), *self.workspace.failures(self.workspace.photos).distinct("key")]

    def plan(self) -> int:
        self._follow_face_model()
        return super().plan()

    def _follow_face_model(self) -> None:
        """Moves stored vectors to the current boxes. A photo with a new face is done again."""
        tables = [self.results, self.workspace.photos]
        progress = Progress(self.workspace, "boxes-of-vectors", tables, self.workspace.settings.vision_key)
        photo_ids = progress.new_photos()
        stored, seen = (boxes_around(table, photo_ids) for table in tables)
        with self.workspace.database(stored=stored, seen=seen) as database:
            persons = dict(database.sql(self._OTHER_BOXES).fetchall())

        def moved(row: Row) -> Row | None:
            row = aligned(row, [box_of(person) for person in persons[row["photo_id"]]])
            return row if all(person["vector"] for person in row["persons"]) else None

        if persons:
            self.results.rewrite(is_among("photo_id", persons), moved)
        progress.mark_done()

    def work(self, items: list[Row]) -> list[Row | UnusableError]:
        image_tower_for(self.workspace.settings)  # If the network fails to load, no photo is to blame.
        return super().work(items)

    def work_on(self, item: Row) -> Row:
        data, listed_turn = read_known_photo(item["key"], item["locations"])
        photo, boxes = TurnedPhoto(data, item["turn"] or listed_turn), list(map(box_of, item["persons"]))
        vectors = image_tower_for(self.workspace.settings).see(photo, boxes)
        return self.without_forgotten(vectors_row(vectors, boxes) | {"photo_id": item["key"]})


class Parse(DocumentStage):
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


def personal_tables(workspace: Workspace) -> list[Parts]:
    """Every stage's tables that describe the people in photos."""
    return [table for stage in PersonsStage.__subclasses__() for table in stage.tables(workspace)]


def personal_fields() -> set[str]:
    return {name for stage in PersonsStage.__subclasses__() for name in stage.personal}
