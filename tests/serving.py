"""Real servers on loopback and a real browser, for the tests, benchmarks and screenshots."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHROMIUM = os.environ.get("FACEVALUE_BROWSER") or shutil.which("chromium")
PHONE = {
    "viewport": {"width": 390, "height": 664},
    "device_scale_factor": 2,
    "has_touch": True,
    "is_mobile": True,
}


class Server:
    """A `facevalue` command that serves. It takes a free port, and keeps it when started again."""

    def __init__(self, *words, env=None):
        self.command = [sys.executable, "-m", "facevalue", *map(str, words)]
        self.env, self.port = os.environ | (env or {}), 0

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name) / "log"
        self._log.touch()
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()
        self._folder.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        before = len(self.log)
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, "--port", str(self.port)], stderr=log, env=self.env
            )
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)/", self.log[before:])):
            if self.process.poll() is not None:
                raise RuntimeError(self.log)
            time.sleep(0.02)
        self.url, self.port = found[0], int(found[1])

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not CHROMIUM:
        raise RuntimeError("put chromium on PATH, or name a browser in FACEVALUE_BROWSER")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser
        browser.close()
