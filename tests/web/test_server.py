import io
import signal
import subprocess
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener, urlopen

import pytest
from PIL import Image

from support.commands import BIN
from support.results import MERKEL, NEWS, OBAMA, Face, Page, photo_id_of, published
from wdw.web.photos import MOST_UPLOAD_BYTES
from wdw_core.corrections.log import history

SPEECH = photo_id_of(NEWS[3])
CONFIRMATION = {"action": "name", "name": MERKEL, "photo_id": SPEECH, "box": "40.0,30.0,80.0,90.0"}


def test_the_command_serves_whoever_has_the_printed_address_until_interrupted(workspace):
    command = [BIN / "wdw", "serve", "--port", "0", "--workspace", workspace.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            [address] = [
                word for word in server.stdout.readline().split() if word.startswith("http://127.0.0.1:")
            ]
            with urlopen(address) as response:
                assert OBAMA in response.read().decode()
            origin = address.partition("/?")[0]
            correction = Request(
                f"{origin}/corrections", urlencode(CONFIRMATION).encode(), {"Origin": origin}
            )
            for request in (origin, f"{origin}/preview/640/{SPEECH}", correction):
                with pytest.raises(HTTPError, match="403") as refusal:
                    urlopen(request)
                refusal.value.close()
            assert not history(workspace)
            keeping_cookies = build_opener(HTTPCookieProcessor())
            for request in (address, correction):
                keeping_cookies.open(request).close()
            assert len(history(workspace)) == 1
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


@pytest.mark.parametrize("host", ["news.example", "localhost.news.example", "127.0.0.1.news.example:8000"])
def test_another_host_name_gets_nothing(client, host):
    response = client.get("/", headers={"Host": host})
    assert response.status_code == 400
    assert OBAMA not in response.text


@pytest.mark.parametrize("origin", [None, "null", "http://news.example", "http://localhost:8001"])
def test_only_the_gallerys_own_pages_change_anything(client, workspace, origin):
    request = client.build_request(
        "POST", "/corrections", data=CONFIRMATION, headers={"Origin": origin or ""}
    )
    if origin is None:
        del request.headers["Origin"]
    assert client.send(request).status_code == 403
    assert client.get("/corrections", params=CONFIRMATION).status_code == 405
    assert not history(workspace)
    assert client.post("/corrections", data=CONFIRMATION).status_code == 200
    assert [(entry.name, entry.author) for entry in history(workspace)] == [(MERKEL, "Tester")]


@pytest.mark.parametrize("back", ["//news.example/", "https://news.example/", "/\\news.example"])
def test_a_correction_leads_back_only_to_the_gallery(client, back):
    response = client.post("/corrections", data=CONFIRMATION | {"back": back}, follow_redirects=False)
    assert response.headers["location"].startswith("/history")


@pytest.mark.parametrize(
    "wrong",
    [
        {"action": "erase"},
        {"box": "1,2,3,4"},
        {"photo_id": "abc"},
        {"name": " "},
        {"seen": "[1]"},
        {"action": "undo", "undoes": "x"},
    ],
)
def test_a_senseless_correction_is_refused_and_not_stored(client, workspace, wrong):
    assert client.post("/corrections", data=CONFIRMATION | wrong).status_code == 400
    assert not history(workspace)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *(
            (path, 400)
            for path in ("/?since=May", "/?page=-1", "/?order=x", "/?topic=1", "/review?photo=a&person=1e99")
        ),
        *((path, 404) for path in ("/person?name=x", "/person", "/verb", "/photo/abc", "/review?photo=abc")),
        *((f"/review?stale={text}", 400) for text in ("x", "{}", "7")),
        (f"/preview/99999/{SPEECH}", 404),
        ("/preview/640/workspace.json", 404),
        ("/preview/640/..%2Fworkspace%2Fworkspace.json", 404),
        ("/static/..%2Fapp.py", 404),
        *(
            (path, 200)
            for path in ("/?page=999", "/review?passed=x+-+1-y", "/?text=%00%ff", "/people?name=qqq")
        ),
    ],
)
def test_an_odd_address_gets_a_plain_answer(client, path, status):
    assert client.get(path).status_code == status


def test_a_preview_is_upright_without_metadata_and_kept_nowhere(client, tmp_path):
    published(tmp_path, [page := Page("turned.jpg", [Face(OBAMA)], orientation=6)])
    files = set(tmp_path.rglob("*"))
    response = client.get(f"/preview/640/{photo_id_of(page)}")
    image = Image.open(io.BytesIO(response.content))
    assert (image.size, image.getpixel((60, 60)), dict(image.getexif())) == ((400, 300), (255, 255, 255), {})
    assert response.headers["cache-control"] == "no-store"
    assert set(tmp_path.rglob("*")) == files


def test_a_file_that_took_a_photos_place_is_not_served(client, tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "crawl" / SPEECH, "JPEG")
    assert client.get(f"/preview/640/{SPEECH}").status_code == 404


def test_a_new_result_shows_at_once_and_ends_the_old_previews(client, tmp_path):
    assert MERKEL in client.get("/?text=merkel").text
    assert client.get(f"/preview/640/{SPEECH}").status_code == 200
    published(tmp_path, NEWS[:1])
    assert MERKEL not in client.get("/?text=merkel").text
    assert client.get(f"/preview/640/{SPEECH}").status_code == 404


def test_a_result_with_nobody_in_it_has_its_pages(client, tmp_path):
    published(tmp_path, [Page("landscape.jpg", [])])
    for path in ("/", "/?text=obama+waving", "/people", "/verbs", "/review", "/history"):
        assert client.get(path).status_code == 200


def test_an_upload_must_be_a_photo_of_a_bounded_size(client):
    assert client.post("/recognize", content=bytes(MOST_UPLOAD_BYTES + 1)).status_code == 413
    response = client.post("/recognize", content=b"<svg/>")
    assert (response.status_code, "cannot be recognised" in response.text) == (422, True)
