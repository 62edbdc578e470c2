"""Finds the faces that a caption gives to one person, and that are plainly another, well-known one."""

import re
from dataclasses import dataclass

import numpy as np

from wdw_core.model.arrays import Floats, Ints, best_rows, owners_of
from wdw_core.model.assignments import Assignments
from wdw_core.model.identities import NameArray
from wdw_core.model.recognition import SURE, FaceClassifier
from wdw_core.model.shard import Shard
from wdw_core.text.named import Named
from wdw_core.text.spellings import are_near

_CAPTION_IS_RIGHT = 0.2
"""The well-known name was itself learned from captions, and may be the mistaken one."""
_REASON = re.compile(r"Captioned as (.*), but looks like (.*)\.", re.DOTALL)


@dataclass(frozen=True)
class Doubts:
    reason: Floats
    """(persons,) of text, or None."""
    limit: Floats
    """(persons,): the most confidence that the caption's name can have."""


def reason(captioned: Named | str, seen: Named | str) -> str:
    return f"Captioned as {captioned}, but looks like {seen}."


def names_in(reason: str) -> tuple[str, ...]:
    """The two people of a `reason`, as it writes them."""
    found = _REASON.fullmatch(reason)
    assert found
    return found.groups()


def find_doubts(
    classifier: FaceClassifier | None,
    shared_names: set[str],
    shard: Shard,
    found: Assignments,
    of_pairs: NameArray,
) -> Doubts:
    links, persons = shard.links, shard.persons
    doubts = Doubts(np.full(len(persons.box), None), np.ones(len(persons.box)))
    if not classifier:
        return doubts
    # EM leaves the plainest mistakes unlinked. The caption then seems to mean its photo's largest face.
    is_open = ~np.isin(links.person, links.person[found.best]) & ~np.isin(links.pair, links.pair[found.best])
    judged = np.concatenate([found.best, np.intersect1d(_subjects(shard), np.flatnonzero(is_open))])
    judged = np.setdiff1d(judged, np.append(shard.pinned, shard.forbidden))
    judged = judged[
        ~classifier.is_well_known_as(persons.face[links.person[judged]], of_pairs[links.pair[judged], 1])
    ]
    labels, chances = classifier.well_known(persons.face[links.person[judged]])
    is_other = (chances >= SURE) & (labels[:, 1] != of_pairs[links.pair[judged], 1])
    linked_in = links.document[found.best]
    for link, label in zip(judged[is_other], labels[is_other], strict=True):
        captioned, seen = (
            Named(name, name_id, name in shared_names)
            for name, name_id in (of_pairs[links.pair[link]], label)
        )
        # A face that is the same as another's in the photo is a likeness, and no mistake of the caption.
        beside = of_pairs[links.pair[found.best[linked_in == links.document[link]]], 1]
        is_named = any(
            classifier.is_one_person(seen.name_id, other) for other in (*beside, captioned.name_id)
        )
        if not is_named and not are_near(captioned.name, seen.name):
            person = links.person[link]
            doubts.reason[person], doubts.limit[person] = reason(captioned, seen), _CAPTION_IS_RIGHT
    return doubts


def _subjects(shard: Shard) -> Ints:
    """The link of each document's largest face with the first name that its caption shows."""
    links, pairs = shard.links, shard.pairs
    largest = best_rows(owners_of(shard.documents.person_count), shard.persons.size)
    shown = np.flatnonzero(pairs.pictured & ~pairs.background)
    first = shown[np.unique(owners_of(shard.documents.pair_count)[shown], return_index=True)[1]]
    return np.flatnonzero(np.isin(links.person, largest) & np.isin(links.pair, first))
