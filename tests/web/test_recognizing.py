"""A photo that is chosen, dropped or pasted. The browser itself makes the events, as it does for a user."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from support.results import NEWS, photo_of, published

PHOTO, MARKUP = photo_of(NEWS[0]), "<img src=x onerror=alert(1)>"
_COPY_AN_IMAGE = """async () => {
  const canvas = new OffscreenCanvas(320, 200);
  canvas.getContext("2d").fillRect(0, 0, 320, 200);
  await navigator.clipboard.write([new ClipboardItem({ "image/png": await canvas.convertToBlob() })]);
}"""


def choose(tab, data):
    tab.set_input_files("#upload", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": data})


def drop(tab, **data):
    devtools, data = tab.context.new_cdp_session(tab), {"items": [], "dragOperationsMask": 1} | data
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 500, "data": data})


@pytest.fixture
def first_card(tab):
    return tab.locator("#recognized .card").first


def test_a_chosen_photo_is_recognised_and_not_stored(tab, first_card, uploads, tmp_path):
    files = set(tmp_path.rglob("*"))
    choose(tab, PHOTO)
    expect(first_card).to_contain_text(MARKUP)
    expect(tab.locator("#recognized .box").first).to_be_visible()
    assert (uploads, set(tmp_path.rglob("*"))) == ([PHOTO], files)
    choose(tab, b"text")
    expect(tab.locator("#recognized")).to_contain_text("cannot be recognised")


def test_a_dropped_photo_is_recognised_and_a_dropped_link_is_not_followed(tab, first_card, uploads, tmp_path):
    drop(tab, items=[{"mimeType": "text/uri-list", "data": tab.url.replace("recognize", "people")}])
    expect(tab.locator("#recognized")).to_contain_text("That was no file")
    (path := tmp_path / "dropped.jpg").write_bytes(PHOTO)
    drop(tab, files=[str(path)])
    expect(first_card).to_contain_text(MARKUP)
    assert uploads == [PHOTO]


def test_a_pasted_photo_is_recognised(tab, first_card, uploads):
    tab.context.grant_permissions(["clipboard-write"])
    tab.evaluate(_COPY_AN_IMAGE)
    tab.keyboard.press("ControlOrMeta+v")
    expect(first_card).to_contain_text(MARKUP)
    assert [Image.open(io.BytesIO(data)).size for data in uploads] == [(320, 200)]


def test_back_finds_the_recognition_until_the_result_changes(tab, first_card, uploads, tmp_path):
    choose(tab, PHOTO)
    first_card.get_by_role("link").click()
    expect(tab.get_by_role("link", name="Review their faces")).to_be_visible()
    tab.go_back()
    expect(first_card).to_contain_text(MARKUP)
    assert len(uploads) == 1
    published(tmp_path, NEWS)
    tab.reload()
    expect(tab.locator("#recognized")).to_contain_text("no longer kept")
