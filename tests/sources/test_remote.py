import pytest

from sources.crawl_files import contents, lines, photo, read, write
from wdw_core.errors import WdwError
from wdw_core.sources.crawls import locate

CRAWL = {"a b.jpg": photo(), "all.csv": "file_name,caption\na b.jpg,first\nabsent.jpg,second"}


def test_a_server_without_ranges_serves_manifests_and_photos(tmp_path, web):
    web.serves_ranges = False
    write(tmp_path, CRAWL)
    entries, skips = read(f"{web.url}/all.csv")
    assert contents(entries) == [("first", photo())]
    assert [skip.reason for skip in skips] == ["missing_photo"]


def test_a_manifest_cannot_send_us_to_another_host(tmp_path, web, other_web):
    elsewhere = f"{other_web.url}/a.jpg"
    names = [
        elsewhere,
        elsewhere.removeprefix("http:"),
        f"simplecache::{elsewhere}",
        f"x//#tar:0:0:{elsewhere}",
    ]
    names += [f"../{elsewhere.removeprefix('http://')}", "moved.jpg"]
    web.redirects["/moved.jpg"] = elsewhere
    write(tmp_path, {"a.jpg": photo(), "all.jsonl": lines({"file_name": name} for name in names)})
    for source in (tmp_path / "all.jsonl", f"{web.url}/all.jsonl"):
        entries, skips = read(source)
        assert (len(entries), len(skips), skips[0].reason) == (0, len(names), "url_only")
    assert "redirects" in skips[-1].detail
    assert other_web.asked == []


def test_a_remote_manifest_stays_in_its_bucket(tmp_path, memory):
    write(tmp_path, {"a.jpg": photo()})
    names = ["../other/a.jpg", str(tmp_path / "a.jpg"), (tmp_path / "a.jpg").as_uri()]
    memory.pipe("/bucket/all.jsonl", lines({"file_name": name} for name in names).encode())
    assert [skip.reason for skip in read("memory://bucket/all.jsonl")[1]] == ["unsafe_path"] * 3


@pytest.mark.parametrize(
    "form", ["me:hunter2@{}/a.csv", "hunter2@{}/a.csv", "{}/a.csv?key=hunter2", "me:hunter2/x@{}/a.csv"]
)
def test_a_url_with_a_secret_is_refused_without_repeating_it(web, form):
    with pytest.raises(WdwError, match="credentials") as refusal:
        locate("http://" + form.format(web.url.removeprefix("http://")))
    assert "hunter2" not in str(refusal.value)


def test_a_url_has_one_spelling(tmp_path, web):
    write(tmp_path / "my crawl", CRAWL)
    spellings = ["my crawl", "my%20crawl/", "/x/../my crawl#top"]
    assert {locate(f"{web.url}/{spelling}") for spelling in spellings} == {f"{web.url}/my%20crawl"}


@pytest.mark.parametrize("url", ["memory://bucket/absent", "nosuchscheme://bucket/crawl"])
def test_a_url_that_cannot_be_opened_is_named(url):
    with pytest.raises(WdwError, match=url):
        locate(url)


def test_a_remote_stamp_changes_only_with_the_file(memory):
    memory.pipe("/bucket/a.jpg", b"one")
    first, again = read("memory://bucket"), read("memory://bucket")
    memory.pipe("/bucket/a.jpg", b"two")
    assert first == again != read("memory://bucket")
