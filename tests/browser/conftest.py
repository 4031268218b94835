import pytest
from playwright.sync_api import Locator

from scenes.browser import DESKTOP, chromium

_click = Locator.click


def _click_and_let_load(locator, **options):
    """Playwright goes on once the next page begins to arrive, when it may lack its end and has run no script."""
    _click(locator, **options)
    locator.page.wait_for_load_state()


# Playwright keeps an event loop running, beside which Django refuses to use its database; so not for a whole session.
@pytest.fixture
def new_page(monkeypatch):
    """Opens a page in a browser profile of its own. A script error or a breach of the CSP fails the test."""
    monkeypatch.setattr(Locator, "click", _click_and_let_load)
    problems = []
    with chromium() as browser:

        def open_page(**options):
            page = browser.new_context(**{"viewport": DESKTOP, **options}).new_page()
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
            return page

        yield open_page
    assert not problems
