import pytest

from support.results import OBAMA, PUTIN, Face, Page, published
from wdw.web.people import periods
from wdw_core.errors import WdwError
from wdw_core.model.identities import new_label
from wdw_core.store.queries import Catalog, Filter, count, select
from wdw_core.store.queries.overviews import companions
from wdw_core.store.queries.poses import typical_poses


def counted(catalog, *by, **options):
    return [tuple(row.values())[:-3] for row in count(catalog, by, **options).to_pylist()]


def test_a_picture_counts_once_and_its_publications_each(catalog):
    assert counted(catalog, "name", "verb", name="barack") == [(OBAMA, "wave", 2), (OBAMA, "shake hands", 1)]
    assert counted(catalog, "name", unit="pictures")[0] == (OBAMA, 2)


@pytest.mark.parametrize(("key", "times"), [("with", 1), ("captioned_with", 2)])
def test_pictured_with_is_not_captioned_with(catalog, key, times):
    listed = [(str(person), count) for person, count in companions(catalog, new_label(OBAMA)[1], key, 9)]
    assert counted(catalog, key, name="barack") == listed == [(PUTIN, times)]


def test_months_come_in_order_and_without_the_undated(catalog):
    assert counted(catalog, "month", "outlet", text="obama") == [
        ("2015-03", "Le Café", 1),
        ("2015-04", "Daily", 1),
        ("2016-09", None, 1),
    ]


def test_synonyms_count_as_one_verb(catalog):
    assert counted(catalog, "verb", name="bush") == [("hug", 1)]


@pytest.mark.parametrize("by", [[], ["name", "name"], ["caption"], ['name" FROM pairs; --']])
def test_only_known_keys_can_be_counted_by(catalog, by):
    with pytest.raises(WdwError, match="Count by"):
        count(catalog, by)


def test_a_timeline_has_its_gaps_and_turns_to_years_when_long():
    assert periods({"2015-11": 2, "2016-01": 1}) == [("2015-11", 2), ("2015-12", 0), ("2016-01", 1)]
    years = periods({"2001-01": 2, "2001-05": 1, "2010-01": 1})
    assert (len(years), years[0], years[-1]) == (10, ("2001", 3), ("2010", 1))


def test_typical_poses_come_by_their_share_of_those_with_arms(tmp_path):
    sides = ["left", "right", "left", None, "left"]
    pages = [
        Page(f"{index}.jpg", [Face(f"Person {side}", "wave", raised=side)])
        for index, side in enumerate(sides)
    ]
    poses = typical_poses(select(Catalog(published(tmp_path, pages)), Filter(verb="wave")))
    assert [(pose.example["name"], pose.share) for pose in poses] == [
        ("Person left", 0.75),
        ("Person right", 0.25),
    ]
