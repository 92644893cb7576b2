from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

FIREFOX = Path(__file__).parents[2] / ".tools/firefox"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    """Shared, because opening one takes longer than most of these tests."""
    assert FIREFOX.exists(), "`make test` installs Firefox"
    home = tmp_path_factory.mktemp("firefox")
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(
            channel="moz-firefox",  # as Mozilla builds it, without Playwright's patches
            executable_path=FIREFOX / "bin/FirefoxApp/firefox",
            env={"HOME": str(home), "LD_LIBRARY_PATH": str(FIREFOX / "lib")},
            # As on a phone, they take none of the page's width.
            firefox_user_prefs={"ui.useOverlayScrollbars": 1},
        ).new_page()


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
