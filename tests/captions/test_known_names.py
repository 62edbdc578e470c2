import pytest

from wdw_core.captions.known_names import KnownNames
from wdw_core.captions.pairs import Pair
from wdw_core.captions.parse import parse_captions
from wdw_core.errors import Reason

KNOWN = [
    *("Angela Merkel", "George W. Bush", "Recep Tayyip Erdoğan", "Ban Ki-moon", "Shaquille O'Neal", "Obama"),
    *("Bill Gates", "Martin Luther", "Martin Luther King", "George Washington", "Storm Reid", "Kate Olsen"),
]


def read_knowing(caption):
    return next(parse_captions([caption], known_names=KNOWN))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("ANGELA MERKEL ontmoet George W Bush en Angela Merkel.", ["ANGELA MERKEL", "George W Bush"]),
        ("Recep Tayyip Erdogan ve Ban Ki Moon", ["Recep Tayyip Erdogan", "Ban Ki Moon"]),
        ("l'arrivo dell'Angela Merkel e Shaquille O’Neal's", ["Angela Merkel", "Shaquille O’Neal"]),
        ("Martin Luther King parla.", ["Martin Luther King"]),
        ("Obama parla.", []),
        ("they bill gates", []),
        ("Con Angela, Merkel e Angela. Merkel parla.", []),
        ("Het Martin-Luther-Gymnasium", []),
    ],
)
def test_only_whole_full_names_are_matched(text, names):
    assert KnownNames(KNOWN).found_in(text) == names


def test_a_language_with_no_reader_gives_its_known_names_without_verbs():
    reading = read_knowing("Kanselir Angela Merkel melambaikan tangan kepada warga. (AP Photo/Bill Gates)")
    assert (reading.pairs, reading.problem) == ((Pair("Angela Merkel"),), None)
    assert read_knowing("Kanselir Olaf Scholz melambaikan tangan kepada warga.").problem == Reason.NOT_ENGLISH


@pytest.mark.parametrize(
    ("caption", "verbs"),
    [
        ("Storm Reid waves to the crowd.", {"Storm Reid": "wave"}),
        ("Mary Kate Olsen waves.", {"Mary Kate Olsen": "wave"}),
        ("Martin Luther King Jr. waves.", {"Martin Luther King Jr.": "wave"}),
        ("Snow covers the George Washington Bridge.", {}),
    ],
)
def test_a_known_name_is_a_person_unless_it_is_part_of_a_longer_name(caption, verbs):
    assert {pair.name: pair.verb for pair in read_knowing(caption).pairs} == verbs
