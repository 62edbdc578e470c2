from dataclasses import asdict

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from wdw_core.captions.pairs import Pair, Reading
from wdw_core.captions.parse import LONGEST_CAPTION, parse_captions
from wdw_core.errors import Reason

PIECES = st.sampled_from(
    [
        *("Angela Merkel", "Obama", "Michelle and Barack Obama", "President", "Mr.", "Jr.", "van", "al-Sisi"),
        *("waves", "is", "seen", "shaking hands", "with", "and", "of", "who", "as they", "by", "in Paris"),
        *(",", ".", "(", ")", "'s", '"', "\n", "(L)", "from left", "Photo by", "/", "May 3, 2019", "OUT"),
        *("winkt", "mit der", "und sich", "wird von", "(l.)", "v.l.:", "salue la", "et de", "à gauche", "l'"),
        *("saluda al", "con el", "y se", "(d)", "de izquierda a derecha", "Foto:", ":"),
    ]
)
CAPTIONS = st.lists(PIECES, max_size=15).map(" ".join)


@pytest.mark.parametrize(
    "caption",
    [
        "La cancelliera Angela Merkel saluta la folla a Roma.",
        "O presidente Lula da Silva acena para o público em Brasília.",
        "El president Salvador Illa saluda els assistents durant un acte.",
        "Premier Mark Rutte zwaait naar de pers in Den Haag.",
        "Statsminister Ulf Kristersson vinkar till publiken.",
        "Premier Donald Tusk macha do tłumu w Warszawie.",
        "Cumhurbaşkanı Erdoğan vatandaşları selamladı.",
        "Kanselir Angela Merkel melambaikan tangan kepada warga.",
        "Ангела Меркель машет рукой.",
        "默克尔向人群挥手。",
    ],
)
def test_another_language_is_reported_and_gives_no_pairs(read, caption):
    assert read(caption) == Reading(problem=Reason.NOT_ENGLISH)


def test_the_english_half_of_a_bilingual_caption_is_read(read):
    reading = read("Justin Trudeau waves to the crowd. Le Premier Ministre salue la foule avec plaisir.")
    assert reading == Reading((Pair("Justin Trudeau", "wave"),))


@pytest.mark.parametrize("caption", ["", " \n", "...", "2019"])
def test_an_empty_caption_has_no_pairs_and_no_problem(read, caption):
    assert read(caption) == Reading()


def test_only_captions_over_the_limit_are_refused(read):
    longest = "Angela Merkel waves.".ljust(LONGEST_CAPTION)
    assert read(longest).pairs
    assert read(longest + " ") == Reading(problem=Reason.CAPTION_TOO_LONG)


@given(st.lists(st.one_of(st.text(st.characters()), CAPTIONS), max_size=8))
@example(["&#" + "9" * 4500 + ";", "Angela \ud800 Merkel waves", "İ ſep 3, 2019", "\x00", "APRİL 3, 2019"])
def test_any_text_gives_one_reading_that_can_be_stored(captions):
    readings = list(parse_captions(captions))
    assert len(readings) == len(captions)
    for reading in readings:
        texts = [reading.credit or "-", reading.rights or "-", *(pair.name for pair in reading.pairs)]
        assert all(text.encode() for text in texts)


@given(st.lists(CAPTIONS, min_size=2, max_size=6))
def test_a_reading_does_not_depend_on_its_batch(read, captions):
    assert list(map(asdict, parse_captions(captions))) == [asdict(read(caption)) for caption in captions]
