"""Where everything lies in a workspace."""

import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import duckdb
import pyarrow as pa
from filelock import BaseFileLock, FileLock

from wdw_core.atomic import replacing
from wdw_core.errors import WdwError
from wdw_core.keys import key_of
from wdw_core.vision.options import VECTORS_VERSION
from wdw_core.workspace import schemas
from wdw_core.workspace.document_table import DocumentTable
from wdw_core.workspace.results import Result
from wdw_core.workspace.sql import connect
from wdw_core.workspace.tables import JournalledParts, Parts, StoredTable, dataset

if TYPE_CHECKING:
    import pyarrow.dataset as ds

SETTINGS_FILE = "workspace.json"
SNAPSHOT_FILE = "snapshot.json"


@dataclass(frozen=True)
class Settings:
    format: int = schemas.FORMAT_VERSION
    faces: str | None = None
    precision: str | None = None
    vision_version: int | None = None
    parser_version: int | None = None
    skips_no_mining: bool = False
    actions: bool = False
    """Whether runs compute, and learning uses, SigLIP's vectors."""

    @property
    def vision_key(self) -> str:
        """Names the face model. Descriptors can be compared only if this is the same."""
        return f"{self.faces}-{self.precision}-{self.vision_version}"


@dataclass(frozen=True)
class Snapshot:
    name: str
    taken: str
    tombstones: int
    """How many of the workspace's tombstones have been applied to it."""
    forgotten: str | None = None
    """The last day on which `forget` changed it."""

    @property
    def notice(self) -> str | None:
        return self.forgotten and (
            f"The snapshot {self.name} is no longer as it was taken: on {self.forgotten}, "
            "`wdw forget` erased personal data from it."
        )


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings

    def save(self, settings: Settings | None = None) -> Self:
        workspace = replace(self, settings=settings or self.settings)
        with replacing(self.root / SETTINGS_FILE) as draft:
            draft.write_text(json.dumps(asdict(workspace.settings), indent=2) + "\n")
        return workspace

    @property
    def snapshot(self) -> Snapshot | None:
        """Its record, if this folder is a snapshot of another workspace."""
        if not (path := self.root / SNAPSHOT_FILE).exists():
            return None
        return Snapshot(**json.loads(path.read_bytes()) | {"name": self.root.name})  # It may be renamed.

    @property
    def live(self) -> "Workspace":
        """A snapshot's own workspace, which knows who has been forgotten and which photos forbid mining.

        A snapshot that has been copied out of its workspace stands for itself.
        """
        outer = Workspace(self.root.parent.parent, self.settings)
        is_inside = self.root.parent == outer.snapshots and (outer.root / SETTINGS_FILE).exists()
        return outer if self.snapshot and is_inside else self

    @property
    def located_documents(self) -> list[Path]:
        """The files that say where photos lie. A crawl may have moved since a snapshot was taken.

        After a forgetting, a snapshot's photos that the workspace has let go of could show the person.
        """
        is_trusted = (snapshot := self.snapshot) and not snapshot.forgotten
        return self.live.documents.files() + (self.documents.files() if is_trusted else [])

    def mark_as(self, snapshot: Snapshot) -> None:
        with replacing(self.root / SNAPSHOT_FILE) as draft:
            draft.write_text(json.dumps(asdict(snapshot), indent=2) + "\n")

    def check_is_no_snapshot(self) -> None:
        if snapshot := self.snapshot:
            raise WdwError(
                f"{snapshot.name} is a snapshot, which can only be searched, counted and exported."
            )

    def check_is_writable(self) -> None:
        self.check_is_no_snapshot()
        if not os.access(self.root, os.W_OK):
            raise WdwError(
                f"{self.root} is read-only for you, so it can only be searched, counted and exported. "
                "Ask its owner for write access, or work on a copy."
            )

    def database(self, **tables: "StoredTable | ds.Dataset | pa.Table") -> duckdb.DuckDBPyConnection:
        """Opens a database that spills to the scratch folder. `documents` are all, unless they are given."""
        return connect(self.scratch / "spill", **{"documents": self.documents} | tables)

    @property
    def scratch(self) -> Path:
        """Holds the files that one run's steps hand each other."""
        return self.root / "scratch"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def current(self) -> Path:
        """The link to the current result."""
        return self.root / "current"

    @property
    def has_result(self) -> bool:
        return self.current.exists()

    @property
    def result(self) -> Result:
        """The current result. The link is resolved, so a reader keeps to one result during a switch."""
        if not self.has_result:
            raise WdwError(f"{self.root} has no result yet. `wdw run` makes one.")
        return Result(self.current.resolve())

    @property
    def documents(self) -> DocumentTable:
        return DocumentTable(self.root / "documents.parquet", schemas.DOCUMENTS)

    @property
    def unread(self) -> StoredTable:
        """The rows and files that gave no document when their source was last read."""
        return StoredTable(self.root / "stages" / "unread.parquet", schemas.SKIPPED)

    @property
    def listings(self) -> Path:
        """Caches what remote archives hold, in a folder for each source."""
        return self.root / "stages" / "listings"

    def listings_of(self, source: str) -> Path:
        return self.listings / key_of(source)

    @property
    def progress(self) -> Path:
        """Caches which parts each step has been through."""
        return self.root / "stages" / "progress"

    @property
    def encodings(self) -> StoredTable:
        """The encoding that was last given for each source."""
        return StoredTable(self.root / "stages" / "encodings.parquet", schemas.ENCODINGS)

    @property
    def files(self) -> Parts:
        return Parts(self.root / "stages" / "files", schemas.FILES)

    @property
    def photos(self) -> Parts:
        return self._journalled(self.root / "stages" / f"photos-{self.settings.vision_key}", schemas.PHOTOS)

    @property
    def rewritten(self) -> Parts:
        """The photos whose stored persons or readings have changed since the last result."""
        return Parts(self.root / "stages" / "rewritten", schemas.PHOTO_IDS)

    def _journalled(self, path: Path, schema: pa.Schema) -> Parts:
        return Parts(path, schema) if self.snapshot else JournalledParts(path, schema, self.rewritten)

    def photos_by_model(self) -> dict[str, Parts]:
        """The photos table of each face model that the workspace has used, by its `vision_key`."""
        return self._versions("photos", schemas.PHOTOS)

    @property
    def vectors(self) -> Parts:
        return Parts(self.root / "stages" / f"vectors-{VECTORS_VERSION}", schemas.VECTORS)

    @property
    def texts(self) -> Parts:
        """SigLIP's vectors of descriptions and phrases. No text has a name in it."""
        return Parts(self.root / "stages" / f"texts-{VECTORS_VERSION}", schemas.TEXTS)

    def vectors_by_version(self) -> dict[str, Parts]:
        return self._versions("vectors", schemas.VECTORS)

    def _versions(self, stage: str, schema: pa.Schema) -> dict[str, Parts]:
        folders = (
            path for path in self.root.glob(f"stages/{stage}-*") if not path.name.endswith("-failures")
        )
        return {
            path.name.removeprefix(f"{stage}-"): self._journalled(path, schema) for path in sorted(folders)
        }

    def pictures(self) -> "ds.Dataset":
        """The size, perceptual hash and face boxes of each photo, once for each face model that saw it."""
        parts = [part for table in self.photos_by_model().values() for part in table.files()]
        return dataset(parts, schemas.PICTURES)

    @property
    def new_documents(self) -> StoredTable:
        """The ids of the documents that have not yet been compared with those that they may replace."""
        return StoredTable(self.root / "stages" / "new-documents.parquet", schemas.DOCUMENT_IDS)

    @property
    def readings(self) -> Parts:
        return self._journalled(
            self.root / "stages" / f"readings-{self.settings.parser_version}", schemas.READINGS
        )

    def readings_by_version(self) -> dict[str, Parts]:
        return self._versions("readings", schemas.READINGS)

    @property
    def known_names(self) -> StoredTable:
        """The roster's spellings as they were when captions were last parsed."""
        return StoredTable(self.root / "stages" / "known-names.parquet", schemas.NAMES)

    def failures(self, stage: Parts) -> Parts:
        """What the stage could not do in its last run, and will try again."""
        return Parts(stage.path.with_name(f"{stage.path.name}-failures"), schemas.FAILURES)

    @property
    def corrections(self) -> Parts:
        return Parts(self.root / "corrections.parquet", schemas.CORRECTIONS)

    @property
    def tombstones(self) -> Parts:
        return Parts(self.root / "tombstones.parquet", schemas.TOMBSTONES)

    @property
    def roster(self) -> StoredTable:
        return StoredTable(self.root / "roster.parquet", schemas.ROSTER)

    @property
    def snapshots(self) -> Path:
        return self.root / "snapshots"

    @property
    def audit_samples(self) -> Parts:
        return Parts(self.root / "audits" / "samples.parquet", schemas.SAMPLES)

    @property
    def audit_answers(self) -> Parts:
        return Parts(self.root / "audits" / "answers.parquet", schemas.ANSWERS)

    @property
    def bags(self) -> Path:
        """Holds the visual words and the pictures of topics."""
        return self.root / "bags"

    @property
    def topics(self) -> Path:
        return self.root / "topics.parquet"

    @property
    def erasure_mark(self) -> Path:
        """Exists while the model, or an earlier result, may hold faces that have been taken out."""
        return self.root / ".erasing"

    @property
    def publishing(self) -> BaseFileLock:
        """The lock for switching the result. A correction takes only this one, so it works during a run."""
        self.check_is_no_snapshot()
        return FileLock(self.root / ".publishing", is_singleton=True)

    @property
    def prefect_home(self) -> Path:
        """Holds the history of the runs that used a local Prefect server."""
        return self.root / "prefect"

    @property
    def sheet_key(self) -> str:
        """Marks this workspace's contact sheets among a Prefect server's artifacts."""
        return f"results-{key_of(str(self.root))[:8]}"

    @property
    def verb_classes(self) -> Path | None:
        path = self.root / "verb-classes.txt"
        return path if path.exists() else None

    @property
    def own_actions(self) -> Path | None:
        path = self.root / "actions.txt"
        return path if path.exists() else None
