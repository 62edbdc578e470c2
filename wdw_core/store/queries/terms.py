"""What the words of a filter were taken to mean."""

from dataclasses import dataclass, field

from wdw_core.store.queries.filter import Filter
from wdw_core.text.named import Named

NAME, VERB, PICTURED_WITH, CAPTIONED_WITH = "name", "verb", "pictured_with", "captioned_with"
ACTION = "action"
ROLES = (NAME, VERB, ACTION, PICTURED_WITH, CAPTIONED_WITH)
CAPTION, LOOKS = "caption", "looks"
DOING = "doing"
"""A caption's verb, or an action that is seen."""
DESCRIPTION = "description"
"""Words that the caption may have, or that the photo may show."""
TITLE, LEFT_OUT = "title", "left_out"
"""Words that are not searched for. Those left out fit nobody whom the rest finds, and can only rank them."""
UNKNOWN, NEGATION, STRANGER = "unknown", "negation", "stranger"
"""Words that match nobody. A stranger is a name in a description of looks, which nobody here has."""


@dataclass(frozen=True)
class Term:
    role: str
    typed: str
    values: list[str]
    """The names, verb classes or words that it stands for. Nobody matches if there are none."""
    people: list[Named] = field(default_factory=list)
    in_caption: str | None = None
    """Words that also count for a verb, in a caption that gives the verb to nobody."""
    is_shared: bool = False
    """Whether the verb may be a companion's, as both do it."""

    @property
    def keys(self) -> list[str]:
        """The name_ids or verb classes."""
        return (
            self.values if self.role in (VERB, ACTION, DOING) else [person.name_id for person in self.people]
        )


@dataclass(frozen=True)
class Suggestion:
    label: str
    filter: Filter


@dataclass
class Meaning:
    texts: list[list[Term]] = field(default_factory=list)
    """The terms of each free text. A person must meet all the terms of one text."""
    looks: list[list[Term]] = field(default_factory=list)
    """Likewise for each description of looks, which may have names in it."""
    options: list[Term] = field(default_factory=list)
    """A person must meet one term of each role."""
    suggestions: list[Suggestion] = field(default_factory=list)

    @property
    def terms(self) -> list[Term]:
        return [term for terms in (*self.texts, *self.looks, self.options) for term in terms]
