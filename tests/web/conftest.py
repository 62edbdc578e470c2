import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import sync_playwright
from starlette.testclient import TestClient

from support.browser import running_firefox
from support.results import HOSTILE, NEWS, STRANGE, box_of_person, published
from wdw import OpenWorkspace
from wdw.web.app import gallery
from wdw_core.access import SecretRequired, new_secret, with_secret
from wdw_core.model.identities import new_label
from wdw_core.workspace.rows import BOX
from wdw_core.workspace.schemas import ANNOTATIONS

SECRET = new_secret()


@pytest.fixture
def workspace(tmp_path):
    skipped = [
        {"file_name": "empty.jpg", "reason": "unreadable_photo", "detail": "the file is empty"},
        {"file_name": HOSTILE, "reason": "bad_row", "detail": HOSTILE},
    ]
    return published(tmp_path, NEWS + STRANGE, skipped)


@pytest.fixture
def client(workspace):
    origin = "http://localhost:8000"
    return TestClient(gallery(workspace, "Tester"), origin, headers={"Origin": origin})


# While Playwright runs, this thread has an event loop, which other modules' tests must not find.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def address(workspace):
    app = SecretRequired(gallery(workspace, "Tester"), SECRET)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def tab(browser, address):
    """Fails its test on a script's error, a breach of the content policy or a request to anywhere else."""
    problems = []
    with browser.new_context(base_url=address) as context:
        tab = context.new_page()
        tab.on("pageerror", problems.append)
        tab.on(
            "console", lambda message: "Content Security" in message.text and problems.append(message.text)
        )
        own = (f"{address}/", address.replace("//", f"//wdw:{SECRET}@") + "/wdw-login")
        tab.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        tab.goto(with_secret("/recognize", SECRET))
        assert tab.url == f"{address}/recognize"
        yield tab
    assert not problems


@pytest.fixture
def firefox(address, tmp_path_factory):
    """It has logged in, and shows the search."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not installed")
    with running_firefox(program, tmp_path_factory.mktemp("profile")) as firefox:
        firefox.send("Navigate", url=with_secret(f"{address}/", SECRET))
        firefox.wait_for("h1", "Who is doing what?")
        yield firefox


@pytest.fixture
def uploads(monkeypatch):
    """The files that are sent to be recognised. A hand-written result has no model to do that."""
    received = []

    class Recognizer:
        def recognize(self, data):
            received.append(data)
            row = dict.fromkeys([*ANNOTATIONS.names, "skeleton"]) | {"turn": 1, "confidence": 0.75}
            name, name_id = new_label(HOSTILE)
            return [
                row | dict(zip(BOX, box_of_person(0), strict=True), person=0),
                row | dict(zip(BOX, box_of_person(1), strict=True), person=1, name=name, name_id=name_id),
            ]

    monkeypatch.setattr(OpenWorkspace, "recognizer", Recognizer())
    return received
