"""What is folded shut on the screen is still on paper, and the plan is one page."""

import io
import re
import unicodedata
from urllib.parse import urlsplit

import pytest
from django.contrib.staticfiles import finders
from pypdf import PdfReader

from scenes.browser import chromium
from scenes.making import Api, make_study, run_jobs, signed_in
from scenes.simulations.decision import two_camps
from studies.access import people_in
from tests.plans.decision.teams import store_votes
from tests.plans.plan.conftest import add_group, add_votes
from tests.plans.plan.test_measured_use import work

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


@pytest.mark.parametrize(
    ("groups", "letters", "is_measured"),
    [
        (7, 14, False),
        (8, 30, False),
        (12, 60, False),
        (7, 200, False),
        pytest.param(7, 3, True, marks=pytest.mark.long_journey),
    ],
)
def test_a_crowded_plan_with_long_names_is_one_page_that_names_nobody(admin, groups, letters, is_measured):
    models = [(f"{letter}-laboratories/large-instruct-2026-preview+" * 5)[:letters] for letter in "abcde"]
    study = make_study(models=models)
    study.name = "Which model should each of our departments get from next year on? " * 3
    study.save(update_fields=["name"])
    for number in range(groups):
        favourites = models[number % 5 :] + models[: number % 5]
        name = f"{number}-Department-of-customer-relations-and-aftersales-in-the-north"
        people = add_group(study, name, favourites, people=4, voters=0)
        for person in people[:3]:
            add_votes(study, person, favourites, count=40)
    add_votes(study, people[3], favourites[::-1], count=60)
    prices = {model: {"seat_price": 10 * place} for place, model in enumerate(models, 1)}
    if is_measured:
        prices = {model: {"input_price": 5 * place, "output_price": 5 * place} for place, model in enumerate(models, 1)}
        work(study, people_in(study), days=28)
    terms = {"prices": prices, "todays_model": models[4], "budget": 110 * groups, "currency": "CHF", "rate": 0.99}
    api = Api(admin)
    api.patch("/studies/demo/plan/terms", **terms)
    run_jobs()
    plan = api.post("/studies/demo/plan/adopt", people={people[0].email: favourites[1]}).json()
    assert len(plan["models"]) >= 4
    assert len(plan["options"]) >= 3
    html = signed_in(admin).get("/studies/demo/plan/").text
    assert people[3].email in html
    with chromium() as browser:
        (sheet,) = PdfReader(io.BytesIO(open_page(browser, html).pdf(prefer_css_page_size=True))).pages
    printed = squeeze(sheet.extract_text())
    assert "@" not in printed
    assert (squeeze("follow measured use") in printed) == is_measured
    for part in (plan["summary"], "The options", "Saving", "Adopted", "how it was measured", "whether those are right"):
        assert squeeze(part) in printed
