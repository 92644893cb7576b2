import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def tab():
    """Shared, because opening one takes longer than most of these tests."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


@pytest.fixture
def visit(tab):
    """Opens a page. Any exception, breach of the policy or request elsewhere fails the test."""
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1024, "height": 768})
    surprises, allowed = [], []
    listeners = {
        "pageerror": lambda error: surprises.append(error),
        "console": lambda message: surprises.append(message.text),
        "request": lambda r: r.url.startswith(tuple(allowed)) or surprises.append(r.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(url, path=""):
        allowed.append(url)
        tab.goto(url + path)
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.goto("about:blank")  # or a live page would go on asking its server
    assert surprises == []
