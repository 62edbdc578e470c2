"""What the shared reader needs to know of a language, beyond the lists in its `words/`."""

from functools import lru_cache

from simplemma import is_known, lemmatize

from wdw_core.captions.lexicon import groups, listed
from wdw_core.text.verb_classes import translations
from wdw_core.weights import PublishedFile

REMEMBERED_WORDS = 20_000


class Grammar:
    code: str
    model: PublishedFile
    infinitive_endings: tuple[str, ...]
    plural_endings: tuple[str, ...]
    """Those of a verb in the third person."""
    gerund_endings: tuple[str, ...] = ()
    capitalises_nouns = False
    is_verb_second = False
    """Whether the subject follows the verb when something else opens the sentence."""
    typical_places: str
    typical_given_names: str
    """A word's vector is compared with the mean of these words."""

    def listed(self, name: str) -> frozenset[str]:
        return listed(name, self.code)

    def words_for(self, role: str) -> frozenset[str]:
        return groups("grammar", self.code).get(role, frozenset())

    def is_title(self, key: str) -> bool:
        """Also "ex-ministre", "vicepresidente" and plurals."""
        stem = key.rpartition("-")[2].removeprefix("ex").removeprefix("vice")
        forms = {key, stem, stem.removesuffix("s"), stem.removesuffix("es")}
        return not self.listed("titles").isdisjoint(forms)

    def is_plural(self, key: str) -> bool:
        return key.endswith(self.plural_endings)

    def looks_present(self, key: str, infinitive: str) -> bool:
        """Whether this form of the verb is spelt like a third person of the present tense."""
        raise NotImplementedError

    def reflexive(self, infinitive: str) -> str:
        """The dictionary form of the verb with its reflexive pronoun."""
        raise NotImplementedError

    def unambiguous_forms(self, key: str) -> list[str]:
        """Forms of the same verb that are not also nouns, as the dictionary gives a word only one lemma."""
        return []

    def is_past_with_be(self, infinitive: str) -> bool:
        """Whether "is" and this verb's participle make a past tense, rather than a passive."""
        return False


@lru_cache(REMEMBERED_WORDS)
def infinitive_of(key: str, grammar: Grammar) -> str | None:
    """The infinitive that the lower-case word may be a form of. A verb that photos show comes first."""
    forms = [
        form
        for form in (*grammar.unambiguous_forms(key), key)
        if in_dictionary(form, grammar) or form in translations(grammar.code)
    ]
    lemmas = [lemmatize(form, grammar.code, low_memory=True) for form in forms]
    verbs = [lemma for lemma in lemmas if lemma.islower() and lemma.endswith(grammar.infinitive_endings)]
    return min(verbs, key=lambda verb: verb not in translations(grammar.code), default=None)


@lru_cache(REMEMBERED_WORDS)
def in_dictionary(word: str, grammar: Grammar) -> bool:
    return is_known(word, grammar.code, low_memory=True)
