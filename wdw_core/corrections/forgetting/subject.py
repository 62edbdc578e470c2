"""What the names in a result say of the person to be forgotten: their spellings, mentions and namesakes."""

from functools import cached_property

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.log import Correction
from wdw_core.text.spellings import fold, full_words, is_variant_of
from wdw_core.workspace.results import Result
from wdw_core.workspace.rows import Row


class Subject:
    def __init__(
        self, result: Result, decisions: Decisions, name: str, ids: set[str], names: dict[str, str]
    ) -> None:
        """`ids` are those that mean the person. `names` has the name of every id with a face."""
        self.result, self.decisions, self.name, self.ids, self.names = result, decisions, name, ids, names
        theirs = [*result.annotations.rows("name_id", ids), *result.pairs.rows("name_id", ids)]
        self.spellings = self._spellings_of(theirs)
        variants = filter(self.is_variant, result.pairs.distinct("mention"))
        self.pairs = result.pairs.rows("mention", {*variants, *(row["mention"] for row in theirs)})
        """The pairs that may mean them."""
        self.captioned = {pair["photo_id"] for pair in self.pairs if pair["name_id"] in ids}
        """The photos whose caption names them."""
        self.photos = {row["photo_id"] for row in (*theirs, *self.pairs)}
        """The photos that are said to show them, or whose caption may name them."""

    def is_variant(self, text: str) -> bool:
        return any(is_variant_or_start(text, spelling) for spelling in self.spellings)

    def may_be_meant_by(self, correction: Correction) -> bool:
        return correction.name_id in self.ids if correction.name_id else self.is_variant(str(correction.name))

    @cached_property
    def said_to_be_others(self) -> set[str]:
        """The ids that a split or the roster parts from theirs, and those of their very name."""
        parted = ({str(split.name_id), str(split.into_id)} for split in self.decisions.splits)
        groups = [*parted, set(self.result.roster.distinct("name_id"))]
        others = {name_id for group in groups if group & self.ids for name_id in group}
        return (others | {name_id for name_id, name in self.names.items() if name == self.name}) - self.ids

    @cached_property
    def _namesakes(self) -> set[tuple[str, str]]:
        """Other people's ids, each with a spelling of theirs that is the subject's or could pass for it."""
        pictured = [pair for pair in self.pairs if pair["name"] and pair["person"] is not None]
        names = [(pair["name_id"], pair["name"]) for pair in pictured]
        # A merge or the roster may have given a namesake another name than the captions do.
        mentions = [(pair["name_id"], pair["mention"]) for pair in pictured if is_full_name(pair["mention"])]
        found = {label for label in (*names, *mentions, *self.names.items()) if label[1] in self.spellings}
        found |= {(name_id, name) for name_id, name in names if is_full_name(name) and self.is_variant(name)}
        return {(name_id, spelling) for name_id, spelling in found if name_id not in self.ids}

    def shared_spellings(self) -> set[str]:
        """The namesakes' spellings, and the subject's bare first names, which may be anyone's."""
        words = {word for text in filter(is_full_name, self.spellings) for word in full_words(text)}
        return {text for _, text in self._namesakes} | {
            text for text in self.spellings if fold(text) in words
        }

    def pairs_to_record(self) -> list[Row]:
        """A namesake's pair is recorded only if it has the subject's spelling and a face.

        Later faces under that spelling are compared with this face.
        """
        namesakes = {name_id for name_id, _ in self._namesakes}
        return [
            pair
            for pair in self.pairs
            if pair["name_id"] not in namesakes
            or (pair["person"] is not None and self._is_spelt_like_them(pair))
        ]

    def _is_spelt_like_them(self, pair: Row) -> bool:
        return not self.spellings.isdisjoint((pair["name"], pair["mention"]))

    def _spellings_of(self, theirs: list[Row]) -> set[str]:
        spellings = {self.name, *(row[key] for row in theirs for key in ("name", "mention"))} - {None}
        for merge in reversed(self.decisions.merges):
            if fold(str(merge.into)) in map(fold, spellings) and not self._is_into_another(merge):
                spellings.add(str(merge.name))
        for row in self.result.roster.rows("name_id", self.ids):
            spellings.update(filter(is_full_name, (row["name"], *row["aliases"])))
        # A bare surname may be anyone's. Their full name stands for it, face by face.
        surnames = {full_words(text)[-1] for text in filter(is_full_name, spellings)}
        return {text for text in spellings if fold(text) not in surnames}

    def _is_into_another(self, merge: Correction) -> bool:
        target = merge.into_id or merge.name_id
        return target not in self.ids and (
            target in self.names or not self.ids.isdisjoint(merge.namesake_ids)
        )


def is_variant_or_start(text: str, name: str) -> bool:
    """Whether the text is a variant of the name, or its beginning: "Donald H."."""
    return is_variant_of(text, name) or (is_full_name(text) and full_words(text) == full_words(name)[:-1])


def is_full_name(name: str) -> bool:
    return " " in fold(name)
