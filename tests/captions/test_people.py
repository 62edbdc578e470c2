import pytest


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        ("Former U.S. President", "George W. Bush"),
        ("European Commission President", "Ursula von der Leyen"),
        ("Egyptian President", "Abdel Fattah al-Sisi"),
        ("Turkey's President", "Recep Tayyip Erdoğan"),
        ("U.N. Secretary-General", "Ban Ki-moon"),
        ("Secretary of State", "John Kerry"),
        ("Brazilian President-elect", "Luiz Inácio Lula da Silva"),
        ("The Rev. Dr.", "Martin Luther King Jr."),
        ("Novelist", "Stephen King"),
        ("Britain's King", "Charles III"),
        ("Los Angeles Lakers forward", "LeBron James"),
        ("Astronaut", 'Edwin "Buzz" Aldrin'),
        ("Tennis player", "ROGER FEDERER"),
        ("Explorer", "Ranulph Fiennes"),
        ("Author", "J.K. Rowling"),
        ("Actor", 'Dwayne "The Rock" Johnson'),
        ("Former French President", "Valery Giscard d'Estaing"),
        ("Minister", "Maria Teresa Fernandez de la Vega"),
        ("Los Angeles-based", "David Hockney"),
        ("", "Kim Il Sung"),
        ("", "Ngozi Okonjo-Iweala"),
    ],
)
def test_a_name_is_whole_and_has_no_titles(by_name, titles, name):
    assert by_name(f"{titles} {name} waves to the crowd on Monday.", "verb") == {name: "wave"}


@pytest.mark.parametrize(
    "caption",
    [
        "Travellers queue at John F. Kennedy International Airport in New York.",
        "Snow covers the George Washington Bridge.",
        "Rain falls in Charlotte, North Carolina, on Friday.",
        "The General Electric logo hangs over a door.",
        "A farmer walks through the village of Santa Elena.",
        "A model from the carmaker Aston Martin stands in a hall.",
        "Woman waves from a window.",
        "Smoke rises over the city.",
        "Google says that its new office opens in May.",
    ],
)
def test_places_and_things_are_not_people(read, caption):
    assert read(caption).pairs == ()


@pytest.mark.parametrize(
    ("caption", "names"),
    [
        ("Donald and Melania Trump arrive at a gala.", ["Donald Trump", "Melania Trump"]),
        ("Bill and Hillary Clinton arrive at a gala.", ["Bill Clinton", "Hillary Clinton"]),
        ("Kamala Harris looks at Tim Walz.", ["Kamala Harris", "Tim Walz"]),
        ("Prince Harry and Meghan Markle arrive at a gala.", ["Harry", "Meghan Markle"]),
        ("Barack Obama waves in Tampa, Fla. Obama later flew home.", ["Barack Obama"]),
        ("President Obama and first lady Michelle Obama wave.", ["Obama", "Michelle Obama"]),
        ("Barack Obama dances with Mrs. Obama.", ["Barack Obama", "Obama"]),
        ("Trump's executive order is signed.", ["Trump"]),
        ("Federer has left his racket at home.", ["Federer"]),
        ("Rocky (Sylvester Stallone) climbs the steps.", ["Sylvester Stallone"]),
        ("Roger Federer waves. Fedreer says that he is fit.", ["Roger Federer"]),
        ("Merkel in Paris. Angela Merkel waves to the crowd.", ["Angela Merkel"]),
    ],
)
def test_each_person_comes_once_in_caption_order(read, caption, names):
    assert [pair.name for pair in read(caption).pairs] == names


def test_a_later_surname_brings_its_verb_and_position_to_the_full_name(read):
    [pair] = read("Roger Federer in London. Federer, left, signs autographs.").pairs
    assert (pair.name, pair.verb, pair.position) == ("Roger Federer", "sign", "left")


@pytest.mark.parametrize("recase", [str.upper, str.title])
def test_capitals_do_not_hide_names_or_verbs(read, recase):
    pairs = read(recase("President George W. Bush shakes hands with Tony Blair at the summit")).pairs
    assert [(pair.name.title(), pair.verb) for pair in pairs] == [
        ("George W. Bush", "shake hands"),
        ("Tony Blair", "shake hands"),
    ]


@pytest.mark.parametrize(
    ("caption", "verbs"),
    [
        ("Bush waves to the crowd.", {"Bush": "wave"}),
        ("Trump points.", {"Trump": "point"}),
        ("Obama and Merkel hug.", {"Obama": "hug", "Merkel": "hug"}),
        ("Biden and Harris wave.", {"Biden": "wave", "Harris": "wave"}),
    ],
)
def test_a_short_caption_needs_no_titles_or_given_names(by_name, caption, verbs):
    assert by_name(caption, "verb") == verbs


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("Harry Kane of Tottenham Hotspur", "Harry Kane"),
        ("Aston Villa's Lucas Digne", "Lucas Digne"),
        ("Arsenal's French defender #02 William Saliba", "William Saliba"),
        ("Dallas Cowboys running back Ezekiel Elliott (21)", "Ezekiel Elliott"),
        ("Tiger Woods of the United States", "Tiger Woods"),
    ],
)
def test_a_player_is_found_without_the_team(by_name, words, name):
    assert by_name(f"{words} runs across the grass.", "verb") == {name: "run"}


@pytest.mark.parametrize(
    ("caption", "names"),
    [
        ("Eder Militao of Real Madrid CF heads the ball at Estadio Santiago Bernabeu.", ["Eder Militao"]),
        ("Jan Oblak dives during the match between Hellas Verona and Union Berlin.", ["Jan Oblak"]),
        ("Actress Gabrielle Union poses.", ["Gabrielle Union"]),
        ("Harrison Ford as Han Solo in a scene from the film.", ["Harrison Ford"]),
        ("Jack Sparrow (Johnny Depp) steers a boat.", ["Johnny Depp"]),
        ("By Jane Doe. Angela Merkel waves to the crowd.", ["Angela Merkel"]),
        ("Angela Merkel speaks as Olaf Scholz, left, and Robert Habeck listen.",
         ["Angela Merkel", "Olaf Scholz", "Robert Habeck"]),
        ("Donald Trump Jr. speaks at a rally. Donald Trump watches.", ["Donald Trump Jr.", "Donald Trump"]),
    ],
)  # fmt: skip
def test_clubs_venues_roles_and_writers_are_not_people(read, caption, names):
    assert [pair.name for pair in read(caption).pairs] == names
