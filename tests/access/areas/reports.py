"""The team's reports, and sharing."""

from reports.sharing.records import request_freeze
from scenes.making import MODELS
from tests.access.roles import ADMIN, IN_STUDY, MANAGERS, REPORT

ROUTES = {
    "head_to_head": IN_STUDY,
    "opponents": IN_STUDY,
    "pair_votes": IN_STUDY,
    "heat_map": MANAGERS,
    "participation": MANAGERS,
    "exclude_voter": ADMIN,
    "include_voter": ADMIN,
    "share_team": IN_STUDY,
    "freeze_team": MANAGERS,
    "whole_team": IN_STUDY,
    "download_team": IN_STUDY,
    "share_person": REPORT,
    "freeze_person": REPORT,
    "whole_person": REPORT,
    "download_person": REPORT,
    "frozen_report": IN_STUDY,
    "download_frozen": REPORT,  # The member's own record here, and the team's above.
}

RESULTS = {route for route, roles in ROUTES.items() if "member" in roles}


def furnish(scene):
    study, member = scene.study, scene.people["member"]
    voter = member.voters.get(study=study)
    vote = voter.votes.filter(left__name__in=MODELS).earliest("pk")
    scene.arguments |= {f"{route}/pk": voter.pk for route in ROUTES}
    scene.arguments |= {"opponents/model": vote.left_id, "pair_votes/model": vote.left_id}
    scene.arguments |= {"pair_votes/other": vote.right_id}
    scene.arguments |= {f"download_{whose}/format": "html" for whose in ("team", "person", "frozen")}
    scene.arguments["frozen_report/record"] = request_freeze(study, None, by=scene.people["manager"]).pk
    scene.arguments["download_frozen/record"] = request_freeze(study, voter, by=member).pk
