from datetime import date

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import wdw
from support.results import MERKEL, OBAMA, PUTIN, Face, Page, invoke, published
from support.workspaces import Shot, learned, portraits
from wdw_core.errors import WdwError
from wdw_core.store.queries import denominators


def rows(opened, *arguments, **options):
    return [tuple(row.values()) for row in opened.count(*arguments, **options).to_pylist()]


@pytest.fixture(scope="module")
def unsure(tmp_path_factory):
    """Two strangers share one face, so one of them narrowly loses it. Two others are always together."""
    shots = [*portraits(1, MERKEL, 6), *portraits(2, PUTIN, 6), Shot("one.jpg", [3], ["Ann Lee", "Bo Ray"])]
    shots += [Shot(f"couple-{n}.jpg", [4, 5][:: (-1) ** n], ["Cy Orr", "Di Fox"]) for n in range(6)]
    return wdw.open(learned(tmp_path_factory.mktemp("unsure"), shots).root)


def test_the_interval_comes_after_the_old_columns(catalog):
    table = wdw.open(catalog.workspace.root).count(["name", "verb"])
    assert table.column_names == ["name", "verb", "publications", "expected", "low", "high"]


@settings(max_examples=10)
@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=12))
def test_the_interval_holds_nearly_all_of_the_exact_distribution(tmp_path_factory, chances):
    pages = [Page(f"{n}.jpg", [Face(OBAMA, confidence=chance)]) for n, chance in enumerate(chances)]
    opened, exact = wdw.open(published(tmp_path_factory.mktemp("sum"), pages).root), [1]
    for chance in chances:
        exact = np.convolve(exact, [1 - chance, chance])
    [(_, found, expected, low, high)] = rows(opened)
    assert (found, expected) == (len(chances), pytest.approx(sum(chances), abs=0.051))
    assert low <= expected <= high
    assert exact[low : high + 1].sum() >= 0.93


def test_a_name_that_narrowly_lost_its_face_is_expected_in_part(unsure):
    counts = {name: figures for name, *figures in rows(unsure, zeros=True)}
    (_, won, *_), (found, lost, low, high) = counts["Ann Lee"], counts["Bo Ray"]
    assert (found, low, high) == (0, 0, 1)
    assert 0.05 < lost < won < 1
    assert "Bo Ray" not in unsure.count()["name"].to_pylist()


def test_a_couple_is_surely_pictured_though_either_may_be_the_other(unsure):
    assert max(unsure.search(name="Cy Orr")["confidence"].to_pylist()) < 0.8
    assert rows(unsure, name="Cy Orr")[0][2] > 5.3


def test_a_count_that_rests_on_no_name_is_exact(unsure, catalog):
    assert rows(unsure, "outlet") == rows(unsure, "outlet", min_confidence=0) == [(None, 19, 19, 19, 19)]
    assert rows(wdw.open(catalog.workspace.root), "year") == [("2015", 2, 2, 2, 2), ("2016", 1, 1, 1, 1)]


def test_one_face_is_never_two_companions_and_a_couple_is_surely_together(unsure):
    together = {row[:2]: row[3] for row in rows(unsure, "name,with", zeros=True) if row[3]}
    assert together.keys() == {("Cy Orr", "Di Fox"), ("Di Fox", "Cy Orr")}
    assert min(together.values()) > 5
    assert rows(unsure, "outlet", with_="Ann Lee", zeros=True) == [(None, 0, 0, 0, 0)]
    assert rows(unsure, "outlet", with_=["Cy Orr", "Di Fox"])[0][2] > 5


def test_a_doubt_does_not_shrink_with_the_number_of_faces_that_share_it(tmp_path):
    faces = [Face(OBAMA, confidence=1, action="wave"), Face(MERKEL, "wave", 1, action="wave")]
    pages = [Page(f"{n}.jpg", [*faces, Face(PUTIN, confidence=0.5)]) for n in range(10)]
    opened = wdw.open(published(tmp_path, pages).root)
    assert rows(opened, "outlet", action="wave")[0][1:3] == (10, 6)
    assert rows(opened, "outlet", "waving")[0][1:3] == (10, 10)
    assert rows(opened, "outlet", with_=PUTIN)[0][1:] == rows(opened, "with")[-1][1:] == (10, 5, 2, 8)


def test_a_corrected_verb_is_sure_and_leaves_the_name_as_unsure_as_it_was(tmp_path):
    opened = wdw.open(published(tmp_path, [Page("a.jpg", [Face(OBAMA, confidence=0.6)])]).root)
    before = rows(opened)
    opened.correct("a.jpg", 0, verb="wave")
    assert (rows(opened), rows(opened, "verb")) == (before, [("wave", 1, 1, 1, 1)])


def test_a_correction_settles_the_count_of_both_names(tmp_path):
    opened = wdw.open(learned(tmp_path, [Shot("one.jpg", [3, 4], ["Ann Lee", "Bo Ray"])]).root)
    opened.correct("one.jpg", 0, name="Ann Lee")
    opened.correct("one.jpg", 1, nobody=True)
    assert rows(opened, zeros=True) == [("Ann Lee", 1, 1, 1, 1)]


def test_a_refused_name_is_not_expected_on_that_face(tmp_path):
    opened = wdw.open(learned(tmp_path, [Shot("one.jpg", [3], ["Ann Lee", "Bo Ray"])]).root)
    opened.correct("one.jpg", 0, name="Bo Ray")
    opened.correct("one.jpg", 0, not_this_person=True)
    assert "Bo Ray" not in opened.count(zeros=True)["name"].to_pylist()


def test_doubts_about_actions_and_companions_count_too(tmp_path):
    faces = [Face(OBAMA, confidence=1, action="wave"), Face(PUTIN, confidence=0.5)]
    opened = wdw.open(published(tmp_path, [Page(f"{n}.jpg", faces) for n in range(10)]).root)
    assert rows(opened, name=OBAMA)[0][1:3] == (10, 10)
    assert (
        rows(opened, name=OBAMA, action="wave")[0][1:3]
        == rows(opened, "action", name=OBAMA)[0][1:3]
        == (10, 6)
    )
    assert (
        rows(opened, name=OBAMA, with_=PUTIN)[0][1:3] == rows(opened, "with", name=OBAMA)[0][1:3] == (10, 5)
    )


@pytest.fixture(scope="module")
def outlets(tmp_path_factory):
    def page(number, faces, outlet, month):
        return Page(f"{number}.jpg", faces, details={"outlet": outlet, "published": date(2020, month, 1)})

    pages = [
        page(1, [Face(OBAMA, "wave")], "A", 1),
        page(2, [Face(PUTIN, "sit")], "A", 1),
        page(3, [Face()], "A", 3),
        page(4, [], "A", 1),
        page(5, [Face(PUTIN, "sit")], "B", 3),
    ]
    no_face = {"file_name": "4.jpg", "source": "crawl", "reason": "no_face"}
    return wdw.open(published(tmp_path_factory.mktemp("outlets"), pages, [no_face]).root)


def test_a_share_is_of_all_photos_of_the_outlet_and_period(outlets):
    def shares(by, **options):
        return [(*row[:-6], *row[-2:]) for row in rows(outlets, by, share=True, **options)]

    assert shares("outlet", name=PUTIN) == [("A", 4, 0.25), ("B", 1, 1)]
    assert shares("name", outlet="A", until="2020-01") == [(OBAMA, 3, 1 / 3), (PUTIN, 3, 1 / 3)]
    assert shares("month", name=OBAMA, zeros=True) == [
        ("2020-01", 3, 1 / 3),
        ("2020-02", 0, None),
        ("2020-03", 2, 0),
    ]


def test_zeros_fill_in_all_that_the_filter_leaves_open(outlets):
    def counts(by, **filters):
        return [row[:-3] for row in rows(outlets, by, zeros=True, **filters)]

    assert counts("name,outlet", name=OBAMA) == [(OBAMA, "A", 1), (OBAMA, "B", 0)]
    assert counts("name", verb="wave") == [(OBAMA, 1), (PUTIN, 0)]
    assert counts("verb", name=OBAMA, verb="sit") == [("sit", 0)]
    assert counts("year,month", name=OBAMA, since="2020-03") == [("2020", "2020-03", 0)]
    assert counts("month", since="2021") == []


def test_too_many_zeros_are_refused(outlets, monkeypatch):
    monkeypatch.setattr(denominators, "MOST_ROWS", 5)
    with pytest.raises(WdwError, match="would make 6 rows"):
        outlets.count("name,month", zeros=True)


def test_a_roster_column_may_be_called_like_a_figure(tmp_path):
    opened = wdw.open(learned(tmp_path / "workspace", portraits(1, MERKEL, 3)).root)
    (roster := tmp_path / "roster.csv").write_text(f"name,high\n{MERKEL},office\n")
    opened.roster(roster)
    assert opened.count("high").to_pylist()[0]["roster.high"] == "office"


@pytest.mark.parametrize("options", [["--by", "name"], ["--by", "name,month", "--share", "--zeros"]])
def test_charts_are_drawn_with_intervals(outlets, tmp_path, options):
    printed = invoke(outlets.storage, "count", *options, "--chart", tmp_path / "chart.png").stdout
    assert "expected" in printed
    with Image.open(tmp_path / "chart.png") as chart:
        assert len(chart.convert("RGB").getcolors(10**6)) > 10
