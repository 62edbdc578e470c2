"""German: nouns have capitals, titles are compounds, and the verb comes second."""

import re

from wdw_core import weights
from wdw_core.captions.tagged.grammar import Grammar
from wdw_core.captions.tagged.reader import TaggedReader

_SHORTEST_STEM = 4  # letters before a title at the end of a compound; "Baumeister" may be a name


class German(Grammar):
    code = "de"
    model = weights.SPACY_GERMAN
    infinitive_endings = ("en", "ln", "rn", "tun", "sein")
    plural_endings = ("n", "sind")
    capitalises_nouns = True
    is_verb_second = True
    typical_places = "Berlin Hamburg Stuttgart Bremen Leipzig Wien Paris Moskau Spanien Polen Bayern"
    typical_given_names = "Thomas Michael Andreas Julia Sabine Anna Lukas Kevin Mehmet Carlos John Sarah"

    def is_title(self, key: str) -> bool:
        """Also "Bundeskanzlerin", "US-Präsidenten" and "Künstlers"."""
        last, titles = key.rpartition("-")[2], self.listed("titles")
        spellings = {last, last.replace("ae", "ä").replace("oe", "ö").replace("ue", "ü")}  # as agencies write
        forms = spellings | {re.sub(r"(?<=.{4})(?:in|innen|en|s)$", "", form) for form in spellings}
        endings = {form[start:] for form in forms for start in range(_SHORTEST_STEM, len(form) - 3)}
        return key in titles or not titles.isdisjoint(forms | endings)

    def reflexive(self, infinitive: str) -> str:
        return f"sich {infinitive}"

    def unambiguous_forms(self, key: str) -> list[str]:
        """The dictionary takes "umarmt" for an adjective, and "fällt" for a form of "fällen"."""
        stem = re.sub(r"e?t$", "", key)
        return [key, f"{stem}en", f"{stem.replace('ä', 'a')}en"] if stem != key else []

    def looks_present(self, key: str, infinitive: str) -> bool:
        is_participle = key.startswith("ge") and key[:4] != infinitive[:4]
        return key == infinitive or (key.endswith("t") and not is_participle)


READER = TaggedReader(German())
