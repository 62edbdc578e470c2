"""The training set of naive Bayes: photos labelled by their subfolder, or by the workspace's verbs."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from wdw_core.bags.naive_bayes import FOLDS, folds_of
from wdw_core.bags.storage import schemas
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.errors import Reason, WdwError
from wdw_core.sources.crawls import check_usable
from wdw_core.sources.files.trees import LocalTree
from wdw_core.sources.folders import Folder, walk
from wdw_core.text.safe import valid_utf8
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.opening import open_workspace
from wdw_core.workspace.sql import connect
from wdw_core.workspace.tables import Parts

_MOST_VERBS = 20

_BY_SUBFOLDER = "SELECT DISTINCT photo_id, split_part(file_name, '/', 1) AS label FROM documents"
_BY_VERB = """
SELECT DISTINCT ON (photo_id) photo_id, verb_class AS label FROM annotations WHERE verb_class IS NOT NULL
ORDER BY photo_id, confidence DESC, verb_class
"""
_COMMON_VERBS = f"""
SELECT label FROM ({_BY_VERB}) GROUP BY label HAVING count(*) >= {FOLDS}
ORDER BY count(*) DESC, label LIMIT {_MOST_VERBS}
"""
_IN_NO_CLASS = f"""
FROM skipped UNION
SELECT file_name, '{Reason.UNUSED_FILE}', 'it lies in no subfolder, so it has no class', source
FROM documents WHERE NOT contains(file_name, '/') ORDER BY ALL
"""


@dataclass(frozen=True)
class TrainingSet:
    words: StoredWords
    classes: list[str]

    @property
    def table(self) -> Parts:
        return Parts(self.words.collection.store.scratch / "examples", schemas.EXAMPLES)


def classes_of(workspace: Path, train: str | None) -> list[str]:
    """Returns the training folder's subfolders. With no folder, returns the workspace's commonest verbs."""
    return _subfolders(train) if train else _verbs(open_workspace(workspace))


def list_examples(words: StoredWords, classes: list[str]) -> TrainingSet:
    collection = words.collection
    tables = {"done": words.stored.keys(), "classes": pa.table({"label": classes})}
    if collection.source:
        with collection.database(skipped=collection.skipped) as database:
            collection.skipped.write(database.sql(_IN_NO_CLASS).to_arrow_reader())
    else:
        tables["annotations"] = collection.store.result.annotations
    with collection.database(**tables) as database:
        rows = database.sql(
            f"FROM ({_BY_SUBFOLDER if collection.source else _BY_VERB})"
            " SEMI JOIN done USING (photo_id) SEMI JOIN classes USING (label) ORDER BY ALL"
        ).to_arrow_table()
    if empty := sorted({*classes} - {*rows["label"].unique().to_pylist()}):
        raise WdwError(f"The class {empty[0]} has no usable photo. {collection.skipped.path} says why.")
    labels = numbers(pc.index_in(rows["label"], pa.array(classes)))
    examples = TrainingSet(words, classes)
    examples.table.append(pa.table([rows["photo_id"], labels, folds_of(labels)], schema=schemas.EXAMPLES))
    return examples


def _subfolders(train: str) -> list[str]:
    paths = [folder.path for folder in walk(LocalTree(Path(train))) if isinstance(folder, Folder)]
    names = sorted(path for path in paths if path and "/" not in path)
    if len(names) < 2:
        raise WdwError(f"{train} needs a subfolder for each of two or more classes, and has {len(names)}.")
    for name in names:
        try:
            check_usable(str(Path(train, name)))
        except WdwError as error:
            raise WdwError(f"The class {valid_utf8(name)} is empty: {error}") from error
    return [valid_utf8(name) for name in names]


def _verbs(workspace: Workspace) -> list[str]:
    with connect(annotations=workspace.result.annotations) as database:
        verbs = sorted(verb for (verb,) in database.sql(_COMMON_VERBS).fetchall())
    if len(verbs) < 2:
        raise WdwError(
            f"{workspace.root} needs two verbs with {FOLDS} photos each to train on, and has {len(verbs)}. "
            "Name a training folder with --train."
        )
    return verbs
