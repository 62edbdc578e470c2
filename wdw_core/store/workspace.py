"""Where everything lies in a workspace, and who may write to it."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from filelock import BaseFileLock, FileLock, Timeout

from wdw_core.errors import WdwError, WorkspaceBusyError
from wdw_core.keys import key_of
from wdw_core.store import schemas
from wdw_core.store.parts import Parts, dataset, replacing

if TYPE_CHECKING:
    import pyarrow.dataset as ds

_SETTINGS = "workspace.json"
_LOCK = ".lock"
_OWNER_ONLY = 0o700  # Face descriptors are personal data.
_LEAST_FREE_BYTES = 16_000_000


@dataclass(frozen=True)
class Settings:
    format: int = schemas.FORMAT_VERSION
    faces: str | None = None
    precision: str | None = None
    vision_version: int | None = None
    parser_version: int | None = None
    skips_no_mining: bool = False

    @property
    def vision_key(self) -> str:
        """Descriptors can be compared only if this is the same."""
        return f"{self.faces}-{self.precision}-{self.vision_version}"


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings

    @classmethod
    def open(cls, root: Path | str) -> Self:
        path = Path(root, _SETTINGS)
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > schemas.FORMAT_VERSION:
                raise WdwError(
                    f"{root} has format {stored['format']}, and this release reads up to "
                    f"{schemas.FORMAT_VERSION}. Upgrade whos-doing-what."
                )
            workspace = cls(Path(root).resolve(), Settings(**stored))
        except FileNotFoundError:
            raise WdwError(f"{root} is not a workspace. `wdw run` makes one.") from None
        except (ValueError, KeyError, TypeError) as error:
            raise WdwError(f"{path} is damaged: {error}") from error
        # The result of an earlier format can be read as it is, so a read-only copy still opens.
        if workspace.settings.format < schemas.FORMAT_VERSION and os.access(root, os.W_OK):
            from wdw_core.store.migration import migrate

            return cls(workspace.root, migrate(workspace).settings)
        return workspace

    @classmethod
    def open_or_create(cls, root: Path | str) -> Self:
        root = Path(root).resolve()
        if (root / _SETTINGS).exists():
            return cls.open(root)
        if any(not path.name.startswith(".") for path in root.glob("*")):
            raise WdwError(f"{root} holds other files. Choose a new or empty folder for the workspace.")
        root.mkdir(mode=_OWNER_ONLY, parents=True, exist_ok=True)
        try:
            root.chmod(_OWNER_ONLY)
        except PermissionError:
            raise WdwError(
                f"{root} is another user's, so it cannot be closed to others. Choose a new folder inside it."
            ) from None
        return cls(root, Settings()).save()

    @classmethod
    @contextmanager
    def writing(cls, root: Path | str, create: bool = False) -> Iterator[Self]:
        """Holds the workspace for this process. The lock dies with the process."""
        root = (cls.open_or_create(root) if create else cls.open(root)).root
        _check_space(root)
        lock = FileLock(root / _LOCK, timeout=0, thread_local=False, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise WorkspaceBusyError(
                f"Another run is using {root}. Try again when it has finished."
            ) from None
        try:
            workspace = cls.open(root)
            shutil.rmtree(workspace.scratch, ignore_errors=True)
            yield workspace
        except Exception:
            # Arrow, DuckDB and Prefect each have their own way of saying so.
            _check_space(root)
            raise
        finally:
            shutil.rmtree(root / "scratch", ignore_errors=True)
            lock.release()

    def save(self, settings: Settings | None = None) -> Self:
        workspace = replace(self, settings=settings or self.settings)
        with replacing(self.root / _SETTINGS) as draft:
            draft.write_text(json.dumps(asdict(workspace.settings), indent=2) + "\n")
        return workspace

    @property
    def scratch(self) -> Path:
        """What one run's stages hand each other."""
        return self.root / "scratch"

    @property
    def documents(self) -> Path:
        return self.root / "documents.parquet"

    @property
    def unread(self) -> Path:
        """The rows and files that gave no document when their source was last read."""
        return self.root / "stages" / "unread.parquet"

    @property
    def files(self) -> Parts:
        return Parts(self.root / "stages" / "files", schemas.FILES)

    @property
    def photos(self) -> Parts:
        return Parts(self.root / "stages" / f"photos-{self.settings.vision_key}", schemas.PHOTOS)

    def photos_by_model(self) -> dict[str, Parts]:
        """The photos table of each face model that the workspace has used, by its `vision_key`."""
        folders = (path for path in self.root.glob("stages/photos-*") if not path.name.endswith("-failures"))
        return {path.name.removeprefix("photos-"): Parts(path, schemas.PHOTOS) for path in sorted(folders)}

    def pictures(self) -> "ds.Dataset":
        """The size, perceptual hash and face boxes of each photo, once for each face model that saw it."""
        parts = [part for table in self.photos_by_model().values() for part in table.files()]
        return dataset(parts, schemas.PICTURES)

    @property
    def new_documents(self) -> Path:
        """The ids of the documents that have not yet been compared with those that they may replace."""
        return self.root / "stages" / "new-documents.parquet"

    @property
    def readings(self) -> Parts:
        return Parts(self.root / "stages" / f"readings-{self.settings.parser_version}", schemas.READINGS)

    def failures(self, stage: Parts) -> Parts:
        """What the stage could not do in its last run, and will try again."""
        return Parts(stage.folder.with_name(f"{stage.folder.name}-failures"), schemas.FAILURES)

    @property
    def corrections(self) -> Parts:
        return Parts(self.root / "corrections.parquet", schemas.CORRECTIONS)

    @property
    def tombstones(self) -> Parts:
        return Parts(self.root / "tombstones.parquet", schemas.TOMBSTONES)

    @property
    def erasure_mark(self) -> Path:
        """Exists while the model, or an earlier result, may hold faces that have been taken out."""
        return self.root / ".erasing"

    @property
    def publishing(self) -> BaseFileLock:
        """Held for the moment that it takes to switch the result. Corrections need no more."""
        return FileLock(self.root / ".publishing", is_singleton=True)

    @property
    def prefect_home(self) -> Path:
        """The history of the runs that used a local Prefect server."""
        return self.root / "prefect"

    @property
    def sheet_key(self) -> str:
        """The key of this workspace's pictures among a Prefect server's artifacts."""
        return f"results-{key_of(str(self.root))[:8]}"

    @property
    def verb_classes(self) -> Path | None:
        path = self.root / "verb-classes.txt"
        return path if path.exists() else None


def _check_space(root: Path) -> None:
    if shutil.disk_usage(root).free < _LEAST_FREE_BYTES:
        raise WdwError(f"The disk of {root} is full. Nothing stored is lost: free some space and run again.")
