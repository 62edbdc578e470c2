import subprocess
import sys
from datetime import date

import pytest

from wdw_core.captions.pairs import Pair
from wdw_core.captions.parse import parse_captions
from wdw_core.text.verb_classes import class_of, verb_classes

NAMES = ("Angela Merkel", "Emmanuel Macron", "Justin Trudeau")


@pytest.mark.parametrize(
    ("template", "language", "verb", "verb_class", "phrase"),
    [
        ("{} winkt.", "de", "winken", "wave", "winkt"),
        ("Bundeskanzlerin {} hält einen Pokal.", "de", "halten", "hold", "hält einen Pokal"),
        ("{} hält eine Rede im Bundestag.", "de", "halten", "speak", "hält eine Rede"),
        ("Am Montag nimmt {} an einer Sitzung teil.", "de", "teilnehmen", "attend", "nimmt teil"),
        ("Freut sich über den Sieg: {}.", "de", "sich freuen", "celebrate", "Freut sich"),
        ("{} fordert neue Gesetze.", "de", None, None, None),
        ("La chancelière {} salue la foule à Paris.", "fr", "saluer", "wave", "salue la foule"),
        ("{} s'exprime devant la presse.", "fr", "s'exprimer", "speak", "s'exprime"),
        ("{} est arrivée lundi à Paris.", "fr", "arriver", "arrive", "est arrivée"),
        ("Des partisans de {} marchent dans la rue.", "fr", None, None, None),
        ("La canciller de Alemania, {}, muestra un libro.", "es", "mostrar", "show", "muestra un libro"),
        ("{} se sienta en el Congreso.", "es", "sentarse", "sit", "se sienta"),
        ("{} saluda", "es", "saludar", "wave", "saluda"),
        ("{} se dispone a firmar un libro.", "es", "firmar", "sign", "firmar un libro"),
        ("{} s'apprête à quitter la salle.", "fr", "quitter", "leave", "quitter la salle"),
        ("Bundesraetin {} gestikuliert im Saal.", "de", "gestikulieren", "gesture", "gestikuliert"),
        ("{}, durante una rueda de prensa.", "es", None, None, None),
    ],
)
def test_a_verb_is_in_its_language_and_its_class_in_english(
    read, template, language, verb, verb_class, phrase
):
    reading = read(template.format("Angela Merkel"))
    [pair] = reading.pairs
    assert (reading.language, pair.name, pair.verb, pair.phrase) == (language, "Angela Merkel", verb, phrase)
    assert class_of(pair.sense or pair.verb, verb_classes()) == verb_class


@pytest.mark.parametrize(
    ("template", "verbs"),
    [
        ("{} (l.) begrüßt {}.", ["begrüßen", None]),
        ("{} wird von {} umarmt.", [None, "umarmen"]),
        ("{} und {} schütteln sich die Hände.", ["Hände schütteln"] * 2),
        ("Nach der Wahl umarmt {} ihren Kollegen {}.", ["umarmen"] * 2),
        ("Die Gäste posieren für ein Foto. Von links: {} und {}.", ["posieren"] * 2),
        ("{} discute avec le président {}.", ["discuter"] * 2),
        ("{} parle tandis que {} écoute.", ["parler", "écouter"]),
        ("{} abraza a {} en un acto.", ["abrazar"] * 2),
        ("Los líderes posan en la cumbre. Desde la izquierda, {} y {}.", ["posar"] * 2),
    ],
)
def test_each_of_two_people_gets_their_own_verb(by_name, template, verbs):
    assert by_name(template.format(*NAMES), "verb") == dict(zip(NAMES, verbs, strict=False))


@pytest.mark.parametrize(
    ("template", "positions"),
    [
        ("{} (CDU, l), {} (M) und {} (2.v.r.) beim Gipfel.", ["left", "center", -2]),
        ("Beim Gipfel: {}, {} und {} (v.l.).", [1, 2, 3]),
        ("Von rechts: {}, {} und {} auf dem Gipfel.", [-1, -2, -3]),
        ("v.l.n.r.: {}, {}, {}", [1, 2, 3]),
        ("Beim Gipfel v.l. {}, {} und {}.", [1, 2, 3]),
        ("Links {}, rechts {} mit {} auf dem Gipfel.", ["left", "right", None]),
        ("{} (l. mit Hut) und {} (Mitte Mai) auf dem Gipfel mit {}.", ["left", None, None]),
        ("A la izquierda, {} y, a la derecha, {}, junto a {}.", ["left", "right", None]),
        ("{} trifft Mitte April {} und {}.", [None, None, None]),
        ("{}, à gauche, avec {} (au centre) et {} (D).", ["left", "center", "right"]),
        ("De gauche à droite : {}, {} et {}.", [1, 2, 3]),
        ("{} (i), junto a {} (c) y {} (d).", ["left", "center", "right"]),
        ("De izquierda a derecha, {}, {} y {}.", [1, 2, 3]),
    ],
)
def test_positions_are_read_in_each_language(by_name, template, positions):
    assert by_name(template.format(*NAMES), "position") == dict(zip(NAMES, positions, strict=True))


@pytest.mark.parametrize(
    ("caption", "credit"),
    [
        ("03.09.2019, Berlin: Angela Merkel im Bundestag. Foto: Jana Roth/dpa +++ dpa-Bildfunk +++",
         "Jana Roth/dpa"),
        ("Angela Merkel am 3. September 2019 in Berlin (Bild: Jana Roth)", "Jana Roth"),
        ("Angela Merkel à Paris, le 3 septembre 2019. JEANNE ROUX / AFP", "JEANNE ROUX / AFP"),
        ("Angela Merkel, el 3 de septiembre de 2019 en Madrid. Juana Ruiz (EFE)", "Juana Ruiz (EFE)"),
    ],
)  # fmt: skip
def test_credits_and_dates_are_read_in_each_language(read, caption, credit):
    reading = read(caption)
    assert (reading.pairs, reading.credit, reading.taken) == (
        (Pair("Angela Merkel"),),
        credit,
        date(2019, 9, 3),
    )


@pytest.mark.parametrize(
    "template", ["Eine Frau hält ein Plakat von {}.", "Des enfants chantent pour {} (hors champ)."]
)
def test_a_likeness_or_an_absence_is_not_pictured(by_name, template):
    assert by_name(template.format("Nelson Mandela"), "pictured") == {"Nelson Mandela": False}


@pytest.mark.parametrize(
    "caption",
    [
        "Kevin De Bruyne, Virgil van Dijk and Leonardo da Vinci",
        "Los Angeles Lakers forward LeBron James dunks.",
        'Penelope Cruz in "La voz de la luna".',
        "ANGELA MERKEL WAVES TO THE CROWD",
        "Seattle Seahawks cornerback Richard Sherman",
        "Oscar de la Renta smiles",
        "Ursula von der Leyen",
        "Die Hard star Bruce Willis",
        "Kim Dae-jung (R)",
        "Nino D'Angelo (L)",
        "REV. AL SHARPTON STANDS",
        "NORTH KOREAN LEADER KIM JONG UN VISITS",
        "LOS ANGELES, CALIFORNIA",
    ],
)
def test_foreign_names_and_titles_leave_a_caption_english(read, caption):
    assert read(caption).language == "en"


@pytest.mark.parametrize(
    ("caption", "verb"),
    [
        ("{} WINKT DEN GÄSTEN", "winken"),
        ("{} SALUE LA FOULE À PARIS", "saluer"),
        ("{} SALUDA A LOS NIÑOS", "saludar"),
    ],
)
def test_a_caption_in_capitals_is_read(by_name, caption, verb):
    assert by_name(caption.format("ANGELA MERKEL"), "verb") == {"ANGELA MERKEL": verb}


@pytest.mark.parametrize(
    "template", ["{} als {} in einem Film.", "{} dans le rôle de {}.", "{}, en el papel de {}."]
)
def test_a_film_role_is_no_person(read, template):
    assert read(template.format("Daniel Craig", "James Bond")).pairs == (Pair("Daniel Craig"),)


def test_greeting_somebody_is_not_waving(read):
    pair, _ = read("{} saluda a {} en la cumbre.".format(*NAMES)).pairs
    assert (pair.verb, pair.sense) == ("saludar", "greet")


def test_a_known_name_is_found_where_the_classifier_would_miss_it():
    caption = "Le rappeur Grand Corps Malade chante sur la scène."
    [reading] = parse_captions([caption], known_names=["Grand Corps Malade"])
    assert reading.pairs == (Pair("Grand Corps Malade", "chanter"),)


def test_english_captions_load_no_other_language():
    program = """
import sys
from wdw_core.captions.parse import parse_captions
list(parse_captions(["Angela Merkel waves to the crowd.", "Rafael Nadal, Spain", "Messi scores a golazo"]))
print(*sys.modules)"""
    modules = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "wdw_core.captions.english.reader" in modules.split()
    assert not {"wdw_core.captions.tagged", "spacy.lang.de", "spacy.lang.fr", "spacy.lang.es"} & set(
        modules.split()
    )
