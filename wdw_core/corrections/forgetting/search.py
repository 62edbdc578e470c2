"""Finds one person's spellings, mentions and faces in a workspace, so that they can be forgotten."""

from collections import defaultdict
from collections.abc import Callable

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.forgetting.comparison import Comparison
from wdw_core.corrections.forgetting.faces import StoredFace, StoredFaces
from wdw_core.corrections.forgetting.found import Finding, FoundPerson
from wdw_core.corrections.forgetting.subject import Subject, is_full_name, is_variant_or_start
from wdw_core.text.named import Named
from wdw_core.text.spellings import mention_key
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.rows import Row, box_of, overlapping


def find_person(workspace: Workspace, typed: str, known_person: Callable[[str], Named]) -> FoundPerson | None:
    """`known_person` gives whom the typed name means in the result.

    Returns None if they have been forgotten before, and no other name of theirs is left.
    """
    if not (subject := _subject(workspace, typed, known_person)):
        return None
    models = [StoredFaces(*model) for model in workspace.photos_by_model().items()]
    comparisons = [Comparison(subject, stored) for stored in models]
    if aliases := {name_id for comparison in comparisons for name_id in comparison.aliases()}:
        subject = Subject(
            subject.result, subject.decisions, subject.name, subject.ids | aliases, subject.names
        )
        comparisons = [Comparison(subject, stored) for stored in models]
    findings, rows = _findings(comparisons)
    # A wrong name on their face must not pass to a bystander, unless it was swapped with theirs.
    wrong_names = [
        rows[face] | {"box": None}
        for face, found in findings.items()
        if found == Finding.THEIRS and face.photo_id not in subject.photos and rows[face].get("mention")
    ]
    return FoundPerson(
        subject.name,
        sorted(subject.spellings),
        findings,
        [*_pairs_with_boxes(subject), *wrong_names],
        sorted(subject.shared_spellings()),
        sorted({subject.names[name_id] for comparison in comparisons for name_id in comparison.doubles}),
    )


def _subject(workspace: Workspace, typed: str, known_person: Callable[[str], Named]) -> Subject | None:
    decisions, result = Decisions.read(workspace), workspace.result
    listed = result.annotations.read(columns=["name_id", "name"]).group_by(["name_id", "name"]).aggregate([])
    names, tombstones = dict(zip(*listed.drop_null().to_pydict().values(), strict=True)), decisions.tombstones
    if mention_key(typed) in tombstones.spellings:
        left = {
            name_id
            for name_id, name in names.items()
            if is_full_name(name) and is_variant_or_start(name, typed) and not tombstones.is_namesake(name)
        }
        return Subject(result, decisions, typed, left, names) if left else None
    name, _, digits = typed.partition("#")
    if digits and tombstones.may_mean(name) and not any(name_id.startswith(digits) for name_id in names):
        return None
    person = known_person(typed)
    return Subject(result, decisions, person.name, {person.name_id}, names | {person.name_id: person.name})


def _findings(comparisons: list[Comparison]) -> tuple[dict[StoredFace, Finding], dict[StoredFace, Row]]:
    """Each face once, whichever face models found it: its highest finding, and its annotation."""
    by_photo: dict[str, dict[StoredFace, Finding]] = defaultdict(dict)
    rows = {}
    for comparison in comparisons:
        earlier = {photo_id: list(faces) for photo_id, faces in by_photo.items()}
        for face, found in comparison.findings():
            known = earlier.get(face.photo_id, [])
            if (same := overlapping(face.box, [other.box for other in known])) is not None:
                face = known[same]
            by_photo[face.photo_id][face] = max(found, by_photo[face.photo_id].get(face, found))
            rows[face] = comparison.row_of(face)
    return {face: found for photo_id in sorted(by_photo) for face, found in by_photo[photo_id].items()}, rows


def _pairs_with_boxes(subject: Subject) -> list[Row]:
    rows = subject.result.annotations.rows("photo_id", subject.photos)
    boxes = {(row["document_id"], row["person"]): box_of(row) for row in rows}
    return [
        pair | {"box": boxes.get((pair["document_id"], pair["person"]))} for pair in subject.pairs_to_record()
    ]
