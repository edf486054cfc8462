"""A real Chromium, driven by Playwright, for the tests marked `browser`."""

import pytest

from tools.driving import PROJECTOR_SIZE, chromium


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A fresh tab with no cookies, the size of a projector."""
    context = browser.new_context(viewport=PROJECTOR_SIZE)
    yield context.new_page()
    context.close()
