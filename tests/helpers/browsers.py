"""The installed Chromium and Firefox, behind the few calls that the tests of both engines need.

Playwright drives only its own build of Firefox, which it would have to download. So Firefox is
driven by Marionette, its built-in protocol: WebDriver's commands as JSON on a local socket.
"""

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

WIDTH, HEIGHT = 1200, 900
_PATIENCE = 60  # seconds
_FIREFOX_PREFERENCES = {
    # Any free port, which Firefox then writes into the profile.
    "marionette.port": 0,
    # It looks up no name, so it can reach no server; nor should it try.
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "browser.newtabpage.enabled": False,
    "layout.css.prefers-color-scheme.content-override": 0,  # dark
    # Back loads the page anew, as it does once a page has left the cache.
    "browser.sessionhistory.max_total_viewers": 0,
}
_WEBDRIVER_KEYS = {"ArrowLeft": "\ue012", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}


def installed(*names):
    """The path of the first of these programs. Without one, a test is skipped, or fails in CI."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no {names[0]} on PATH")


@contextmanager
def chromium():
    path = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


class ChromiumTab:
    def __init__(self, page):
        self.page = page
        page.set_default_timeout(10_000)

    def open(self, path):
        self.page.goto(path.as_uri())

    def back(self):
        self.page.go_back()

    def resize(self, width):
        self.page.set_viewport_size({"width": width, "height": HEIGHT})

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def click(self, selector):
        self.page.locator(selector).first.click()

    def choose(self, menu, text):
        self.page.select_option(menu, label=text)

    def press(self, key):
        self.page.keyboard.press(key)

    def pdf(self):
        return self.page.pdf(format="A4", margin=dict.fromkeys(("left", "right"), "1cm"))


class FirefoxTab:
    def __init__(self, stream):
        self.stream = stream
        self._receive()  # its greeting
        self.send("NewSession")

    def _receive(self):
        length = b"".join(iter(self._next_byte, b":"))
        return json.loads(self.stream.read(int(length)))

    def _next_byte(self):
        byte = self.stream.read(1)
        assert byte, "Firefox has closed the connection"
        return byte

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def open(self, path):
        self.send("Navigate", url=path.as_uri())

    def back(self):
        self.send("Back")

    def resize(self, width):
        """Firefox may keep its window a little wider than a phone."""
        self.send("SetWindowRect", width=width, height=HEIGHT)

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return ({expression})", args=[])

    def _click(self, reference):
        self.send("ElementClick", id=next(iter(reference.values())))

    def click(self, selector):
        self._click(self.send("FindElement", using="css selector", value=selector))

    def choose(self, menu, text):
        options = f"[...document.querySelector({json.dumps(menu)}).options]"
        self._click(self.evaluate(f"{options}.find(o => o.text === {json.dumps(text)})"))

    def press(self, key):
        strokes = [{"type": each, "value": _WEBDRIVER_KEYS[key]} for each in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def pdf(self):
        a4 = {"width": 21, "height": 29.7}
        return base64.b64decode(self.send("Print", page=a4, shrinkToFit=False))


@contextmanager
def firefox_tab(profile):
    """`profile` is an empty folder, for all that Firefox writes."""
    command = [installed("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote"]
    lines = [f'user_pref("{key}", {json.dumps(to)});\n' for key, to in _FIREFOX_PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    process = subprocess.Popen(
        [*command, "--profile", profile],
        env=os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        address = ("127.0.0.1", _marionette_port(process, profile))
        with socket.create_connection(address, _PATIENCE) as link, link.makefile("rwb") as stream:
            yield FirefoxTab(stream)
    finally:
        process.kill()
        process.wait()


def _marionette_port(process, profile):
    file, deadline = profile / "MarionetteActivePort", time.monotonic() + _PATIENCE
    while not (file.exists() and (port := file.read_text().strip())):
        assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
        time.sleep(0.05)
    return int(port)
