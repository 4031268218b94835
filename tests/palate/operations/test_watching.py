import json
import logging
from datetime import timedelta
from unittest import mock

from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from accounts.links import issue_link
from jobs.leases import beat
from jobs.models import Job
from palate.operations.logs import Formatter
from scenes.making import MODELS, Api, signed_in, vote_for


def test_metrics_count_votes_and_lag_for_an_admins_token_only(admin, member, study):
    vote_for(member, study, MODELS, times=2)
    Job.objects.create(kind="x", key="x", queue="live", run_after=timezone.now() - timedelta(seconds=90))

    assert [client.get("/metrics").status_code for client in (Client(), Api(member).client)] == [401, 403]
    families = text_string_to_metric_families(Api(admin).client.get("/metrics").text)
    values = {(sample.name, *sample.labels.values()): sample.value for each in families for sample in each.samples}
    assert (values["palate_votes", "person"], values["palate_studies_behind",]) == (2, 1)
    assert values["palate_queue_lag_seconds", "live"] >= 90


def test_the_status_page_names_what_is_missing_and_what_failed(admin):
    beat(["rankings", "bulk"])
    Job.objects.create(kind="x", key="x", queue="bulk", state="failed", message="Its worker died 5 times.")
    page = signed_in(admin).get("/status/").text
    assert "No worker is taking live jobs" in page
    assert "No worker is taking rankings jobs" not in page
    assert "No scheduler is running" in page
    assert "Its worker died 5 times." in page


def test_a_crash_is_logged_as_json_without_the_link_or_the_text_that_caused_it(member, caplog):
    link, private = issue_link(member), "xylophonic"
    with caplog.at_level(logging.DEBUG), mock.patch("accounts.links.find_link", side_effect=ValueError(private)):
        assert Client(raise_request_exception=False).get(link).status_code == 500

    lines = [Formatter(as_json=True).format(record) for record in caplog.records]
    crash, request = map(json.loads, lines[-2:])
    assert crash["exception"].endswith("ValueError")
    assert (request["route"], request["status"]) == ("/join/<str:secret>/", 500)
    assert private not in "".join(lines)
    assert link.split("/")[-2] not in "".join(lines)


def test_an_unknown_api_route_is_refused_in_json(client):
    assert "no such route" in client.get("/api/v1/nothing").json()["detail"]
