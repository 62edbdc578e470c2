import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdw_core.model.shard import last_word
from wdw_core.text.spellings import fold, is_variant_of, may_be_one, mention_key


@given(st.text(min_size=1))
def test_any_text_has_a_key_that_fits_63_bits_and_is_itself(text):
    assert 0 <= mention_key(text) < 2**63
    assert may_be_one(text, text)


def test_case_accents_and_punctuation_make_no_new_mention():
    assert mention_key("Recep Tayyip Erdoğan") == mention_key("RECEP  TAYYIP ERDOGAN")
    assert mention_key("Jan-Michael Gambill") == mention_key("Jan Michael Gambill")
    assert fold("习近平") != fold("李克强")


@pytest.mark.parametrize(
    "names",
    [
        ("Zelenskiy", "Volodymyr Zelensky"),
        ("Muammar Gaddafi", "Moammar Gadhafi"),
        ("Hillary Rodham Clinton", "Hillary Clinton"),
        ("Mitch Daniels", "Mitchell Daniels"),
        ("Ken Griffey Jr.", "Griffey"),
    ],
)
def test_forms_of_one_name_share_a_family_and_may_be_one(names):
    assert len({last_word(mention_key(name)) for name in names}) == 1
    assert may_be_one(*names)


@pytest.mark.parametrize(
    "names", [("Laura Bush", "Jeb Bush"), ("Kerry", "Al Gore"), ("Bill Clinton", "Hillary Clinton")]
)
def test_different_names_may_not(names):
    assert not may_be_one(*names)


def test_names_in_a_script_without_spaces_do_not_collide():
    names = [
        chr(0x4E00 + a) + chr(0x5E00 + 7 * b) + chr(0x6E00 + a * b % 999)
        for a in range(140)
        for b in range(140)
    ]
    assert len(set(map(mention_key, names))) == len(names)


@pytest.mark.parametrize(
    ("mention", "name", "is_variant"),
    [
        ("Blair", "Tony Blair", True),
        ("Tony C. Blair", "Tony Blair", True),
        ("Blair, Tony", "Tony Blair", True),
        ("Minister Tony Blair", "Tony Blair", True),
        ("T. Blair", "Tony Blair", True),
        ("George Walker Bush", "George W. Bush", True),
        ("Volodymyr Zelenskiy", "Volodymyr Zelensky", True),
        ("Cherie Blair", "Tony Blair", False),
        ("Tony Blair", "Blair", False),
        ("George H. W. Bush", "George W. Bush", False),
        ("Donald Trump Jr.", "Donald Trump", False),
        ("Maria Lopez", "Mario Lopez", False),
    ],
)
def test_a_variant_adds_or_drops_only_middle_names_and_initials(mention, name, is_variant):
    assert is_variant_of(mention, name) == is_variant
