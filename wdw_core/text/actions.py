"""The list of actions that are described in words, and the texts that SigLIP is given."""

import re
from collections.abc import Sequence
from pathlib import Path

from wdw_core.errors import WdwError
from wdw_core.text.spellings import fold
from wdw_core.text.verb_classes import list_entries

BUILT_IN = Path(__file__).with_name("actions.txt")
NO_ACTION = "none"
ANYBODY = "a photo of a person."
ACCOMPANYING = frozenset({"speak", "smile", "pose", "walk"})
"""People do these along with other things, and the other thing is then the action."""
OCCASIONS = frozenset({
    "appear", "arrive", "attend", "compete", "leave", "listen", "look", "meet", "react", "visit", "wait",
    "win",
})  # fmt: skip
"""A model can tell these verbs by the scene, but they say nothing of what a body does."""


def described_actions(classes: dict[str, str], extra: Path | None = None) -> dict[str, list[str]]:
    """Maps each action's verb class to texts for SigLIP. An action in the user's file replaces ours."""
    actions = _read(BUILT_IN, classes) | (_read(extra, classes) if extra else {})
    if not actions[NO_ACTION]:
        raise WdwError(f"{extra}: '{NO_ACTION}' needs a description, or everybody would get an action.")
    return {action: list(map(_as_text, words)) for action, words in sorted(actions.items()) if words}


def text_of_phrase(phrase: str, mentions: Sequence[str]) -> str | None:
    """What SigLIP is given for a caption's phrase: "lifts the Davis Cup trophy" gives "lifts the trophy".

    It must never see a name, since it knows famous faces. So every word with a capital goes, which takes
    German nouns too, and so does every word of the caption's mentions. Where names have no capitals,
    one that the parser missed cannot be told from other words, and there is no text.
    """
    if any(mention.islower() for mention in mentions):
        return None
    names = {word for mention in mentions for word in fold(mention).split()}
    words = [word for word in phrase.split() if word.islower() and names.isdisjoint(fold(word).split())]
    return _as_text("who " + " ".join(words)) if words else None


def _as_text(words: str) -> str:
    return f"a photo of a person {words}."


def _read(path: Path, classes: dict[str, str]) -> dict[str, list[str]]:
    actions: dict[str, list[str]] = {}
    for number, entry in list_entries(path):
        if not (parts := re.fullmatch(r"([^:,;]+?) ?:(.*)", entry)):
            raise WdwError(f"{path}, line {number}: expected 'action: description; ...', found {entry!r}")
        descriptions = filter(None, map(str.strip, parts[2].split(";")))
        actions.setdefault(classes.get(parts[1], parts[1]), []).extend(descriptions)
    return actions
