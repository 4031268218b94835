import re

from django.urls import reverse

from reports.sharing import shortening
from scenes.making import make_study, run_jobs, signed_in
from scenes.simulations.decision import two_camps
from tests.plans.decision.teams import store_votes

SHARE = "/studies/demo/team/share/"


def people_in_tables(page):
    tables = re.findall(r"<tbody>.*?</tbody>", page.text, re.DOTALL)
    counts = [len(set(re.findall(r"person \d+", table))) for table in tables]
    return [count for count in counts if count]


def test_the_page_of_a_whole_report_cuts_its_tables_of_people_and_the_download_does_not(admin, monkeypatch):
    study = make_study(prompts=0)
    store_votes(study, two_camps(2, 4, people=10).random_votes(40))
    client = signed_in(admin)
    assert "Tables here stop" not in client.get(f"{SHARE}whole/").text
    client.post(f"{SHARE}freeze/")
    run_jobs()
    record = study.frozen_reports.get()

    monkeypatch.setattr(shortening, "MOST_PEOPLE_LISTED", 3)
    for path in (f"{SHARE}whole/", reverse("frozen_report", args=[study.slug, record.pk])):
        page = client.get(path)
        assert "Tables here stop at 3 people" in page.text
        assert max(people_in_tables(page)) == 3
    assert people_in_tables(client.get(f"{SHARE}report.html")).count(10) == 3
