"""Deals pictures into splits. All copies of a picture, and so all its persons, go to the same one."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wdw_core.keys import key_of
from wdw_core.store.exports.options import DatasetOptions
from wdw_core.store.queries.selection import Selection
from wdw_core.workspace.columns import looked_up, numbers

Splitter = Callable[[list[str]], list[str]]
"""Gives the split of each `copy_group`."""

NO_SPLIT = ""
_HASH = "('0x' || sha256($seed::VARCHAR || copy_group)[:15])::BIGINT"
# A picture that a cut runs through goes to the side that has more of its faces.
_CUT = f"""
SELECT coalesce(max(hash), -1) AS cut FROM (
    SELECT hash, (sum(faces) OVER (ORDER BY hash) - faces / 2) / sum(faces) OVER () AS middle
    FROM (SELECT {_HASH} AS hash, count(DISTINCT (photo_id, person)) AS faces FROM hits GROUP BY copy_group)
) WHERE middle <= $end
"""

# A row for each picture and each person in it. Pictures and people are numbered from 0.
_FACES = """
SELECT copy_group, dense_rank() OVER (ORDER BY copy_group) - 1 AS picture,
       dense_rank() OVER (ORDER BY who) - 1 AS who, faces
FROM (SELECT copy_group, coalesce(name_id, face_group, copy_group) AS who,
             count(DISTINCT (photo_id, person)) AS faces FROM hits GROUP BY ALL)
"""


def splitter(selection: Selection, options: DatasetOptions) -> Splitter:
    if not (shares := options.shares):
        return lambda groups: [NO_SPLIT] * len(groups)
    if options.people_apart:
        return _by_people(selection, shares, int(options.seed))
    return _by_hash(selection, shares, int(options.seed))


def _by_hash(selection: Selection, shares: dict[str, float], seed: int) -> Splitter:
    """Lines the pictures up by a hash, and cuts the line where the crops reach each share.

    If the selection changes, only the cuts move, so few pictures change their split.
    """
    ends = np.cumsum(list(shares.values()))[:-1].tolist()
    cuts = [selection.rows(_CUT, end=end, seed=str(seed))[0]["cut"] for end in ends]

    def splits_of(groups: list[str]) -> list[str]:
        query = f"SELECT {_HASH} AS hash FROM (SELECT unnest($groups::VARCHAR[]) AS copy_group)"
        hashes = numbers(selection.catalog.table(query, groups=groups, seed=str(seed))["hash"])
        return np.take(list(shares), np.searchsorted(cuts, hashes)).tolist()

    return splits_of


def _by_people(selection: Selection, shares: dict[str, float], seed: int) -> Splitter:
    """Pictures and the people in them form a graph. Each connected component goes to one split."""
    links = selection.table(_FACES)
    picture, who, faces = (numbers(links[column]) for column in ("picture", "who", "faces"))
    who = who + len(links)  # The people's nodes follow those of the pictures.
    _, labels = connected_components(
        coo_array((faces, (picture, who)), (2 * len(links),) * 2), directed=False
    )
    _, component = np.unique(labels[picture], return_inverse=True)
    places = dealt(np.bincount(component, faces), list(shares.values()), seed)[component]
    table = pa.table({"copy_group": links["copy_group"], "split": places})
    names = list(shares)
    return lambda groups: [
        names[n] for n in numbers(looked_up(pa.array(groups, pa.string()), table)["split"])
    ]


def dealt(sizes: NDArray[np.number], shares: Sequence[float], seed: int) -> NDArray[np.int64]:
    """Returns a split for each size, so that the splits' totals come near their shares.

    What would crowd the smallest split goes first, to where there is most room. The rest follows in random
    order, each to the split that is least full.
    """
    wanted = np.multiply(shares, sizes.sum())
    is_large = sizes > wanted.min() / 2
    # Hashes, unlike NumPy's generators, shuffle the same way in every release.
    order = sorted(range(len(sizes)), key=lambda item: (-sizes[item] * is_large[item], key_of(seed, item)))
    places, held = np.zeros(len(sizes), np.int64), np.zeros(len(shares))
    for item in order:
        places[item] = np.argmin(held - wanted if is_large[item] else held / wanted)
        held[places[item]] += sizes[item]
    return places
