from base64 import b64encode

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from wdw_core.access import SecretRequired, new_secret, with_secret

SECRET = new_secret()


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


@pytest.mark.parametrize("sign", [{"User-Agent": "Mozilla/5.0"}, {"Sec-Fetch-Dest": "document"}])
@pytest.mark.parametrize("accepted", ["text/html,*/*", "image/*"])
def test_a_browsers_cookie_only_gets_it_asked_for_its_password(visitor, sign, accepted):
    response = visitor.get(with_secret("/", SECRET), headers=sign | {"Accept": accepted})
    assert (response.status_code, "private" in response.text) == (200, accepted == "image/*")
    assert SECRET not in response.text + str(response.headers.raw)
    asked = visitor.get("/")
    assert (asked.status_code, asked.headers["www-authenticate"].split()[0]) == (401, "Basic")
    assert visitor.get("/", auth=("wdw", SECRET)).status_code == 200


@pytest.mark.parametrize("site", ["same-site", "cross-site"])
@pytest.mark.parametrize(("destination", "status"), [("document", 200), ("iframe", 403), ("image", 403)])
def test_another_origin_may_link_to_a_page_but_not_embed_it(visitor, site, destination, status):
    headers = {"Sec-Fetch-Site": site, "Sec-Fetch-Dest": destination}
    assert visitor.get("/", headers=headers, auth=("wdw", SECRET)).status_code == status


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
