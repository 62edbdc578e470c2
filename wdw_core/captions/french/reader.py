"""French: pronouns are elided, and some verbs form their past tense with "être"."""

import re

from wdw_core import weights
from wdw_core.captions.tagged.grammar import Grammar
from wdw_core.captions.tagged.reader import TaggedReader


class French(Grammar):
    code = "fr"
    model = weights.SPACY_FRENCH
    infinitive_endings = ("er", "ir", "re")
    plural_endings = ("ent", "ont")
    gerund_endings = ("ant",)
    typical_places = "Paris Lyon Marseille Bordeaux Bruxelles Genève Moscou Londres Espagne Maroc Bretagne"
    typical_given_names = "Pierre Nicolas Julien Marie Sophie Isabelle Karim Kevin Carlos John Sarah Olivier"

    def is_plural(self, key: str) -> bool:
        return super().is_plural(key) and not key.endswith(("tient", "vient"))

    def looks_present(self, key: str, infinitive: str) -> bool:
        return key != infinitive and bool(re.search(r"(?:[^é]e|[^a]it|[^i]ent|ient|[rn][td])$", key))

    def reflexive(self, infinitive: str) -> str:
        return f"s'{infinitive}" if infinitive[0] in "aeéèêiouh" else f"se {infinitive}"

    def unambiguous_forms(self, key: str) -> list[str]:
        """The words "pose" and "posé" are nouns and adjectives too, but "posent" is only a verb."""
        if key.endswith("it"):
            return [f"{key[:-1]}sent", f"{key[:-1]}ssent"]
        stem = key.rstrip("s").removesuffix("e") if key.rstrip("es").endswith("é") else key
        return [f"{stem[:-1]}ent"] if stem.endswith(("e", "é")) else []

    def is_past_with_be(self, infinitive: str) -> bool:
        return infinitive in self.words_for("past with be")


READER = TaggedReader(French())
