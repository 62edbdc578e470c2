"""What a sentence says of its people's place in the photo, and of their absence from it."""

from wdw_core.captions.tagged.actions import Scene
from wdw_core.captions.tagged.grammar import Grammar
from wdw_core.captions.tagged.names import Name
from wdw_core.captions.tagged.positions import Cue

Position = str | int


def stated_positions(sentence: list[Scene]) -> dict[Name, Position]:
    """The positions of the names in one sentence's clauses."""
    ranks: dict[Name, Position] = {}
    sides: dict[Name, Position] = {}
    row = [name for scene in sentence for name in scene.names if not _is_outside_the_row(name, scene)]
    for scene in sentence:
        for index, word in enumerate(scene.clause):
            for cue, offset in ((word.earlier_cue, word.offset - 1), (word.cue, word.offset)):
                if cue and cue.direction:
                    ranks |= _ranks(cue, offset, row, scene)
                elif cue and cue.position and (name := _owner(scene, index, is_earlier=cue is not word.cue)):
                    sides.setdefault(name, cue.position)
    return ranks | sides


def _is_outside_the_row(name: Name, scene: Scene) -> bool:
    return name.words[0].in_brackets or scene.has_head(name, "of")


def _ranks(cue: Cue, offset: int, row: list[Name], scene: Scene) -> dict[Name, Position]:
    """Numbers the names from the one that has the cue. If none follows, numbers those before it."""
    later = [name for name in row if name.words[-1].offset >= offset]
    if not later or later[-1].words[-1].offset == offset:
        later = [name for name in row if name in scene.names] or row
    return {name: cue.direction * rank for rank, name in enumerate(later, 1)}


def _owner(scene: Scene, index: int, *, is_earlier: bool) -> Name | None:
    """The name that this word's cue is about: the last one so far, or else the next."""
    if is_earlier:
        return next((name for name in scene.names if name.start >= index), None)
    before = [name for name in scene.names if name.end <= index + 1]
    if before and not any(before[-1].end <= verb.index <= index for verb in scene.verbs):
        return before[-1]
    following = next((name for name in scene.names if name.start > index), None)
    return following if following and scene.openers[following] <= index + 1 else None


def is_absent(name: Name, grammar: Grammar) -> bool:
    following = " ".join(word.key for word in name.clause[name.end + 1 : name.end + 7])
    phrases = grammar.words_for("absent")
    return not phrases.isdisjoint(name.words[-1].asides) or following.startswith(tuple(phrases))


def is_a_likeness(name: Name, scene: Scene, grammar: Grammar) -> bool:
    """As in "une statue de X". An opening "Porträt von X" is the photo itself."""
    noun = scene.heads[name] - 1
    is_the_photo = noun <= 1 and name.clause.at(noun).key.startswith(("bild", "portr", "retrato"))
    return (
        scene.has_head(name, "of")
        and name.clause.at(noun).key in grammar.listed("likenesses")
        and not is_the_photo
    )


def is_mere_mention(name: Name, scene: Scene) -> bool:
    """True of owners, topics and opponents."""
    is_hit_to = scene.has_head(name, "object") and any(verb.meaning == "hit" for verb in scene.verbs)
    is_topic = scene.has_head(name, "of") or scene.has_head(name, "about")
    return name.words[0].in_brackets or is_topic or is_hit_to
