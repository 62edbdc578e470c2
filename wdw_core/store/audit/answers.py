"""What reviewers say of a sample's names. An answer changes no name, and a correction is no answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from wdw_core.errors import WdwError
from wdw_core.sources.manifests.columns import column_key
from wdw_core.sources.manifests.records import as_file, place_in, read_records
from wdw_core.store.audit.samples import read_sample
from wdw_core.text.typed import is_null_marker
from wdw_core.workspace.layout import Workspace

RIGHT, WRONG, UNSURE = "right", "wrong", "unsure"
_MEANINGS = {
    **dict.fromkeys((RIGHT, "correct", "yes", "y", "true", "1", "1.0"), RIGHT),
    **dict.fromkeys((WRONG, "incorrect", "no", "n", "false", "0", "0.0"), WRONG),
    **dict.fromkeys((UNSURE, "unknown", "cannot tell", "?"), UNSURE),
}


@dataclass(frozen=True)
class Answer:
    item: object
    text: object
    audit_id: str | None = None
    place: str = ""
    """Where it was read, for messages."""


def read_answers(path: Path) -> Iterator[Answer]:
    """Reads a table of `item` and `answer`. Its `audit` column, if it has one, says which sample is meant."""
    file = as_file(path)
    for number, record in read_records(file, {"item", "answer"}):
        place = f"{place_in(file, number)}: "
        if isinstance(record, str):
            raise WdwError(place + record)
        cells = {column_key(column): cell for column, cell in record.items()}
        if not {"item", "answer"} <= cells.keys():
            raise WdwError(f"{place}a row needs an item and an answer, as `wdw audit --csv` writes them")
        if not is_null_marker(cells["answer"]):
            audit_id = str(cells.get("audit") or "").strip().lower() or None
            yield Answer(cells["item"], cells["answer"], audit_id, place)


def record_answers(workspace: Workspace, audit_id: str | None, answers: Iterable[Answer], author: str) -> str:
    """Stores all the answers, or none if one is invalid. Returns the id of their audit.

    With no `audit_id`, that is the audit that the answers name, or else the latest.
    """
    if not (answers := list(answers)):
        raise WdwError(f"There are no answers. Fill in {RIGHT}, {WRONG} or {UNSURE} for some items.")
    audit_id = audit_id or next((answer.audit_id for answer in answers if answer.audit_id), None)
    sample, meanings = read_sample(workspace, audit_id), dict[int, str]()
    last = sample.items[-1]["item"]
    for answer in answers:
        if answer.audit_id and answer.audit_id != sample.audit_id:
            raise WdwError(f"{answer.place}this is of audit {answer.audit_id[:40]!r}, not {sample.audit_id}")
        item = str(answer.item).strip().removesuffix(".0")
        if not (item.isdecimal() and len(item) < 10 and 1 <= int(item) <= last):
            raise WdwError(f"{answer.place}the item is a number from 1 to {last}, not {item[:40]!r}")
        if not (meaning := _MEANINGS.get(" ".join(str(answer.text).lower().split()).rstrip(".!"))):
            text = str(answer.text)[:40]
            raise WdwError(f"{answer.place}the answer is {RIGHT}, {WRONG} or {UNSURE}, not {text!r}")
        if meanings.setdefault(int(item), meaning) != meaning:
            raise WdwError(f"{answer.place}item {item} has two different answers")
    said = {"audit_id": sample.audit_id, "author": author, "time": datetime.now(UTC)}
    workspace.check_is_writable()
    workspace.audit_answers.append([said | {"item": item, "answer": text} for item, text in meanings.items()])
    return sample.audit_id
