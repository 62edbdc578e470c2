"""Spanish: a reflexive verb ends in its pronoun, and many verbs are spelt like nouns."""

import re

from wdw_core import weights
from wdw_core.captions.tagged.grammar import Grammar
from wdw_core.captions.tagged.reader import TaggedReader


class Spanish(Grammar):
    code = "es"
    model = weights.SPACY_SPANISH
    infinitive_endings = ("ar", "er", "ir", "ír")
    plural_endings = ("n",)
    gerund_endings = ("ando", "iendo", "yendo")
    typical_places = "Madrid Barcelona Sevilla Bogotá Lima Caracas París Moscú Francia Colombia Cataluña"
    typical_given_names = "Juan Pedro Javier María Carmen Laura Diego Kevin Mohamed John Sarah Alberto"

    def looks_present(self, key: str, infinitive: str) -> bool:
        is_other_form = re.search(r"(?:aba|ía|[ai]da)n?$", key) and len(key) > len(infinitive)
        return bool(re.search(r"[ae]n?$", key)) and not is_other_form

    def reflexive(self, infinitive: str) -> str:
        return f"{infinitive}se"

    def unambiguous_forms(self, key: str) -> list[str]:
        """The words "muestra" and "abrazado" are nouns and adjectives too, but "muestran" is only a verb."""
        if participle := re.fullmatch(r"(.{2,}[ai])d[oa]s?", key):
            return [f"{participle[1]}r", f"{key}n"]
        return [f"{key}n"] if key.endswith(("a", "e")) else []


READER = TaggedReader(Spanish())
