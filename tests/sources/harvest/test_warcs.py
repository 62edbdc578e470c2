import gzip
import zlib

import brotli
import pytest
from backports import zstd

TEXT = "Ann Lee opens the new bridge."
PACKERS = {
    "br": brotli.compress,
    "zstd": zstd.compress,
    "GZIP": gzip.compress,
    "deflate": zlib.compress,
    "gzip, br": lambda body: brotli.compress(gzip.compress(body)),
}


def record(url, body=b"", *headers, status=200, kind="response", fields=()):
    block = "\r\n".join([f"HTTP/1.1 {status} X", *headers, "", ""]).encode() + body
    head = ["WARC/1.1", f"WARC-Type: {kind}", f"WARC-Target-URI: {url}", *fields]
    return "\r\n".join([*head, f"Content-Length: {len(block)}", "", ""]).encode() + block + b"\r\n\r\n"


def page(site, image='src="/a.jpg"', *headers, pack=bytes):
    body = f"<figure><img {image}><figcaption>{TEXT}</figcaption></figure>".encode()
    return record(f"{site.url}/story", pack(body), "Content-Type: text/html", *headers)


@pytest.fixture
def photo(site):
    site.photo("/original", size=(300, 200))
    return site.body("/original")


@pytest.fixture
def harvest(site, crawl, tmp_path):
    """Harvests one new archive for each argument, and returns the saved photos."""

    def run(*archives):
        first = len(list(tmp_path.glob("*.warc")))
        paths = [tmp_path / f"{first + n}.warc" for n in range(len(archives))]
        for path, archive in zip(paths, archives, strict=True):
            path.write_bytes(archive)
        crawl.harvest(*paths, allowed_hosts=(site.host,))
        return [(crawl.root / row["file_name"]).read_bytes() for row in crawl.rows]

    return run


@pytest.mark.parametrize("coding", PACKERS)
@pytest.mark.parametrize("storage", ["packed", "chunked", "unpacked"])
def test_pages_and_photos_are_unpacked(site, harvest, photo, coding, storage):
    def pack(body):
        body = body if storage == "unpacked" else PACKERS[coding](body)
        return b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body) if storage == "chunked" else body

    headers = [f"Content-Encoding: {coding}", "Transfer-Encoding: Chunked"][: 1 + (storage == "chunked")]
    archive = page(site, 'src="/a.jpg"', *headers, pack=pack) + record(
        f"{site.url}/a.jpg", pack(photo), *headers
    )
    assert (harvest(archive), site.requests) == ([photo], [])


@pytest.mark.parametrize(
    ("coding", "pack", "reason"),
    [
        ("br", lambda body: brotli.compress(body + bytes(11_000_000), quality=1), "too_large"),
        ("zstd", lambda body: zstd.compress(body + bytes(11_000_000)), "too_large"),
        ("zstd", gzip.compress, "unreadable"),
        ("dcb", brotli.compress, "unreadable"),
    ],
)
def test_a_body_that_cannot_be_unpacked_has_a_reason(site, crawl, tmp_path, coding, pack, reason):
    (tmp_path / "a.warc").write_bytes(page(site, 'src="/a.jpg"', f"Content-Encoding: {coding}", pack=pack))
    assert crawl.refusal(tmp_path / "a.warc", download=False) == [reason]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("WARC-Payload-Digest: sha1:A", "WARC-Payload-Digest: sha1:A"),
        ("WARC-Record-ID: <urn:a>", "WARC-Refers-To: <urn:a>"),
        ("WARC-Date: 2024-03-01", "WARC-Refers-To-Target-URI: {}/first.jpg"),
        ("WARC-Date: 2024-03-01", "WARC-Refers-To-Target-URI: <{}/first.jpg>"),
    ],
)
@pytest.mark.parametrize("where", ["same file", "later file", "earlier harvest"])
def test_a_revisit_leads_to_its_original(site, harvest, photo, ours, theirs, where):
    original = page(site, 'src="/first.jpg"') + record(f"{site.url}/first.jpg", photo, fields=[ours])
    revisit = page(site) + record(f"{site.url}/a.jpg", kind="revisit", fields=[theirs.format(site.url)])
    if where == "earlier harvest":
        harvest(original)
    archives = {"same file": [original + revisit], "later file": [revisit, original]}.get(where, [revisit])
    assert (harvest(*archives), site.requests) == ([photo, photo], [])


def test_archived_redirects_are_followed_and_a_loop_ends(site, harvest, photo):
    moves = {"/a.jpg": "b.jpg", "/b.jpg": f"{site.url}/c.jpg", "/loop.jpg": "/loop.jpg"}
    archive = record(f"{site.url}/c.jpg", photo) + page(site) + page(site, 'src="/loop.jpg"')
    for path, target in moves.items():
        archive += record(site.url + path, b"", "Content-Type: text/html", f"Location: {target}", status=301)
    assert harvest(archive) == [photo]
    assert [path for path in site.requests if path.endswith(".jpg")] == ["/loop.jpg"]


@pytest.mark.parametrize(
    ("image", "archived"),
    [
        ('src="/café au lait.jpg"', "/caf%C3%A9%20au%20lait.jpg"),
        ('src="/%7eann/caf%c3%a9.jpg"', "/~ann/café.jpg"),
        ('src="/a.jpg?crop=1,2"', "/a.jpg?crop=1%2C2"),
        ('srcset="/s.jpg 300w, /l.jpg 1200w, /m.jpg 600w"', "/m.jpg"),
        ('src="/m.jpg" srcset="/l.jpg 1200w"', "/m.jpg"),
        ('src="/a-300x200.jpg" data-srcset="/a-1200x800.jpg 1200w"', "/a-300x200.jpg"),
        ('src="/a.jpg?w=300" data-src="/a.jpg"', "/a.jpg?w=300"),
        ('data-src="/l.jpg"><noscript><img src="/m.jpg"></noscript', "/m.jpg"),
    ],
)
def test_a_photo_is_found_under_another_spelling_or_in_its_largest_archived_size(
    site, harvest, photo, image, archived
):
    site.photo("/s.jpg")
    archive = record(f"{site.url}/s.jpg", site.body("/s.jpg")) + record(site.url + archived, photo)
    assert (harvest(archive + page(site, image)), site.requests) == ([photo], [])


@pytest.mark.parametrize(
    "image", ['src="/wait.jpg" data-src="/original"', 'src="/bad.jpg" srcset="/original"']
)
def test_a_placeholder_or_a_damaged_copy_does_not_stand_for_the_photo(site, harvest, photo, image):
    site.photo("/wait.jpg")
    archive = record(f"{site.url}/wait.jpg", site.body("/wait.jpg")) + record(f"{site.url}/bad.jpg", b"x")
    assert harvest(archive + page(site, image)) == [photo]


def test_a_damaged_copy_gives_way_to_a_smaller_size(site, harvest, photo):
    archive = record(f"{site.url}/l.jpg", photo[:300]) + record(f"{site.url}/m.jpg", photo)
    assert (harvest(archive + page(site, 'srcset="/l.jpg 1200w, /m.jpg 600w"')), site.requests) == (
        [photo],
        [],
    )


@pytest.mark.parametrize("start", [b"<html\n lang=en>", b"<H1>News</H1>", b"\r\n<!-- saved -->"])
def test_a_page_that_was_stored_unpacked_may_start_with_any_tag(site, harvest, photo, start):
    archive = page(site, 'src="/a.jpg"', "Content-Encoding: br", pack=lambda body: start + body)
    assert harvest(archive + record(f"{site.url}/a.jpg", photo)) == [photo]


@pytest.mark.parametrize("marked", ["response", "revisit"])
def test_a_mark_on_a_revisit_or_its_original_forbids_the_photo(site, crawl, tmp_path, photo, marked):
    archive = page(site)
    for kind, path, body in (("response", "/first.jpg", photo), ("revisit", "/a.jpg", b"")):
        header = f"TDM-Reservation: {int(kind == marked)}"
        archive += record(site.url + path, body, header, kind=kind, fields=["WARC-Payload-Digest: sha1:A"])
    (tmp_path / "a.warc").write_bytes(archive)
    assert crawl.refusal(tmp_path / "a.warc", allowed_hosts=(site.host,)) == ["mining_forbidden"]
    assert site.requests == []


@pytest.mark.parametrize("damage", [(b"WARC-Target-URI", b"Other"), (b"Length: ", b"Length: " + b"9" * 30)])
def test_a_damaged_record_ends_its_file_with_a_reason(site, crawl, tmp_path, damage):
    (tmp_path / "a.warc").write_bytes(page(site) + record(site.url, b"x").replace(*damage))
    summary = crawl.harvest(tmp_path / "a.warc", download=False)
    assert (summary.rows, summary.skipped) == (1, {"unreadable": 1})
