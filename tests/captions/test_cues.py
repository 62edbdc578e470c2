import pytest

NAMES = ("Angela Merkel", "Emmanuel Macron", "Justin Trudeau")


@pytest.mark.parametrize(
    ("template", "positions"),
    [
        ("{} (L), {} (C) and {} (R) pose.", ["left", "center", "right"]),
        ("{}, centre, talks to {}, far left, and {}.", ["center", "left", None]),
        ("{} (2nd R) and {}, third from left, greet {}.", [-2, 3, None]),
        ("{}, the chancellor, right, greets {} and {}.", ["right", None, None]),
        ("(L-R) {}, {} and {} pose.", [1, 2, 3]),
        ("(LtoR) {}, {} and {} pose.", [1, 2, 3]),
        ("From left, {}, {} and {} pose.", [1, 2, 3]),
        ("{}, from left, {} and {} pose.", [1, 2, 3]),
        ("{}, {} and {} (left to right) pose.", [1, 2, 3]),
        ("From right: {}, {} and {}.", [-1, -2, -3]),
        ("{} greets, from left, {} and {}.", [None, 1, 2]),
        ("At left, {} greets {} and {}.", ["left", None, None]),
        ("(Left) {} and (right) {} with (centre) {}.", ["left", "right", "center"]),
        ("On the left is {}, in the middle is {} and on the right is {}.", ["left", "center", "right"]),
        ("At left, {} greets {}, center, and {}.", ["left", "center", None]),
        ("{} celebrates (L) with {} (centre R) and {}.", ["left", "center", None]),
        ("{} stands at left as {} greets {}.", ["left", None, None]),
        ("{} left the room before {} and {}.", [None, None, None]),
    ],
)
def test_positions_are_given_only_where_stated(by_name, template, positions):
    assert by_name(template.format(*NAMES), "position") == dict(zip(NAMES, positions, strict=True))


@pytest.mark.parametrize("party", ["(R)", "(R-Utah)", ", R-Utah,", "(R., Utah)"])
def test_a_party_is_no_position(by_name, party):
    assert by_name(f"Sen. Mitt Romney {party} waves.", "position") == {"Mitt Romney": None}


@pytest.mark.parametrize(
    ("template", "pictured"),
    [
        ("Children sing for {} (not pictured).", False),
        ("Reporters listen to {}, out of frame, in Cape Town.", False),
        ("A statue of {} stands in a park.", False),
        ("A child holds a portrait of {}.", False),
        ("{} is seen on a giant screen.", False),
        ("Reporters wait for {} of South Africa (unseen).", False),
        ("Not pictured: {}.", False),
        ("A child wears a {} mask.", False),
        ("A man dressed as {} sings.", False),
        ("A screen in a shop shows {}.", False),
        ("This photo shows {}.", True),
        ("A portrait of {} in 1994.", True),
        ("{} unveils a statue.", True),
    ],
)
def test_a_likeness_or_an_absence_is_not_pictured(by_name, template, pictured):
    assert by_name(template.format("Nelson Mandela"), "pictured") == {"Nelson Mandela": pictured}


@pytest.mark.parametrize(
    ("template", "background"),
    [
        ("{} serves against {}.", True),
        ("{} returns to {}.", True),
        ("{} talks to {}.", False),
        ("{} holds {}'s racket.", True),
        ("{} waves to the crowd in Paris. He plays {} on Sunday.", True),
        ("{} with {} in Paris.", False),
        ("{} (7) defends against {} (10).", False),
    ],
)
def test_mere_mentions_are_marked(by_name, template, background):
    marks = by_name(template.format("Roger Federer", "Rafael Nadal"), "background")
    assert marks == {"Roger Federer": False, "Rafael Nadal": background}


@pytest.mark.parametrize(
    "template",
    ["A woman walks past a mural of {}, {} and {}.", "Reporters wait for {}, {} and {} (all not pictured)."],
)
def test_an_absence_covers_a_whole_list(by_name, template):
    assert by_name(template.format(*NAMES), "pictured") == dict.fromkeys(NAMES, False)
