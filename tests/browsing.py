"""Fixtures for the tests that drive a real browser."""

import os

import pytest
from serving import CHROMIUM, chromium


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH, or a browser named in FACEVALUE_BROWSER")
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)  # patience, for a busy machine
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    """Open a URL as a new visitor. A script error or a request to another host fails the test."""
    faults = []

    def open_page(url, **options):
        def check(request):
            if not request.url.removeprefix("blob:").startswith("http://127.0.0.1:"):
                faults.append(request.url)

        page = browser.new_context(**options).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", check)
        page.goto(url)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults
