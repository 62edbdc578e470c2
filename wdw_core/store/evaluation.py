"""Scores annotations against a truth file."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from operator import methodcaller
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa

from wdw_core.errors import WdwError
from wdw_core.model.metrics import Estimate, PersonScore, by_person, reliability, share
from wdw_core.sources.manifests.records import read_records
from wdw_core.text.spellings import fold
from wdw_core.workspace.rows import Row, box_of, overlap

_LEAST_OVERLAP = 0.2
_SURE = 0.9


@dataclass(frozen=True)
class Evaluation:
    people: int
    figures: dict[str, Estimate]
    by_person: list[PersonScore]
    reliability: list[tuple[float, float, int]]


@dataclass(frozen=True)
class Match:
    photo: int
    true: Row
    given: Row
    """Empty if the person was not found."""

    def agrees(self, true_column: str, column: str) -> bool:
        return fold(self.true.get(true_column) or "") == fold(self.given.get(column) or "")


def evaluate(
    truth: Path, annotations: pa.Table, pairs: pa.Table | None, only_multiple: bool = False
) -> Evaluation:
    """With no pairs, the photos had no captions, and identities and actions are judged instead."""
    matches = match_people(truth, annotations, pairs, only_multiple)
    # Each is a column of the truth, and the column of the annotations that must agree with it.
    name = ("identity", "name") if pairs is None else ("mention", "mention")
    seen = "action" if "action" in annotations.column_names else "verb"  # Format 1 had no actions.
    verb = ("action", seen) if pairs is None else ("verb", "verb")
    judged = [match for match in matches if pairs is not None or match.true.get("identity")]
    named = [match for match in judged if match.given.get("name")]
    if pairs is not None:  # A recognised face has no mention, so any name on it would count as right.
        named = [match for match in named if match.given["labelled_by"] != "recognition"]
    figures = {"found": _share(matches, lambda match: bool(match.given))}
    has_name, has_verb = methodcaller("agrees", *name), methodcaller("agrees", *verb)
    if any(name[0] in match.true for match in matches):
        figures |= {
            "name_accuracy": _share(judged, has_name),
            "name_precision": _share(named, has_name),
            "name_recall": _share([match for match in judged if match.true.get(name[0])], has_name),
            "sure_precision": _share([m for m in named if m.given["confidence"] >= _SURE], has_name),
        }
    if any(verb[0] in match.true for match in matches):
        figures |= {
            "verb_accuracy": _share(judged, has_verb),
            "verb_precision": _share([match for match in judged if match.given.get(verb[1])], has_verb),
            "verb_recall": _share([match for match in judged if match.true.get(verb[0])], has_verb),
            "name_and_verb_accuracy": _share(judged, lambda match: has_name(match) and has_verb(match)),
        }
    right, confidence = np.array([(has_name(m), m.given["confidence"]) for m in named]).reshape(-1, 2).T
    measured = {title: figure for title, figure in figures.items() if figure}
    return Evaluation(len(matches), measured, _by_person(judged, name), reliability(right, confidence))


def _share(matches: list[Match], is_right: Callable[[Match], bool]) -> Estimate | None:
    return share(np.array(list(map(is_right, matches))), np.array([match.photo for match in matches]))


def match_people(
    truth: Path, annotations: pa.Table, pairs: pa.Table | None, only_multiple: bool = False
) -> list[Match]:
    documents: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in annotations.to_pylist():
        for key in {row["file_name"], PurePosixPath(row["file_name"]).name}:
            documents[key][row["document_id"]].append(row)
    pair_counts = Counter([] if pairs is None else pairs["document_id"].to_pylist())
    matches: list[Match] = []
    for number, file_name, people in _read_truth(truth):
        found = documents.get(file_name) or documents.get(PurePosixPath(file_name).name) or {"": []}
        for document, rows in found.items():
            if not only_multiple or len(rows) > 1 or pair_counts[document] > 1:
                matches += map(Match, repeat(number), people, _detections(people, rows))
    if not any(match.given for match in matches):
        raise WdwError(f"None of the people in {truth} is in the annotations. Were these photos run?")
    return matches


def _read_truth(path: Path) -> list[tuple[int, str, list[Row]]]:
    photos = []
    for number, record in read_records(path, {"filename"}):
        try:
            assert isinstance(record, dict)
            people = [person | {"box": tuple(map(float, person["box"]))} for person in record["people"]]
            assert all(len(person["box"]) == 4 for person in people)
            photos.append((number, str(record["file_name"]), people))
        except (AssertionError, KeyError, TypeError, ValueError):
            raise WdwError(
                f"{path}, line {number}: expected a file_name, and people who each have a box of four numbers"
            ) from None
    return photos


def _detections(people: list[Row], rows: list[Row]) -> list[Row]:
    """Each true person's detection, the best overlaps first."""
    taken: dict[int, int] = {}
    overlaps = [
        (overlap(p["box"], box_of(r)), i, j) for i, p in enumerate(people) for j, r in enumerate(rows)
    ]
    for shared, person, row in sorted(overlaps, reverse=True):
        if shared >= _LEAST_OVERLAP and person not in taken and row not in taken.values():
            taken[person] = row
    return [rows[taken[person]] if person in taken else {} for person in range(len(people))]


def _by_person(matches: list[Match], name: tuple[str, str]) -> list[PersonScore]:
    """A right mention counts as the person's identity, and a wrong one as the name that it became."""
    true = [
        match.true.get(name[0]) and (match.true.get("identity") or match.true[name[0]]) for match in matches
    ]
    true = [text and text.replace("_", " ") for text in true]
    spelt = {fold(text): text for text in true if text}
    given = [
        text if match.agrees(*name) else spelt.get(fold(match.given.get("name") or ""))
        for match, text in zip(matches, true, strict=True)
    ]
    return by_person(true, given)
