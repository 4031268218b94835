import json
import logging
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from accounts.links import issue_link
from accounts.models import Person
from jobs.models import Job
from scenes.making import MODELS, add_answers, make_study, run_jobs, signed_in, vote_for
from studies.lifecycle import close_study
from studies.models import ReminderPlan, Study
from tests.forms.sending import everything_stored
from tests.pages import collapse
from tests.voting.turnout.channel import SIGNATURE, listening_channel
from voting.models import Round
from voting.turnout import webhooks
from voting.turnout.reminding import remind
from voting.turnout.scheduling import following

REMIND = "/studies/demo/setup/remind/"
UNRULY = "<!channel> @here *bold* [x](https://example.org) <at>All</at> {{DATE(2030-01-01T00:00:00Z)}} & co"


@pytest.fixture
def outbox(settings, mailoutbox):
    settings.MAIL_ENABLED = True
    return mailoutbox


@pytest.fixture
def channel():
    with listening_channel() as listening:
        yield listening


def connect(admin, channel, service="slack"):
    client = signed_in(admin)
    assert client.post(f"{REMIND}channel/", {"service": service, "address": channel.address}).status_code == 302
    return client


def recipients(outbox):
    return sorted(message.to[0].split("@")[0] for message in outbox)


def let_a_day_pass():
    day = timedelta(days=1)
    Job.objects.update(created_at=F("created_at") - day)
    ReminderPlan.objects.update(next_at=F("next_at") - day)


def test_an_invitee_gets_a_link_that_works_and_keeps_their_first(member, study, outbox):
    first = issue_link(member)
    remind(study)
    run_jobs()
    second = re.search(r"http\S+/join/\S+", outbox[0].body)[0]
    assert Client().get(first).status_code == 200
    assert Client().post(second, {"password": "a long test passphrase"}).url == "/"
    assert "List-Unsubscribe" in outbox[0].extra_headers


def test_whoever_opts_out_or_reaches_the_goal_while_the_job_waits_is_left_out(admin, member, colleague, outbox):
    study = make_study(target_votes=1)
    remind(study)
    Person.objects.filter(pk=member.pk).update(wants_mail=False)
    vote_for(colleague, study, MODELS, times=1)
    run_jobs()
    assert recipients(outbox) == ["admin"]


def test_a_round_brings_reminders_to_those_who_had_reached_the_goal(admin, member, outbox, channel):
    study = make_study(target_votes=1)
    for person in (admin, member):
        signed_in(person)
        vote_for(person, study, MODELS, times=1)
    connect(admin, channel)
    assert remind(study) == []
    add_answers(study, range(8), MODELS)
    present, _, challenger = study.contestants.order_by("pk")
    round_ = study.rounds.create(
        challenger=challenger, state=Round.State.VOTING, after_vote=study.votes.latest("pk").pk
    )
    round_.matchups.create(person=member, present=present, votes_asked=5)
    round_.matchups.create(person=admin, present=challenger, votes_asked=0)

    remind(study)
    run_jobs()

    assert recipients(outbox) == ["member"]
    assert "5 of your votes on it are still missing" in outbox[0].body
    assert "one person still has votes to cast on it" in str(channel.posts)
    assert challenger.name not in outbox[0].body + str(channel.posts)


def test_a_scheduled_reminder_goes_once_for_each_occasion_until_the_study_closes(admin, study, outbox):
    soon = timezone.localtime() + timedelta(hours=3)
    signed_in(admin).post(f"{REMIND}schedule/", {"next_at": f"{soon:%Y-%m-%dT%H:%M}", "every_days": 1})
    run_jobs()
    assert outbox == []
    for day in (1, 2):
        let_a_day_pass()
        run_jobs()
        run_jobs()
        signed_in(admin).post(REMIND)
        run_jobs()
        assert len(outbox) == day
    close_study(study, by=None)
    let_a_day_pass()
    run_jobs()
    assert outbox[-1].subject.startswith("The results are in")
    assert len(outbox) == 3


def test_missed_occasions_are_skipped_and_the_hour_outlasts_a_change_of_clocks(settings):
    settings.TIME_ZONE = "Europe/Berlin"
    nine_in_winter = datetime(2030, 3, 18, 8, tzinfo=UTC)
    later = following(nine_in_winter, every_days=7, now=datetime(2030, 4, 2, tzinfo=UTC))
    assert later == datetime(2030, 4, 8, 7, tzinfo=UTC)


def test_the_last_call_goes_once_for_each_deadline(admin, outbox):
    make_study(deadline=timezone.now() + timedelta(days=2))
    signed_in(admin).post(f"{REMIND}schedule/", {"every_days": 0, "before_deadline": "on"})
    run_jobs()
    assert outbox == []
    for count, hours in [(1, 23), (2, 22)]:
        Study.objects.update(deadline=timezone.now() + timedelta(hours=hours))
        run_jobs()
        let_a_day_pass()
        run_jobs()
        assert len(outbox) == count
    assert "Voting closes on" in outbox[0].body


def test_a_repeat_needs_a_first_time_and_emptying_that_stops_it(admin, study):
    client = signed_in(admin)
    assert "Say when the first" in client.post(f"{REMIND}schedule/", {"every_days": 7}).text
    client.post(f"{REMIND}schedule/", {"next_at": "2999-01-01T09:00", "every_days": 7})
    assert "Another follows every 7 days" in client.get(REMIND).text
    assert "No reminder is scheduled" in client.post(f"{REMIND}schedule/", {"every_days": 7}, follow=True).text


def test_jobs_that_run_again_after_a_crash_send_nothing_twice(admin, study, outbox, channel):
    connect(admin, channel).post(REMIND)
    run_jobs()
    Job.objects.filter(kind__contains="reminder").update(state=Job.State.QUEUED)
    run_jobs()
    assert (len(outbox), len(channel.posts)) == (1, 1)


def test_slack_gets_counts_and_the_name_as_text_with_no_mail_set_up(admin, member, channel):
    study = make_study(target_votes=2)
    Study.objects.update(name=UNRULY)
    vote_for(member, study, MODELS, times=2)
    connect(admin, channel).post(REMIND)
    run_jobs()

    (post,) = channel.posts
    name, counts, link = (block["text"] for block in post["blocks"])
    assert post["text"] == counts["text"] == "People who have cast their 2 votes so far: 1 of 2."
    assert name["type"] == "plain_text"
    assert name["text"].startswith("&lt;!channel&gt; @here")
    assert link["text"].endswith("/studies/demo/vote/next/|Vote now>")
    assert "@example.org" not in json.dumps(post)
    assert channel.address.endswith(channel.paths[0])


def test_teams_gets_an_adaptive_card_that_reads_no_markup(admin, study, channel):
    channel.status = 202
    Study.objects.update(name=UNRULY)
    connect(admin, channel, "teams").post(REMIND)
    run_jobs()

    (attachment,) = channel.posts[0]["attachments"]
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    body = attachment["content"]["body"]
    assert {block["type"] for block in body} == {"RichTextBlock"}
    assert body[0]["inlines"][0]["text"] == UNRULY.replace("{{", "{\u200b{")
    assert ReminderPlan.objects.get().post_failure == ""


def test_a_drafts_channel_can_be_tested_without_naming_it(admin, channel):
    study = make_study(is_draft=True)
    client = connect(admin, channel)
    assert "took the test" in client.post(f"{REMIND}channel/test/", follow=True).text
    client.post(REMIND)
    run_jobs()
    assert len(channel.posts) == 1
    assert study.name not in str(channel.posts)


@pytest.mark.parametrize(("status", "cause"), [(307, "does not follow"), (404, "refused the post"), (503, "busy")])
def test_a_failure_is_shown_without_the_address_and_only_the_post_goes_again(
    admin, study, outbox, channel, caplog, status, cause
):
    caplog.set_level(logging.DEBUG)
    channel.status = status
    client = connect(admin, channel)
    client.post(REMIND)
    run_jobs()
    page = collapse(client.get(REMIND).text)
    assert cause in page
    assert len(channel.posts) == 1
    assert SIGNATURE not in page + client.get(f"{REMIND}channel/").text + caplog.text + str(everything_stored())

    channel.status = 200
    client.post(REMIND)
    run_jobs()
    assert cause not in client.get(REMIND).text
    assert (len(outbox), len(channel.posts)) == (1, 2)


def test_a_webhook_that_never_answers_is_given_up_on(admin, study, channel, monkeypatch):
    monkeypatch.setattr(webhooks, "LIMIT_S", 0.1)
    channel.may_answer.clear()
    assert "did not answer within" in connect(admin, channel).post(f"{REMIND}channel/test/", follow=True).text


def test_a_webhook_saved_under_another_secret_key_asks_to_be_entered_again(admin, study, channel, settings):
    connect(admin, channel)
    settings.SECRET_KEY = "another"
    assert "Enter it again" in signed_in(admin).post(f"{REMIND}channel/test/", follow=True).text


@pytest.mark.parametrize("start", ["ftp://127.0.0.1/", "http://me:pw@127.0.0.1/", "http:///", "http://127.0.0.1/?a b"])
def test_a_bad_address_is_refused_and_not_shown_again(admin, study, start):
    page = signed_in(admin).post(f"{REMIND}channel/", {"service": "slack", "address": start + SIGNATURE}).text
    assert "whole address" in page
    assert SIGNATURE not in page
    assert not ReminderPlan.objects.exists()
