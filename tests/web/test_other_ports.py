"""A browser that has the gallery open also visits a server on another port of 127.0.0.1."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import expect

from support.results import OBAMA


class Recorder(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.received.append(dict(self.headers))
        # A request for a password makes a browser offer any that it thinks belongs here.
        self.send_response(401 if self.path == "/locked" else 200)
        self.send_header("WWW-Authenticate", self.server.challenge)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def neighbour(address):
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.received, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.challenge = httpx.get(f"{address}/wdw-login").headers.get("WWW-Authenticate", "")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_what_another_port_receives_does_not_open_the_gallery(tab, address, neighbour):
    other = tab.context.new_page()
    other.goto(neighbour.url)
    other.evaluate("void fetch('/locked')")
    while len(neighbour.received) < 2:
        other.wait_for_timeout(20)
    for headers in neighbour.received:
        assert "wdw" in headers["Cookie"]
        replayed = headers | {"Host": address.removeprefix("http://"), "Sec-Fetch-Site": "same-origin"}
        assert httpx.get(f"{address}/people", headers=replayed).status_code in (401, 403)

    other.evaluate("address => location = address", f"{address}/people")
    expect(other.locator("main")).to_contain_text(OBAMA)
