"""A result: the folder with the annotations, pairs, skipped files, model and summary of one learning."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from wdw_core.atomic import replacing
from wdw_core.keys import key_of
from wdw_core.model.options import LearningOptions
from wdw_core.workspace import schemas
from wdw_core.workspace.document_table import DocumentTable
from wdw_core.workspace.tables import StoredTable

ID_DIGITS = 12


@dataclass(frozen=True)
class Summary:
    photos: int
    documents: int
    people: int
    named: int
    with_verb: int
    names: int
    skipped: dict[str, int]
    settings: dict[str, Any]
    """The workspace's, when the result was made."""
    learning: dict[str, Any]
    """The options, and each iteration's objective."""
    mining_forbidden: int = 0
    """Photos in use whose metadata forbids data mining."""
    recognized: int = 0
    """The named people whom no caption names."""
    face_groups: int = 0
    doubted: int = 0
    """The faces that look like somebody else than their caption says."""
    with_action: int = 0
    without_vectors: int = 0
    """With --actions, the photos that were looked at once, but could not be read for their vectors."""
    inputs_id: str = ""
    documents_digest: str = ""
    """The XOR of the documents' hashes, from which the next run computes its own."""
    result_id: str = ""
    """From the inputs, corrections, settings and release."""
    changes: dict[str, int] = field(default_factory=dict)
    """How many of each kind the last run made."""

    @property
    def options(self) -> LearningOptions:
        names = {option.name for option in fields(LearningOptions)}
        return LearningOptions(**{name: value for name, value in self.learning.items() if name in names})


@dataclass(frozen=True)
class Result:
    """A published result or a draft. Its files never change, so results share them by hard links."""

    folder: Path

    @property
    def annotations(self) -> StoredTable:
        return StoredTable(self.folder / "annotations.parquet", schemas.ANNOTATIONS)

    @property
    def pairs(self) -> StoredTable:
        return StoredTable(self.folder / "pairs.parquet", schemas.PAIRS)

    @property
    def skipped(self) -> StoredTable:
        return StoredTable(self.folder / "skipped.parquet", schemas.SKIPPED)

    @property
    def namesakes(self) -> StoredTable:
        """The names that several people have."""
        return StoredTable(self.folder / "namesakes.parquet", schemas.NAMES)

    @property
    def roster(self) -> StoredTable:
        """The roster's rows that are somebody in this result, each with their `name_id`."""
        return StoredTable(self.folder / "roster.parquet", schemas.ROSTER)

    @property
    def documents(self) -> DocumentTable:
        """The workspace's documents as they were when the result was learned."""
        return DocumentTable(self.folder / "documents.parquet", schemas.DOCUMENTS)

    @property
    def changes(self) -> StoredTable:
        """What the last run changed."""
        return StoredTable(self.folder / "changes.parquet", schemas.CHANGES)

    @property
    def effects(self) -> Path:
        """What the corrections did to each part. A result of format 1 has none."""
        return self.folder / "effects.json"

    @property
    def tables(self) -> dict[str, StoredTable]:
        return {"annotations": self.annotations, "pairs": self.pairs, "skipped": self.skipped}

    @property
    def uncorrected(self) -> "Result":
        """The annotations and pairs without corrections. They are kept so that an undo shows at once."""
        return Result(self.folder / "uncorrected")

    @property
    def constrained(self) -> StoredTable:
        """The annotations of corrected photos, as EM gave them under those corrections."""
        return StoredTable(self.uncorrected.folder / "bound.parquet", schemas.CONSTRAINED)

    @property
    def prints(self) -> StoredTable:
        """The hashes by which a run that does not learn finds the copies of its new photos."""
        return StoredTable(self.uncorrected.folder / "prints.parquet", schemas.PRINTS)

    @property
    def problems(self) -> StoredTable:
        """The skipped documents by photo, each with the key of any stage's row that it `awaits`."""
        return StoredTable(self.uncorrected.folder / "problems.parquet", schemas.PROBLEMS)

    @property
    def model_rows(self) -> tuple[StoredTable, StoredTable, StoredTable]:
        """The tables that a learning writes, and from which the corrected ones are made."""
        return self.uncorrected.annotations, self.uncorrected.pairs, self.constrained

    @property
    def model_folder(self) -> Path:
        return self.folder / "model"

    @property
    def summary(self) -> Summary:
        stored = json.loads((self.folder / "summary.json").read_bytes())
        return Summary(**stored if "result_id" in stored else stored | _ids_of_format_1(stored))

    def write_summary(self, summary: Summary) -> None:
        with replacing(self.folder / "summary.json") as draft:
            draft.write_text(json.dumps(asdict(summary), indent=2) + "\n")


def _ids_of_format_1(summary: dict[str, Any]) -> dict[str, str]:
    """It stored no id. Its counts, settings and objectives tell its results apart."""
    return {"inputs_id": key_of(summary), "result_id": key_of(summary)[:ID_DIGITS]}
