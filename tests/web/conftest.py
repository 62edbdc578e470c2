import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import sync_playwright
from starlette.testclient import TestClient

from support.results import HOSTILE, NEWS, STRANGE, published
from wdw.web.app import gallery
from wdw_core.access import SecretRequired, new_secret, with_secret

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
