"""Where a study's address and its card lead each role."""

from django.urls import reverse

from scenes.making import MODELS, signed_in, vote_for
from studies.lifecycle import close_study
from studies.models import Study


def lands_on(person, route):
    browser = signed_in(person)
    address = reverse(route, args=["demo"])
    return browser.get("/studies/demo/").url == address and f'href="{address}"' in browser.get("/").text


def test_a_manager_lands_on_the_plan_and_a_member_on_the_vote(manager, member, study):
    assert lands_on(manager, "plan")
    assert lands_on(member, "vote")
    close_study(study, by=None)
    assert lands_on(member, "team_ranking")


def test_an_admin_lands_on_what_there_is_to_do(admin, study):
    Study.objects.update(is_draft=True, target_votes=2)
    assert lands_on(admin, "setup")
    Study.objects.update(is_draft=False)
    assert lands_on(admin, "vote")
    vote_for(admin, study, MODELS, times=2)
    assert lands_on(admin, "plan")
    Study.objects.update(target_votes=20)
    close_study(study, by=None)
    assert lands_on(admin, "plan")
