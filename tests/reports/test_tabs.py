import re

import pytest
from django.utils import timezone

from scenes.making import MODELS, run_jobs, signed_in, vote_for
from studies.models import Study

LINK = re.compile(r'<a\s+href="([^"]*)"([^>]*)>([^<]*)</a>')


def links(person, path, *, row="Study"):
    """Each one's label, address and whether it is marked."""
    html = signed_in(person).get(f"/studies/demo/{path}", follow=True).text
    nav = html.partition(f'aria-label="{row}"')[2].partition("</nav>")[0]
    return [(label.strip(), address, "aria-current" in rest) for address, rest, label in LINK.findall(nav)]


def labels(person, path, **options):
    return [label for label, _, _ in links(person, path, **options)]


def marked(person, path):
    return [label for label, _, is_marked in links(person, path) if is_marked]


def test_nobody_has_more_than_five_tabs(study, admin, manager, member):
    assert labels(admin, "me/") == ["Vote", "My result", "Results", "People", "Set up"]
    assert labels(manager, "me/") == ["Vote", "My result", "Results", "People"]
    assert labels(member, "me/") == ["Vote", "My result", "Results"]
    Study.objects.update(hide_results=True)
    assert labels(member, "history/") == ["Vote"]


def test_results_lead_managers_to_the_plan_and_members_to_the_ranking(study, manager, member):
    assert ("Results", "/studies/demo/plan/", False) in links(manager, "me/")
    assert ("Results", "/studies/demo/team/", False) in links(member, "me/")
    assert labels(manager, "team/", row="Results")[:2] == ["The plan", "Team ranking"]
    assert "The plan" not in labels(member, "team/", row="Results")


@pytest.mark.parametrize(
    ("tab", "paths"),
    [
        ("Vote", ["vote/", "history/"]),
        ("My result", ["me/", "me/?view=classic", "me/instructions/"]),
        ("Results", ["plan/", "team/", "team/decision/", "team/head-to-head/", "team/win-rates/", "judges/"]),
        ("People", ["people/", "team/heat-map/", "team/participation/"]),
        ("Set up", ["setup/", "setup/topics/", "setup/upload/", "export/"]),
    ],
)
def test_every_page_marks_its_tab(study, admin, tab, paths):
    assert {path: marked(admin, path) for path in paths} == {path: [tab] for path in paths}


def test_a_report_is_under_my_result_for_its_person_and_under_people_for_their_manager(study, manager, member):
    vote_for(member, study, MODELS, times=1)
    run_jobs()
    report = f"people/{member.voters.get().pk}/"
    for path in (report, f"{report}share/", f"{report}share/whole/"):
        assert (marked(member, path), marked(manager, path)) == (["My result"], ["People"])


def test_the_history_moves_under_my_result_once_voting_is_over(study, member):
    assert labels(member, "vote/", row="My votes") == ["My history"]
    Study.objects.update(closed_at=timezone.now())
    assert labels(member, "me/", row="My votes") == ["My history"]
    assert marked(member, "history/") == ["My result"]
