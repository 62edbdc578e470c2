import pytest

from wdw_core.errors import WdwError
from wdw_core.text.verb_classes import verb_classes


def test_synonyms_share_a_class():
    classes = verb_classes()
    assert classes["embrace"] == classes["hug"] != classes["speak"]
    assert classes["address"] == classes["deliver"] == classes["speak"]


def test_the_users_file_wins_and_synonyms_follow_their_class(tmp_path):
    path = tmp_path / "classes.txt"
    path.write_text("# mine\n\nGreet: hug,  Shake  Hands  # and so on\nlecture:\n")
    classes = verb_classes(path)
    assert classes["hug"] == classes["embrace"] == classes["shake hands"] == "greet"
    assert (classes["lecture"], classes["address"]) == ("lecture", "speak")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"greet: hug\nwave, salute\n", "line 2: expected 'class: verb"),
        (b"greet: hug\nhold: hug\n", "line 2: 'hug' is already in the class 'greet'"),
        (b"gr\xfc\xdfen: hug\n", "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, message):
    path = tmp_path / "classes.txt"
    path.write_bytes(content)
    with pytest.raises(WdwError, match=rf"classes\.txt.*{message}"):
        verb_classes(path)
