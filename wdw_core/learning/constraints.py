"""Turns the decisions on faces into the links that EM must make, or must not."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from wdw_core.corrections.decisions import Decision, Decisions
from wdw_core.corrections.log import Correction
from wdw_core.model.arrays import Floats, Ints, starts_of

Link = tuple[int, int, int]
"""A document, and the ranks of a person and a pair in it."""


@dataclass
class Constraints:
    added: list[tuple[int, str]] = field(default_factory=list)
    """Documents, each with a name that a correction gave and its caption lacks."""
    pinned: dict[Link, Correction] = field(default_factory=dict)
    """Each with its correction. The face joins the centres of the name that this gives."""
    forbidden: list[Link] = field(default_factory=list)
    forgotten: list[Link] = field(default_factory=list)
    """The links that tombstones forbid. No undo lifts these."""


def constraints_of(
    decisions: Decisions,
    photo_ids: list[str],
    boxes: Floats,
    person_count: Ints,
    mentions: list[str],
    pair_count: Ints,
) -> Constraints:
    found, touched = Constraints(), decisions.photo_ids
    first_person, first_pair = starts_of(person_count), starts_of(pair_count)
    for document, photo_id in enumerate(photo_ids):
        if photo_id not in touched:
            continue
        faces = boxes[first_person[document] :][: person_count[document]].tolist()
        names = mentions[first_pair[document] : first_pair[document] + pair_count[document]]
        decided = decisions.of_faces(photo_id, faces, names)
        for face, decision in decided.items():
            if decision.name and decision.pair is None:
                found.added.append((document, decision.name))
                names.append(decision.name)
            if decision.naming:
                pair = len(names) - 1 if decision.pair is None else decision.pair
                found.pinned[document, face, pair] = decision.naming
        for face, (pair, mention) in product(range(len(faces)), enumerate(names)):
            decision = decided.get(face, Decision())
            if decision.is_erased or decisions.tombstones.covers(photo_id, mention):
                found.forgotten.append((document, face, pair))
            elif not decision.allows(mention):
                found.forbidden.append((document, face, pair))
    return found


def link_numbers(links: Iterable[Link], person_count: Ints, pair_count: Ints) -> Ints:
    document, person, pair = np.array(list(links), int).reshape(-1, 3).T
    return starts_of(person_count * pair_count)[document] + person * pair_count[document] + pair
