"""Chromium, and the steps that many journeys share."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from scenes.needs import program

PASSWORD = "a long test passphrase"
SETTLED = "() => !document.querySelector('.htmx-settling, .htmx-added')"
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 780}

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    # The headless shell needs little more than half the processor time of the whole browser.
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


def join(page, link, *, name="", email=None):
    """Follow a one-time link, which leaves the page signed in."""
    page.goto(link)
    if email:
        page.get_by_label("Email").fill(email)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Choose a password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("link", name="Account")).to_be_visible()
    return page


def ballot_id(page):
    return page.locator("#booth").get_attribute("data-ballot")


@contextmanager
def next_pair(page):
    """Wait, on leaving the block, until another ballot has replaced the present one."""
    before = ballot_id(page)
    yield
    expect(page.locator(f'#booth[data-ballot="{before}"]')).to_have_count(0)
    page.wait_for_function(SETTLED)


def go_on(page):
    """From the pause between two sittings to the next pair."""
    page.keyboard.press("n")
    page.locator(".pause").wait_for(state="detached")
    page.wait_for_function(SETTLED)


def vote_by_length(page, *, shorter, times):
    for _ in range(times):
        if page.locator(".pause").count():
            go_on(page)
        left, right = (len(text) for text in page.locator(".current .answer .prose").all_inner_texts())
        with next_pair(page):
            page.keyboard.press("a" if (left < right) == shorter else "b")


def reload_until(page, text):
    """For results that a background job is still working on."""
    for _ in range(120):
        if page.get_by_text(text).count():
            return
        page.wait_for_timeout(500)
        page.reload()
    raise AssertionError(f"{text!r} never appeared in:\n{page.locator('main').inner_text()}")
