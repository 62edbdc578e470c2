import io
import json
import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image

from wdw_core.errors import WdwError
from wdw_core.sources.harvest import HarvestOptions, harvest


class Site:
    """A server on loopback. A route is a function of the handler, or answers to give in turn."""

    def __init__(self, tls=None):
        self.routes, self.requests, self.agents = {}, [], set()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self.path)
                site.agents.add(self.headers["User-Agent"])
                route = site.routes.get(self.path, [(404, {}, b"")])
                answer = route(self) if callable(route) else route.pop(0) if len(route) > 1 else route[0]
                if answer:
                    status, headers, body = answer
                    self.send_response(status)
                    for name, value in {"Content-Length": len(body), **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *args: None
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, body=b"", headers=None, status=200):
        self.routes[path] = [(status, headers or {}, body.encode() if isinstance(body, str) else body)]
        return self.url + path

    def fail_first(self, path, status, headers=None):
        self.routes[path].insert(0, (status, headers or {}, b""))

    def redirect(self, path, target):
        return self.serve(path, headers={"Location": target}, status=302)

    def photo(self, path, headers=None, size=(200, 150), kind="JPEG", **metadata):
        data = io.BytesIO()
        Image.radial_gradient("L").resize(size).save(data, kind, **metadata)
        return self.serve(path, data.getvalue(), headers)

    def page(self, path, *photos, head="", headers=None):
        """Photos given as paths are served too."""
        for photo in photos:
            if photo.startswith("/") and photo not in self.routes:
                self.photo(photo)
        figures = (
            f'<figure><img src="{src}"><figcaption>Seen at {src}</figcaption></figure>' for src in photos
        )
        return self.serve(path, f"<html><head>{head}</head><body>{''.join(figures)}</body></html>", headers)

    def feed(self, *links, extra=""):
        items = "".join(f"<item><link>{link}</link>{extra}</item>" for link in links)
        return self.serve(
            "/feed", f'<rss xmlns:m="http://search.yahoo.com/mrss/"><channel>{items}</channel></rss>'
        )

    def body(self, path):
        return self.routes[path][-1][2]


class Crawl:
    def __init__(self, root):
        self.root = root

    def harvest(self, *inputs, **options):
        return harvest([*map(str, inputs)], self.root, HarvestOptions(**{"delay": 0, **options}))

    def refusal(self, *inputs, **options):
        """The reason codes of a harvest that finds nothing usable."""
        with pytest.raises(WdwError, match="Nothing usable"):
            self.harvest(*inputs, **options)
        return sorted(self.skipped.values())

    def _lines(self, name):
        return [json.loads(line) for line in (self.root / name).read_text(encoding="utf-8").splitlines()]

    @property
    def rows(self):
        return self._lines("metadata.jsonl")

    @property
    def skipped(self):
        return {row["url"]: row["reason"] for row in self._lines(".harvest/skipped.jsonl")}


@pytest.fixture
def new_site():
    sites = []

    def start(tls=None):
        sites.append(Site(tls))
        return sites[-1]

    yield start
    for site in sites:
        site.server.shutdown()
        site.server.server_close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def certified(tmp_path):
    """Makes a server's TLS context for a name, and the file of its certificate."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")

    def make(name):
        key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
        command = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName={name}"
        subprocess.run(
            [*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        return tls, certificate

    return make


@pytest.fixture
def crawl(tmp_path):
    return Crawl(tmp_path / "crawl")
