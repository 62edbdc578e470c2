"""Decides which of a workspace's people each row of the roster means."""

from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa

from wdw_core.corrections.roster import Roster
from wdw_core.model.identities import Identity
from wdw_core.text.spellings import mention_key


@dataclass(frozen=True)
class Candidates:
    """The people whom the roster's rows may mean. All ids are those that the merges leave."""

    by_key: dict[int, dict[str, str]]
    """For the key of each of the roster's spellings, the names of the people who have it, by their ids."""
    pinned: dict[int, str | None]
    """The id that each row with a `name_id` gives, or None if nobody has it any more."""
    namesakes: set[tuple[int, str]]
    """Keys with ids, where a correction has said that the person is one of several of that spelling."""
    respelt: dict[str, str]
    """The spellings that merges gave, by id."""
    matched_before: set[str]
    """The ids that had a row in the last result."""


@dataclass(frozen=True)
class RosterMatches:
    labels: dict[str, Identity] = field(default_factory=dict)
    """What the roster makes of each id."""
    rows: dict[str, int] = field(default_factory=dict)
    """The row of each resulting id."""
    unsure_rows: set[int] = field(default_factory=set)
    """The rows that apply to nobody, although somebody without a row has their spelling."""


def match_roster(roster: Roster, people: Candidates) -> RosterMatches:
    claims = _claims(roster, people)
    taken = roster.table.select(["name", "keys"]).take(pa.array(claims, pa.int64()))
    listed = dict(zip(claims, taken.to_pylist(), strict=True))

    # Of two rows that claim one person, the one that has the person's id or name gets them.
    ranked = sorted(
        (name_id != people.pinned.get(row), mention_key(name) != listed[row]["keys"][0], row, name_id)
        for row, claimed in claims.items()
        for name_id, name in claimed.items()
    )
    row_of_id: dict[str, int] = {}
    for *_, row, name_id in ranked:
        row_of_id.setdefault(name_id, row)
    members = defaultdict(list)
    for name_id, row in row_of_id.items():
        members[row].append(name_id)

    matches = RosterMatches()
    for row, ids in sorted(members.items()):
        # A person keeps the id that users know when another spelling joins them.
        name_id = max(ids, key=lambda one: (one == people.pinned.get(row), one in people.matched_before))
        # A spelling that a merge gave stays, unless the row has it among its own.
        name = people.respelt.get(name_id)
        if name is None or mention_key(name) in listed[row]["keys"]:
            name = listed[row]["name"]
        matches.labels.update(dict.fromkeys(ids, (name, name_id)))
        matches.rows[name_id] = row
    for key, found in people.by_key.items():
        if not found.keys() <= row_of_id.keys():
            matches.unsure_rows.update(row for row in roster.rows_of_key[key] if row not in claims)
    return matches


def _claims(roster: Roster, people: Candidates) -> dict[int, dict[str, str]]:
    """For each row, the names of the people whom it means, by their ids."""
    keys_of_row = defaultdict(list)
    for key in people.by_key.keys() & roster.row_of_key.keys():
        keys_of_row[roster.row_of_key[key]].append(key)
    claims = {row: {name_id: ""} for row, name_id in people.pinned.items() if name_id}
    for row, keys in keys_of_row.items():
        if row in people.pinned and row not in claims:  # Its person has gone, and it meant no namesake.
            continue
        has_several = len({name_id for key in keys for name_id in people.by_key[key]}) > 1
        for key in sorted(keys):
            (name_id, name), *others = people.by_key[key].items()
            if not others and not (has_several and (key, name_id) in people.namesakes):
                claims.setdefault(row, {})[name_id] = name
    # A person keeps their row when a namesake turns up.
    free = people.matched_before - {name_id for claimed in claims.values() for name_id in claimed}
    for row in keys_of_row.keys() - claims.keys() - people.pinned.keys():
        held = {
            one: name for key in keys_of_row[row] for one, name in people.by_key[key].items() if one in free
        }
        if len(held) == 1:
            claims[row] = held
    return claims
