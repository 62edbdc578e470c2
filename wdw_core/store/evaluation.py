"""Annotations against a truth file."""

from collections import Counter, defaultdict
from dataclasses import dataclass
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
    name, verb = (
        (("mention", "mention"), ("verb", "verb"))
        if pairs is not None
        else (("identity", "name"), ("action", "verb"))
    )
    judged = [match for match in matches if pairs is not None or match.true.get("identity")]
    named = [match for match in judged if match.given.get("name")]
    measures = {"found": [(match, bool(match.given)) for match in matches]}
    if any(name[0] in match.true for match in matches):
        measures |= {
            "name_accuracy": [(match, match.agrees(*name)) for match in judged],
            "name_precision": [(match, match.agrees(*name)) for match in named],
            "name_recall": [(match, match.agrees(*name)) for match in judged if match.true.get(name[0])],
            "sure_precision": [
                (match, match.agrees(*name)) for match in named if match.given["confidence"] >= _SURE
            ],
        }
    if any(verb[0] in match.true for match in matches):
        measures |= {
            "verb_accuracy": [(match, match.agrees(*verb)) for match in judged],
            "verb_precision": [(match, match.agrees(*verb)) for match in judged if match.given.get("verb")],
            "verb_recall": [(match, match.agrees(*verb)) for match in judged if match.true.get(verb[0])],
            "name_and_verb_accuracy": [
                (match, match.agrees(*name) and match.agrees(*verb)) for match in judged
            ],
        }
    figures = {
        title: share(
            np.array([right for _, right in outcomes]), np.array([match.photo for match, _ in outcomes])
        )
        for title, outcomes in measures.items()
    }
    right, confidence = (
        np.array([(match.agrees(*name), match.given["confidence"]) for match in named]).reshape(-1, 2).T
    )
    return Evaluation(
        len(matches),
        {title: figure for title, figure in figures.items() if figure},
        _by_person(judged, name),
        reliability(right, confidence),
    )


def match_people(
    truth: Path, annotations: pa.Table, pairs: pa.Table | None, only_multiple: bool = False
) -> list[Match]:
    documents: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in annotations.to_pylist():
        for key in {row["file_name"], PurePosixPath(row["file_name"]).name}:
            documents[key][row["document_id"]].append(row)
    pair_counts = Counter([] if pairs is None else pairs["document_id"].to_pylist())
    matches = []
    for number, file_name, people in _read_truth(truth):
        for document, rows in (
            documents.get(file_name) or documents.get(PurePosixPath(file_name).name) or {"": []}
        ).items():
            if not only_multiple or len(rows) > 1 or pair_counts[document] > 1:
                matches += [
                    Match(number, *pair) for pair in zip(people, _detections(people, rows), strict=True)
                ]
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
