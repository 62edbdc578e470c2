"""Two people of one name, in a browser."""

import pytest
from playwright.sync_api import expect

from support.workspaces import Shot, column, portraits, prepared
from wdw_core.corrections.log import history

SMITH, MERKEL = "Michael Smith", "Angela Merkel"
RUNNER, SINGER, ANGELA = portraits(1, SMITH, 6), portraits(2, SMITH, 4), portraits(3, MERKEL, 8)
ANGIE = portraits(3, "Angie Merkel", 2)
MISTAKE = Shot("mistake.jpg", [3], ["Nina Novak"])


@pytest.fixture
def workspace(tmp_path):
    return prepared(tmp_path, [*RUNNER, *SINGER, *ANGELA, *ANGIE, MISTAKE])


def id_of(workspace, shot):
    return column(workspace, shot.file_name, "name_id")[0]


def test_each_has_an_address_and_the_name_asks_which(tab, workspace):
    singer = id_of(workspace, SINGER[0])
    tab.goto(f"/person?name={SMITH}")
    expect(tab.locator(".choices li")).to_have_count(2)
    expect(tab.locator(".choices small")).to_have_text(["6 publications", "4 publications"])
    tab.get_by_text(f"{SMITH} #{singer[:8]}").click()
    assert tab.url.endswith(f"/person?id={singer}")
    tab.get_by_text("See all").click()
    expect(tab.get_by_role("status")).to_have_text("4 publications of 4 photos")


def test_a_typed_name_that_two_have_is_saved_only_once_one_is_chosen(tab, workspace):
    tab.goto("/review")
    expect(tab.locator(".doubt")).to_have_text(f"Captioned as Nina Novak, but looks like {MERKEL}.")
    tab.get_by_label("Another name").fill("michael smith")
    tab.get_by_role("button", name="Rename").click()
    expect(tab.get_by_role("heading", name="Which one?")).to_be_visible()
    assert not history(workspace)
    tab.get_by_role("button", name="This one").nth(1).click()
    expect(tab.get_by_role("heading", name="Review")).to_be_visible()
    assert id_of(workspace, MISTAKE) == id_of(workspace, SINGER[0])


def test_one_key_settles_a_doubt(tab, workspace):
    tab.goto("/review")
    expect(tab.get_by_role("button", name=f"It is {MERKEL}")).to_be_visible()
    tab.keyboard.press("d")
    expect(tab.locator(".doubt")).to_have_count(0)
    assert id_of(workspace, MISTAKE) == id_of(workspace, ANGELA[0])


def test_a_merged_persons_address_leads_on(client, workspace):
    runner, singer = (id_of(workspace, shots[0]) for shots in (RUNNER, SINGER))
    form = {"action": "merge", "name": singer, "into": runner, "back": f"/person?id={singer}"}
    assert "10 publications" in client.post("/corrections", data=form).text
    assert client.get(f"/person?id={singer}").url.params["id"] == runner


def test_a_persons_page_splits_off_a_spelling_or_ticked_faces(tab, workspace):
    tab.goto(f"/person?name={MERKEL}")
    tab.get_by_role("button", name="Split off “Angie Merkel” (2 publications)").click()
    expect(tab.locator(".heading .count")).to_have_text("8 publications")
    tab.locator("#faces [name=face]").first.check()
    tab.get_by_role("button", name="A namesake").click()
    expect(tab.locator(".heading .count")).to_have_text("7 publications")
    assert len({id_of(workspace, shot) for shot in ANGELA + ANGIE}) == 3
