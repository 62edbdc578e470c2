"""Reading the current result."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from wdw_core.errors import WdwError
from wdw_core.model.options import LearningOptions
from wdw_core.store import schemas
from wdw_core.store.parts import dataset
from wdw_core.store.workspace import Settings, Workspace

TABLES = {"annotations": schemas.ANNOTATIONS, "pairs": schemas.PAIRS, "skipped": schemas.SKIPPED}
CURRENT = "current"
SUMMARY = "summary.json"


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

    @property
    def options(self) -> LearningOptions:
        return LearningOptions(
            **{option.name: self.learning[option.name] for option in fields(LearningOptions)}
        )


def has_result(workspace: Workspace) -> bool:
    return (workspace.root / CURRENT).exists()


def current_result(workspace: Workspace) -> Path:
    """Resolved, so that a reader keeps to one result while the next is switched in."""
    if not has_result(workspace):
        raise WdwError(f"{workspace.root} has no result yet. `wdw run` makes one.")
    return (workspace.root / CURRENT).resolve()


def read_summary(result: Path) -> Summary:
    return Summary(**json.loads((result / SUMMARY).read_bytes()))


def reusable(workspace: Workspace, result: Path | None) -> Path:
    """The result, if its model can judge the faces that the workspace describes now."""
    if result is None:
        raise WdwError(f"{workspace.root} has no model yet. Run once without --no-learn.")
    learned_on = Settings(**read_summary(result).settings)
    if learned_on.vision_key != workspace.settings.vision_key:
        raise WdwError(
            f"The model was learned on other face descriptors ({learned_on.vision_key}, not "
            f"{workspace.settings.vision_key}). Run once without --no-learn."
        )
    return result


def first_skipped(result: Path, reason: str, count: int) -> list[dict[str, str]]:
    import pyarrow.compute as pc

    skipped = dataset(result / "skipped.parquet", schemas.SKIPPED)
    return skipped.head(count, filter=pc.field("reason") == reason).to_pylist()
