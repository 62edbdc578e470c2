"""The first step of forgetting a person. The next learning erases their descriptors."""

from wdw_core.corrections.forgetting.found import FoundPerson
from wdw_core.corrections.forgetting.search import find_person
from wdw_core.corrections.tombstones import add_tombstones
from wdw_core.errors import WdwError
from wdw_core.learning.publishing import republish
from wdw_core.store.review.typed_words import AmbiguousNameError, TypedWords
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.snapshots import snapshots_of


def find_to_forget(workspace: Workspace, typed_name: str) -> FoundPerson | None:
    """Somebody whose photos have all been removed may still be in a snapshot."""
    errors = []
    for place in (workspace, *reversed(snapshots_of(workspace))):
        try:
            return find_person(place, typed_name, TypedWords(place).known_person)
        except AmbiguousNameError:
            raise
        except WdwError as error:
            errors.append(error)
    raise errors[0]


def publish_without(workspace: Workspace, person: FoundPerson) -> None:
    """Writes the person's tombstones, and takes their name out of the result at once."""
    with workspace.publishing:
        workspace.erasure_mark.touch()
        add_tombstones(workspace, person.tombstones())
        republish(workspace)
