import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import QUIET_FLAGS, find_chromium
from tests.support.install import Install

PATIENCE_MS = 120_000  # the company's history may still be going in


@pytest.fixture(scope="module")
def demo():
    # The real install's settings must not reach the demo, which would refuse these.
    with Install(SAYSO_SIGNING_KEY="not a key", REDIS_URL="not an address", SAYSO_PRIVATE_HOSTS="") as install:
        yield install.start("--demo")


@pytest.fixture
def visitor(demo):
    """A browser that has opened the printed address."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_FLAGS)
        tab = browser.new_page(base_url=demo.url, viewport={"width": 1280, "height": 900})
        tab.set_default_timeout(PATIENCE_MS)
        faults = []
        tab.on("pageerror", lambda error: faults.append(str(error)))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        tab.goto("/")
        yield tab
        browser.close()
    expect.set_options(timeout=None)
    assert faults == []
    assert "Traceback" not in demo.log
