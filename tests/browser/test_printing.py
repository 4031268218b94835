"""What is folded shut on the screen is still on paper."""

import io
import re
import unicodedata
from urllib.parse import urlsplit

import pytest
from django.contrib.staticfiles import finders
from pypdf import PdfReader

from scenes.browser import chromium
from scenes.making import make_study, signed_in
from scenes.simulations.decision import two_camps
from tests.plans.decision.teams import store_votes

pytestmark = pytest.mark.browser

PEOPLE = 32  # More than either list of people shows unfolded.
MODELS = 12


def open_page(browser, html):
    """The test answers every request itself, so no server is needed."""

    def answer(route):
        path = urlsplit(route.request.url).path
        if path.startswith("/static/"):
            route.fulfill(path=finders.find(path.removeprefix("/static/")))
        else:
            route.fulfill(body=html, content_type="text/html")

    page = browser.new_page()
    page.route("**/*", answer)
    page.goto("http://palate.invalid/")
    return page


def squeeze(text):
    """A PDF breaks lines anew, and joins letters such as "fi"."""
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))


def folded_lines(page):
    return page.locator("details:not([open]) :is(tbody tr, p)").all_text_contents()


def print_to_text(page):
    sheets = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    return squeeze("".join(sheet.extract_text() for sheet in sheets))


def test_printing_keeps_every_folded_list_and_folds_it_again(manager):
    study = make_study(prompts=0)
    store_votes(study, two_camps(0, MODELS, people=PEOPLE).random_votes(60))
    weak_model = study.contestants.get(name="model 00005")
    least_folded = {
        f"decision/?model={weak_model.pk}": PEOPLE + 16,  # Who gets which, and who loses.
        "": 5,
        "share/report.html": 5,  # The file has no script to unfold anything.
    }
    pages = {path: signed_in(manager).get(f"/studies/demo/team/{path}").text for path in least_folded}
    with chromium() as browser:
        for path, html in pages.items():
            page = open_page(browser, html)
            folded = folded_lines(page)
            assert len(folded) >= least_folded[path], path
            printed = print_to_text(page)
            assert [line for line in folded if squeeze(line) not in printed] == [], path
            assert folded_lines(page) == folded
