"""The first step of forgetting a person. The next learning erases their descriptors."""

from wdw_core.corrections.forgetting.found import FoundPerson
from wdw_core.corrections.forgetting.search import find_person
from wdw_core.corrections.tombstones import add_tombstones
from wdw_core.learning.publishing import republish
from wdw_core.store.review.typed_words import TypedWords
from wdw_core.workspace.layout import Workspace


def find_to_forget(workspace: Workspace, typed_name: str) -> FoundPerson | None:
    return find_person(workspace, typed_name, TypedWords(workspace).known_person)


def publish_without(workspace: Workspace, person: FoundPerson) -> None:
    """Writes the person's tombstones, and takes their name out of the result at once."""
    with workspace.publishing:
        workspace.erasure_mark.touch()
        add_tombstones(workspace, person.tombstones())
        republish(workspace)
