"""One visit in Firefox to all that a script does, since starting it takes longer than any step."""

from support.browser import ENTER, ESCAPE
from support.results import MERKEL, NEWS, OBAMA, photo_id_of, photo_of
from support.workspaces import column

# Headless Firefox has no drags from outside, and no images on its clipboard. So a script makes this event.
_DROP = """(() => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File(["text"], "a.jpg"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
})()"""


def test_searching_reviewing_and_recognizing(firefox, address, workspace, uploads, tmp_path):
    firefox.type(f"/obama waving{ENTER}")
    firefox.wait_for("[role=status]", "4 publications of 3 photos")
    firefox.click(".tiles a")
    firefox.wait_for(".person", OBAMA)
    assert firefox.evaluate("document.querySelector('.stage .box').getBoundingClientRect().width") > 20
    assert not firefox.evaluate("document.querySelector('.gone')")

    firefox.send("Navigate", url=f"{address}/review")
    firefox.type(f"r {ENTER}")
    firefox.wait_for(".mistake", "Type a name.")
    firefox.type(f"{ESCAPE}0")
    firefox.wait_for(".log", "Is nobody")
    assert column(workspace, "speech.jpg")[0] is None
    firefox.type("u")
    firefox.wait_for(".person", MERKEL)
    assert column(workspace, "speech.jpg")[0] == MERKEL

    firefox.send("Navigate", url=f"{address}/recognize")
    firefox.evaluate(_DROP)
    firefox.wait_for("#recognized", "cannot be recognised")
    firefox.send(
        "ElementSendKeys", id=firefox.find("#upload"), text=str(tmp_path / "crawl" / photo_id_of(NEWS[0]))
    )
    firefox.wait_for("#recognized .card", "onerror")
    firefox.click("#recognized .card a")
    firefox.wait_for(".heading", "1 publication")
    firefox.send("Back")
    firefox.wait_for("#recognized .card", "onerror")
    assert uploads == [b"text", photo_of(NEWS[0])]
