"""Reports."""

from django.utils import timezone

from rankings.models import FrozenReport
from reports.team.excluding import exclude_voter
from tests.forms.sendings import Send, sends, to

ONLY_READ = {
    *("my_ranking", "my_result", "team_ranking", "voters", "voter_ranking", "topics", "decision"),
    *("head_to_head", "opponents", "pair_votes", "heat_map", "participation"),
    *("share_team", "whole_team", "download_team", "share_person", "whole_person", "download_person"),
    *("frozen_report", "download_frozen"),
}


@sends("rename_topic")
def rename_topic(scene):
    return to(scene.topic("Letters"), name="Mail")


@sends("merge_topics")
def merge_topics(scene):
    return Send({"topic": scene.topic("Letters").pk, "into": scene.topic("Mail").pk})


@sends("exclude_voter")
def exclude(scene):
    return to(scene.voter, reason="Voted at random")


@sends("include_voter")
def include(scene):
    exclude_voter(scene.voter, reason="Voted at random", by=scene.admin)
    return to(scene.voter)


@sends("freeze_team")
def freeze_team(scene):
    return Send(meanwhile=finish_freezing)


@sends("freeze_person")
def freeze_person(scene):
    return Send({}, {"pk": scene.voter.pk}, meanwhile=finish_freezing)


def finish_freezing():
    FrozenReport.objects.update(frozen_at=timezone.now())
