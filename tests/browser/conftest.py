import pytest

from scenes.browser import DESKTOP, chromium


# Playwright keeps an event loop running, beside which Django refuses to use its database; so not for a whole session.
@pytest.fixture
def new_page():
    """Opens a page in a browser profile of its own. A script error or a breach of the CSP fails the test."""
    problems = []
    with chromium() as browser:

        def open_page(**options):
            page = browser.new_context(**{"viewport": DESKTOP, **options}).new_page()
            page.on("pageerror", lambda error: problems.append(str(error)))
            page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
            return page

        yield open_page
    assert not problems
