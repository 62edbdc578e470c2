"""Every name that a face may truly have, with its probability. Counts get their intervals from these."""

from wdw_core.store.queries.selection import Selection
from wdw_core.store.queries.terms import ACTION, DOING, PICTURED_WITH

_NAME, _VERB = ("mention", "name", "name_id"), ("verb", "verb_class")
_RUNNERS_UP = f"""(
        SELECT document_id, person, {", ".join(_NAME + _VERB)}, unnest(runners_up) AS other FROM pairs
    ) pair JOIN annotations face ON face.document_id = pair.document_id AND face.person = pair.other.person
    WHERE pair.name IS NOT NULL AND pair.other.person IS DISTINCT FROM pair.person"""
_LOST_CHANCE = "least(pair.other.probability, 1 - face.confidence)"
# A correction of the verb alone leaves the model's name, and its confidence.
_GUESSED = "(name IS NOT NULL AND (labelled_by IN ('model', 'recognition') OR confidence < 1))::INT"


def _relabelled(value: str) -> str:
    """Replaces a face's name and verb. `value` has {} for the column. A corrected verb stays."""
    names = (f"{value.format(column)} AS {column}" for column in _NAME)
    verbs = (
        f"if(face.labelled_by = 'correction', face.{column}, {value.format(column)}) AS {column}"
        for column in _VERB
    )
    return ", ".join((*names, *verbs))


def outcomes(candidates: str) -> str:
    """A table of annotations with a `chance`. `is_found` marks the rows that the result itself has.

    A face's chances add up to 1. Its chance of having no name is the sum of several rows, some of them
    negative, which spares a join. Likewise `guessed` adds up to 1 where a count rests on a name that the
    model gave, and to 0 where any name would do.
    """
    unnamed, lost = _relabelled("NULL"), f"{_relabelled('pair.{}')}, 'model' AS labelled_by"
    return f"""(
        SELECT *, if(name IS NULL, 1, confidence) AS chance, {_GUESSED} AS guessed, true AS is_found
            FROM {candidates}
        UNION ALL SELECT * REPLACE ({unnamed}), 1 - face.confidence, -{_GUESSED}, false
            FROM annotations face WHERE face.name IS NOT NULL
        UNION ALL SELECT face.* REPLACE ({lost}), {_LOST_CHANCE}, 0, false FROM {_RUNNERS_UP}
        UNION ALL SELECT face.* REPLACE ({unnamed}), -{_LOST_CHANCE}, 0, false FROM {_RUNNERS_UP}
    )"""


PRESENCE = f"""(
    SELECT document_id, name, name_id, least(sum(chance), 1) AS chance, max(chance) AS likeliest_chance,
        arg_max(person, (chance, person)) AS likeliest_face, max(guessed) AS guessed,
        bool_or(is_found) AS is_found
    FROM {outcomes("annotations")} WHERE name IS NOT NULL GROUP BY ALL
)"""
"""The chance that each person is in each document's photo."""


def chance_beside(own: str, companion: str) -> str:
    """The chance that a row of `PRESENCE` is in the photo, given that an outcome has taken its own face."""
    taken = f"if({companion}.likeliest_face = {own}.person, {companion}.likeliest_chance, 0)"
    return f"(({companion}.chance - {taken}) / greatest(1 - {taken}, 1e-9))"


def outcomes_of(selection: Selection, by_action: bool) -> tuple[str, dict[str, list[str]]]:
    """The outcomes, with the doubts about actions and companions if these matter; and their parameters.

    Such a doubt is shared by all faces of a photo, so their chances together stay under its `ceiling`.
    """
    rows, meaning = (
        f"(SELECT *, 1::DOUBLE AS ceiling FROM {outcomes(selection.candidates)})",
        selection.meaning,
    )
    if by_action or any(term.role in (ACTION, DOING) for term in meaning.terms):
        rows = f"""(
            SELECT * REPLACE ({_limited_by("coalesce(action_confidence, 1)")}) FROM {rows}
            UNION ALL
            SELECT * REPLACE (
                NULL AS action, chance * (1 - action_confidence) AS chance, 0 AS guessed, false AS is_found)
            FROM {rows} WHERE action IS NOT NULL)"""
    # Any one companion of the options will do, and each that a text names is needed.
    groups = [meaning.options, *([term] for terms in (*meaning.texts, *meaning.looks) for term in terms)]
    companions: dict[str, list[str]] = {}
    for terms in groups:
        if ids := [key for term in terms if term.role == PICTURED_WITH for key in term.keys]:
            companions[parameter := f"companions{len(companions)}"] = ids
            rows = _with_companions(rows, parameter)
    return rows, companions


def _with_companions(rows: str, parameter: str) -> str:
    chances = f"[{chance_beside('own', 'one')} FOR one IN people IF one.name_id IS DISTINCT FROM own.name_id]"
    return f"""(
        SELECT own.* REPLACE (
            {_limited_by(f"coalesce(list_max({chances}), 1)")}, if(is_guessed, 1, guessed) AS guessed)
        FROM {rows} own LEFT JOIN (
            SELECT document_id, list(present) AS people, max(guessed) > 0 AS is_guessed
            FROM {PRESENCE} present WHERE list_contains(${parameter}, name_id) GROUP BY 1
        ) USING (document_id))"""


def _limited_by(chance: str) -> str:
    return f"chance * {chance} AS chance, ceiling * {chance} AS ceiling"
