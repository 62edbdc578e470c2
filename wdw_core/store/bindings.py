"""People's rulings as links that EM must make, or must not."""

from dataclasses import dataclass, field

import numpy as np

from wdw_core.captions.spellings import mention_key
from wdw_core.model.arrays import Floats, Ints, starts_of
from wdw_core.store.verdicts import Rulings

Link = tuple[int, int, int]
"""A document, and the ranks of a person and a pair in it."""


@dataclass
class Bindings:
    added: list[tuple[int, str]] = field(default_factory=list)
    """Documents, each with a name that a correction gave and its caption lacks."""
    meanings: list[tuple[int, int, str]] = field(default_factory=list)
    """Documents, each with the rank of a pair and whose face it is to teach."""
    pinned: list[Link] = field(default_factory=list)
    forbidden: list[Link] = field(default_factory=list)
    buried: list[Link] = field(default_factory=list)
    """Forbidden by a tombstone, which no undo lifts."""


def bind(
    rulings: Rulings,
    photo_ids: list[str],
    boxes: Floats,
    person_count: Ints,
    mentions: list[str],
    pair_count: Ints,
) -> Bindings:
    bindings, tombstones = Bindings(), rulings.tombstones
    touched = rulings.photo_ids
    first_person, first_pair = starts_of(person_count), starts_of(pair_count)
    for document, photo_id in enumerate(photo_ids):
        if photo_id not in touched:
            continue
        faces = boxes[first_person[document] :][: person_count[document]].tolist()
        names = mentions[first_pair[document] : first_pair[document] + pair_count[document]]
        erased = tombstones.erased(photo_id, faces)
        verdicts = {
            face: said for face, said in rulings.verdicts(photo_id, faces).items() if face not in erased
        }
        free = set(range(len(names)))
        for face, verdict in verdicts.items():
            if verdict.name:
                pair = verdict.pair_among({rank: names[rank] for rank in free})
                if pair is None:
                    pair = len(names)
                    names.append(verdict.name)
                    bindings.added.append((document, verdict.name))
                free.discard(pair)
                bindings.meanings.append((document, pair, verdict.name))
                bindings.pinned.append((document, face, pair))
        for face in range(len(faces)):
            said = verdicts.get(face)
            for pair, mention in enumerate(names):
                if face in erased or (photo_id, mention_key(mention)) in tombstones.mentions:
                    bindings.buried.append((document, face, pair))
                elif said and (said.is_settled or mention_key(mention) in said.not_mentions):
                    bindings.forbidden.append((document, face, pair))
    return bindings


def link_numbers(links: list[Link], person_count: Ints, pair_count: Ints) -> Ints:
    document, person, pair = np.array(links, int).reshape(-1, 3).T
    return starts_of(person_count * pair_count)[document] + person * pair_count[document] + pair
