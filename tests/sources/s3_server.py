"""A bucket on loopback that speaks as much of S3 as reading needs, and counts what it is asked."""

import re
import threading
from contextlib import contextmanager
from hashlib import md5
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        key = unquote(address.path).removeprefix("/bucket").removeprefix("/")
        status, headers, body = self._object(key) if key else self._listing(dict(parse_qsl(address.query)))
        self.server.requests += 1
        self.server.bytes_sent += len(body) if self.command == "GET" else 0
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815

    def _object(self, key):
        if (body := self.server.objects.get(key)) is None:
            return 404, {}, b"<Error><Code>NoSuchKey</Code></Error>"
        headers = {"ETag": _etag(body), "Last-Modified": "Fri, 01 Mar 2024 10:00:00 GMT"}
        if self.command == "GET" and key in self.server.refused:
            return 403, {}, b"<Error><Code>AccessDenied</Code></Error>"
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return 206, headers, body[int(wanted[1]) : int(wanted[2]) + 1]
        return 200, headers, body

    def _listing(self, query):
        if not self.server.allows_listing:
            return 403, {}, b"<Error><Code>AccessDenied</Code></Error>"
        prefix = query.get("prefix", "")
        entry = re.compile(re.escape(prefix) + ("[^/]*/?" if query.get("delimiter") else ".*"))
        names = sorted({found[0] for found in map(entry.match, self.server.objects) if found})
        start = int(query.get("continuation-token", 0))
        end = start + int(query.get("max-keys", self.server.page_size))
        more = f"<IsTruncated>{str(end < len(names)).lower()}</IsTruncated>"
        token = f"<NextContinuationToken>{end}</NextContinuationToken>"
        entries = "".join(map(self._entry, names[start:end]))
        return 200, {}, f"<ListBucketResult>{more}{token}{entries}</ListBucketResult>".encode()

    def _entry(self, name):
        if (body := self.server.objects.get(name)) is None:
            return f"<CommonPrefixes><Prefix>{escape(name)}</Prefix></CommonPrefixes>"
        version = f"<ETag>{_etag(body)}</ETag><LastModified>2024-03-01T10:00:00.250Z</LastModified>"
        return f"<Contents><Key>{escape(name)}</Key><Size>{len(body)}</Size>{version}</Contents>"

    def log_message(self, *_):
        pass


def _etag(body):
    return f'"{md5(body[:4096]).hexdigest()}"'


@contextmanager
def serving_bucket():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.objects, server.allows_listing, server.page_size = {}, True, 1000
        server.requests = server.bytes_sent = 0
        server.refused = set()
        server.options = {"endpoint_url": f"http://127.0.0.1:{server.server_port}", "key": "x", "secret": "x"}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
