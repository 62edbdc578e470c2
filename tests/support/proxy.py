"""An HTTP proxy on loopback. It notes each request, and passes all of them to one port of loopback."""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Handler(BaseHTTPRequestHandler):
    def parse_request(self):
        """Handles every method alike."""
        if super().parse_request():
            self.server.requests.append((self.command, self.path, self.headers["Proxy-Authorization"]))
            if self.server.target:
                self._relay()
            else:
                self.send_error(403)
        return False

    def _relay(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.target)) as site:
            if self.command == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                site.sendall(f"{self.command} {urlsplit(self.path).path} HTTP/1.0\r\n\r\n".encode())
            other = {site: self.connection, self.connection: site}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[ready].sendall(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_proxy(target=None):
    """With no `target` port, it refuses every request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.target, server.url = [], target, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def only_loopback(monkeypatch, names):
    """Clears the proxy settings, resolves only `names`, and fails any connection beyond loopback."""
    for scheme in ("http", "https", "all", "no"):
        for variable in (f"{scheme}_proxy", f"{scheme}_proxy".upper()):
            monkeypatch.setenv(variable, "")
            monkeypatch.delenv(variable)
    addresses, connect = names | {"127.0.0.1": "127.0.0.1"}, socket.socket.connect

    def resolve(host, port, *arguments, **options):
        if host not in addresses:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (addresses[host], port))]

    def connect_to_loopback(line, address):
        assert address[0] == "127.0.0.1"
        connect(line, address)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect_to_loopback)
