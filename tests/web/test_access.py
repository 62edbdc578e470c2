from base64 import b64encode

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from wdw_core.access import SecretRequired, new_secret, with_secret

SECRET = new_secret()
AS_A_BROWSER = {"Accept": "text/html,*/*"}


def basic(text):
    return f"Basic {b64encode(text.encode()).decode()}"


@pytest.fixture
def visitor():
    def echo(request):
        return PlainTextResponse(f"private {request.url.query}")

    async def greet(websocket):
        await websocket.accept()
        await websocket.send_text("private")
        await websocket.close()

    app = Starlette(routes=[WebSocketRoute("/", greet), Route("/{path:path}", echo, methods=["GET", "POST"])])
    with TestClient(SecretRequired(app, SECRET), "http://127.0.0.1:8000", follow_redirects=False) as client:
        yield client


@pytest.mark.parametrize(
    "wrong", ["", "é", SECRET[:-1], SECRET + "0"], ids=["empty", "accent", "short", "long"]
)
def test_a_request_without_the_secret_is_told_to_open_the_printed_address(visitor, wrong):
    for response in (
        visitor.get("/"),
        visitor.post("/"),
        visitor.get(with_secret("/", wrong)),
        visitor.get("/", headers={"Cookie": f"wdw-token-8000={wrong}".encode()}),
        visitor.get("/", headers={"Authorization": f"Bearer {wrong}".encode()}),
        visitor.get("/", headers={"Authorization": f"Basic {wrong}".encode()}),
        visitor.get("/", headers={"Authorization": basic(f"user:{wrong}")}),
    ):
        assert (response.status_code, "address that wdw printed" in response.text) == (403, True)
    assert not visitor.cookies


def test_a_program_is_answered_at_once_and_the_app_never_sees_the_secret(visitor):
    assert visitor.get(f"/?a=1&token={SECRET}&a=2").text == "private a=1&a=2"
    assert visitor.post("/").status_code == 200


@pytest.mark.parametrize(
    ("path", "location"),
    [("/?", "/"), ("/a%3Fb?x=%26&", "/a%3Fb?x=%26"), ("//news.example/?", "/news.example/")],
)
def test_a_browser_gets_a_cookie_and_is_sent_on_without_the_secret(visitor, path, location):
    response = visitor.get(f"http://127.0.0.1:8000{path}token={SECRET}", headers=AS_A_BROWSER)
    assert (response.status_code, response.headers["location"]) == (303, location)
    assert {"HttpOnly", "SameSite=lax"} <= set(response.headers["set-cookie"].split("; "))
    assert visitor.get(location, headers=AS_A_BROWSER).status_code == 200


def test_servers_on_two_ports_keep_their_own_cookies(visitor):
    for port in (8000, 8001):
        visitor.get(with_secret(f"http://127.0.0.1:{port}/", SECRET))
    assert set(visitor.cookies) == {"wdw-token-8000", "wdw-token-8001"}


@pytest.mark.parametrize(
    "header",
    [f"Bearer {SECRET}", f"token {SECRET}", basic(SECRET), basic(f"user:{SECRET}")],
    ids=["bearer", "token", "prefect", "basic"],
)
def test_a_program_may_send_the_secret_in_a_header(visitor, header):
    assert visitor.post("/", headers={"Authorization": header}).status_code == 200


def test_a_websocket_needs_the_secret_too(visitor):
    address = "ws://127.0.0.1:8000/"
    with pytest.raises(WebSocketDisconnect), visitor.websocket_connect(address):
        pass
    visitor.get(with_secret("/", SECRET))
    with visitor.websocket_connect(address) as websocket:
        assert websocket.receive_text() == "private"


def test_an_empty_secret_guards_nothing_and_is_refused():
    with pytest.raises(ValueError, match="empty"):
        SecretRequired(Starlette(), "")
