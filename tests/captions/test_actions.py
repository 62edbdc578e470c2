import pytest

from wdw_core.text.verb_classes import class_of, verb_classes


@pytest.mark.parametrize(
    ("words", "verb"),
    [
        ("gestures", "gesture"),
        ("is shaking hands", "shake hands"),
        ("shakes their hands", "shake hands"),
        ("clenches her fist", "clench fist"),
        ("hits a backhand", "hit backhand"),
        ("hits the ball", "hit"),
        ("looks on", "look"),
        ("prepares to serve", "serve"),
        ("is seen leaving the court", "leave"),
        ("signing autographs", "sign"),
        (", foreground, speaks", "speak"),
        (", left waves to fans", "wave"),
        ("of Real Madrid CF showcases a shirt", "showcase"),
        (", a fan of the sport since childhood, waves", "wave"),
        (", who won the title in 2015, smiles", "smile"),
        ("of the United States juggles three balls", "juggle"),
        ("is cheered as she waves", "wave"),
    ],
)
def test_the_verb_is_what_the_scene_shows(by_name, words, verb):
    assert by_name(f"Serena Williams {words} in Paris.", "verb") == {"Serena Williams": verb}


@pytest.mark.parametrize(
    "words",
    [
        "is the champion",
        "is interviewed",
        "will speak",
        "has won",
        "says that she practises daily",
        "plans to attend",
        "at the players' meeting",
        "on Monday, after she waved to the crowd",
    ],
)
def test_other_times_states_and_passives_give_no_verb(by_name, words):
    assert by_name(f"Serena Williams {words} in Paris.", "verb") == {"Serena Williams": None}


@pytest.mark.parametrize(
    ("template", "first", "second"),
    [
        ("{} shakes hands with {}.", "shake hands", "shake hands"),
        ("{} shakes {}'s hand.", "shake hands", "shake hands"),
        ("{} hugs {}.", "hug", "hug"),
        ("{} talks with French President {}.", "talk", "talk"),
        ("{} talks to {}.", "talk", None),
        ("{} speaks during a meeting with {}.", "speak", None),
        ("{}, left, and {} pose.", "pose", "pose"),
        ("{} listens as {} speaks.", "listen", "speak"),
        ("{} listens to {} speak.", "listen", "speak"),
        ("{} poses for a group photo with {}.", "pose", "pose"),
        ("{} meets {} (not pictured).", "meet", None),
        ("{} is greeted by {}.", None, "greet"),
        ("{} joins {} as they wave.", "join", "wave"),
        ("{}, a guest of {}, smiles.", "smile", None),
        ("{} waves to the crowd outside. {} spoke a day earlier.", "wave", None),
    ],
)
def test_each_of_two_people_gets_their_own_verb(by_name, template, first, second):
    verbs = by_name(template.format("Angela Merkel", "Emmanuel Macron"), "verb")
    assert verbs == {"Angela Merkel": first, "Emmanuel Macron": second}


@pytest.mark.parametrize(
    ("template", "verbs"),
    [
        ("{} meets with {}, left, and {}, right, in Berlin.", ["meet", "meet", "meet"]),
        ("{} is greeted by {} and {}.", [None, "greet", "greet"]),
        ("{}, flanked by {}, left, and {}, signs a treaty.", ["sign", None, None]),
        ("{} talks to {} and {} listens.", ["talk", None, "listen"]),
    ],
)
def test_a_list_of_objects_is_told_from_a_new_subject(read, template, verbs):
    pairs = read(template.format("Angela Merkel", "Emmanuel Macron", "Justin Trudeau")).pairs
    assert [pair.verb for pair in pairs] == verbs


@pytest.mark.parametrize(
    ("words", "verb", "phrase", "verb_class"),
    [
        ("gives a speech", "speak", "gives a speech", "speak"),
        ("makes remarks", "speak", "makes remarks", "speak"),
        ("holds a news conference", "speak", "holds a news conference", "speak"),
        ("holds the trophy", "hold", "holds the trophy", "hold"),
        ("takes part", "participate", "takes part", "attend"),
        ("strikes a pose", "pose", "strikes a pose", "pose"),
        ("strikes the ball", "strike", "strikes the ball", "hit"),
        ("returns a shot", "return", "returns a shot", "hit"),
        ("returns to Naomi Osaka", "return", "returns", "hit"),
        ("returns to the White House", "return", "returns to the White House", "return"),
        ("looks on", "look", "looks on", "look"),
        ("waves on Monday", "wave", "waves", "wave"),
    ],
)
def test_a_verb_keeps_its_meaning_and_its_phrase(read, words, verb, phrase, verb_class):
    pair = read(f"Serena Williams {words} in Paris.").pairs[0]
    assert (pair.verb, pair.phrase, class_of(pair.sense or pair.verb, verb_classes())) == (
        verb,
        phrase,
        verb_class,
    )


@pytest.mark.parametrize(
    ("scene", "verb"),
    [("Leaders pose for a photo in Paris.", "pose"), ("Olaf Scholz signs a treaty in Paris.", None)],
)
def test_names_listed_after_the_scene_get_the_verb_of_its_group(by_name, scene, verb):
    verbs = by_name(f"{scene} From left: Angela Merkel and Emmanuel Macron.", "verb")
    assert (verbs["Angela Merkel"], verbs["Emmanuel Macron"]) == (verb, verb)
