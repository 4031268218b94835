"""Asking people for a round's votes: everyone when it opens, and later whoever joins the study."""

from collections import Counter, defaultdict

from django.conf import settings
from django.db.models import Max, QuerySet

from accounts.models import Person
from jobs.queueing import enqueue
from plans.rounds.kinds import MAIL_ASKS
from studies.access import people_in
from voting.ballots.round_quotas import set_quotas
from voting.mailing import reachable
from voting.models import Matchup, Round
from voting.rounds import everyones_progress


def open_voting(round_: Round) -> None:
    """Call it with the study to yourself, so that each vote is either before the round or in it."""
    study = round_.study
    round_.state = Round.State.VOTING
    round_.after_vote = study.votes.aggregate(last=Max("pk", default=0))["last"]
    set_quotas(round_, list(round_.matchups.all()))
    ask_newcomers(round_)
    study.voters.exclude(person=None).update(is_in_round=True)
    if settings.MAIL_ENABLED and not study.is_example:
        to_mail = round_.matchups.filter(votes_asked__gt=0, person__in=reachable(study))
        votes_by_person = list(to_mail.order_by("person").values_list("person", "votes_asked"))
        enqueue(MAIL_ASKS, round_.pk, round_id=round_.pk, votes_by_person=votes_by_person)


def close_voting(round_: Round) -> None:
    """Notes the turnout as it stands. The caller sets the state that follows."""
    progress = everyones_progress(round_).values()
    round_.people_asked = len(progress)
    round_.people_done = sum(not each.left for each in progress)
    round_.votes = sum(each.votes for each in progress)
    round_.study.voters.filter(is_in_round=True).update(is_in_round=False)


def newcomers(round_: Round) -> QuerySet[Person]:
    return people_in(round_.study).exclude(pk__in=round_.matchups.values("person"))


def ask_newcomers(round_: Round) -> None:
    """Each gets the model that most of their group had, or most of the team. The plan has moved with the votes."""
    of_team: Counter[int] = Counter()
    of_group: defaultdict[int | None, Counter[int]] = defaultdict(Counter)
    for group_id, model_id in round_.matchups.order_by("pk").values_list("person__group", "present"):
        of_team[model_id] += 1
        of_group[group_id][model_id] += 1
    matchups = []
    for person in newcomers(round_):
        [(model_id, _)] = (of_group[person.group_id] or of_team).most_common(1)
        matchups.append(Matchup(round=round_, person=person, present_id=model_id))
    Matchup.objects.bulk_create(matchups)
    people = [matchup.person_id for matchup in matchups]
    set_quotas(round_, list(round_.matchups.filter(person__in=people)))  # SQLite before 3.35 hands back no ids.
