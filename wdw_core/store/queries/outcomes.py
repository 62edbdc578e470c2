"""Every label that a face may truly have, with its probability. Counts get their intervals from these."""

from wdw_core.store.queries.selection import Selection
from wdw_core.store.queries.terms import ACTION, DOING, PICTURED_WITH

_LABELS = ("mention", "name", "name_id", "verb", "verb_class")
_LOST = f"""(
    SELECT face.*, {", ".join(f"pair.{label} AS lost_{label}" for label in _LABELS)},
           least(pair.other.probability, 1 - face.confidence) AS probability
    FROM (SELECT document_id, person, {", ".join(_LABELS)}, unnest(runners_up) AS other FROM pairs) pair
    JOIN annotations face ON face.document_id = pair.document_id AND face.person = pair.other.person
    WHERE pair.name IS NOT NULL AND pair.other.person IS DISTINCT FROM pair.person
)"""
_FACE = f"* EXCLUDE ({', '.join(f'lost_{label}' for label in _LABELS)}, probability)"
_WITH_THE_LOST_NAME = f"""{", ".join(f"lost_{label} AS {label}" for label in _LABELS)},
    probability AS confidence, 'model' AS labelled_by, NULL AS face_group"""
_WITH_NO_NAME = f"""{", ".join(f"NULL AS {label}" for label in _LABELS)},
    if(name IS NULL, confidence, NULL) AS confidence, 'model' AS labelled_by"""
_GUESSED = "(name IS NOT NULL AND labelled_by IN ('model', 'recognition'))::INT"


def outcomes(candidates: str) -> str:
    """A table of annotations with a `chance`. `is_found` marks the rows that the result itself has.

    A face's chances add up to 1. Its chance of having no name is the sum of several rows, some of them
    negative, which spares a join. Likewise `guessed` adds up to 1 where a count rests on a name that the
    model gave, and to 0 where any name would do.
    """
    return f"""(
        SELECT *, if(name IS NULL, 1, confidence) AS chance, {_GUESSED} AS guessed, true AS is_found
            FROM {candidates}
        UNION ALL SELECT * REPLACE ({_WITH_NO_NAME}), 1 - face.confidence, -{_GUESSED}, false
            FROM annotations face WHERE face.name IS NOT NULL
        UNION ALL SELECT {_FACE} REPLACE ({_WITH_THE_LOST_NAME}), probability, 0, false FROM {_LOST}
        UNION ALL SELECT {_FACE} REPLACE ({_WITH_NO_NAME}), -probability, 0, false FROM {_LOST}
    )"""


PRESENCE = f"""(
    SELECT document_id, name, name_id, least(sum(chance), 1) AS chance, bool_or(is_found) AS is_found
    FROM {outcomes("annotations")} WHERE name IS NOT NULL GROUP BY ALL
)"""
"""The chance that each person is in each document's photo."""


def outcomes_of(selection: Selection, by_action: bool) -> tuple[str, dict[str, list[str]]]:
    """The outcomes, with the doubts about actions and companions if these matter; and their parameters."""
    rows, terms = outcomes(selection.candidates), selection.meaning.terms
    companions: dict[str, list[str]] = {}
    if by_action or any(term.role in (ACTION, DOING) for term in terms):
        rows = f"""(
            SELECT * REPLACE (chance * coalesce(action_confidence, 1) AS chance) FROM {rows}
            UNION ALL
            SELECT * REPLACE (
                NULL AS action, chance * (1 - action_confidence) AS chance, 0 AS guessed, false AS is_found)
            FROM {rows} WHERE action IS NOT NULL)"""
    for term in (term for term in terms if term.role == PICTURED_WITH):
        companions[ids := f"companions{len(companions)}"] = term.keys
        rows = f"""(
            SELECT own.* REPLACE (own.chance * coalesce(beside.chance, 1) AS chance) FROM {rows} own
            LEFT JOIN (
                SELECT document_id, max(chance) AS chance FROM {PRESENCE}
                WHERE list_contains(${ids}, name_id) GROUP BY 1
            ) beside USING (document_id))"""
    return rows, companions
