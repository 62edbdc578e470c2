"""Helpers for Chromium under Playwright, and a driver for a stock Firefox, which Playwright cannot run."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager

ENTER, ESCAPE = "\ue007", "\ue00c"
"""WebDriver's codes of these keys."""
_PATIENCE = 60
# With no DNS, the browser's own services reach nobody.
_PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}


def press(tab, key, typed=None):
    """A key that leads to a new page, or to a field whose text does."""
    with tab.expect_navigation():
        tab.keyboard.press(key)
        if typed:
            tab.keyboard.type(f"{typed}\n")


def follow(tab, link):
    """Clicks the link with this name. Keys do nothing until its page has loaded."""
    with tab.expect_navigation():
        tab.get_by_role("link", name=link).click()


def eventually(check):
    """Returns the first true result of `check`."""
    deadline = time.monotonic() + _PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Firefox:
    """Speaks Marionette, in which a message is its length, a colon and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def evaluate(self, expression, *arguments):
        return self.send("ExecuteScript", script=f"return {expression}", args=arguments)["value"]

    def find(self, selector):
        [element] = self.send("FindElement", using="css selector", value=selector)["value"].values()
        return element

    def click(self, selector):
        self.send("ElementClick", id=self.find(selector))

    def type(self, keys):
        typed = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": typed}])

    def wait_for(self, selector, text):
        """Waits until a page has loaded that shows the text in such an element."""
        shown = "document.readyState == 'complete' && document.querySelector(arguments[0])?.innerText"
        eventually(lambda: text in (self.evaluate(shown, selector) or ""))

    def _receive(self):
        digits = b""
        while (byte := self._stream.read(1)).isdigit():
            digits += byte
        return json.loads(self._stream.read(int(digits)))


@contextmanager
def running_firefox(program, profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command, port = (
        [program, "--headless", "--marionette", "--profile", profile],
        profile / "MarionetteActivePort",
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}, **quiet) as process:
        try:
            address = "127.0.0.1", int(eventually(lambda: port.exists() and port.read_text()))
            with socket.create_connection(address, _PATIENCE) as link, link.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
