import pytest

from wdw_core.text.verb_forms import Verbs, verb_of

FORMS = {"shook": "shake", "left": "leave", "rose": "rise", "singing": "sing", "swinging": "swing"}
FORMS |= {"drawing": "draw", "building": "build", "greeting": "greet", "knelt": "kneel", "vying": "vie"}
VERBS = Verbs({verb: verb for verb in [*FORMS.values(), "design", "confer", "stamp foot"]})


@pytest.mark.parametrize(("typed", "verb"), [*FORMS.items(), ("stamped his feet", "stamp foot")])
def test_a_form_finds_its_verb(typed, verb):
    assert (VERBS.classes_of(typed.split()), verb_of(typed, VERBS)) == ([verb], verb)


@pytest.mark.parametrize("typed", ["conference", "designating", "designates"])
def test_a_derived_word_is_no_form_of_the_verb(typed):
    assert VERBS.classes_of([typed]) == []


@pytest.mark.parametrize(
    ("typed", "verb"),
    [("winkt", "winken"), ("Lächelt.", "lächeln"), ("spricht", "sprechen"), ("freut sich", "sich freuen"),
     ("s'exprime", "s'exprimer"), ("sourit", "sourire"), ("saluda", "saludar"), ("se lamenta", "lamentarse"),
     ("winken", "winken"), ("marches", "march"), ("dribble", "dribble")],
)  # fmt: skip
def test_a_typed_verb_of_any_language_is_stored_in_its_dictionary_form(typed, verb):
    assert verb_of(typed, VERBS) == verb
