"""A closed study keeps the groups that it had."""

import pytest

from accounts.groups import delete_group, save_group
from accounts.models import Group
from accounts.people import change_group
from exchange.importing.linking import link_voter
from exchange.importing.storing.bundles import store_bundle
from exchange.rank import rank_file
from exchange.readers.records import Bundle, VoteRow, Winner
from rankings.loading import load_votes
from scenes.making import MODELS, Api, make_person, run_jobs
from studies.lifecycle import close_study, reopen_study
from studies.revisions import mark_changed
from tests.exchange.exports.test_round_trip import save
from tests.rankings.scenes import add_group, sheets
from voting.membership import Membership, release_groups
from voting.voters import voter_for


@pytest.fixture
def teams(study):
    return add_group(study, "Sales", 4, MODELS), add_group(study, "Legal", 3, MODELS[::-1])


def get(reader, path):
    reply = Api(reader).get(f"/studies/demo/{path}")
    assert reply.status_code == 200, reply.text
    return reply.json()


def ratings(result):
    return {entry["model"]: entry["rating"] for entry in result["ranking"]}


def groups_shown(reader):
    return {row[0]: row[1] for row in sheets(reader, "team/share/report.xlsx")["Participation"][1:]}


def recompute(study):
    mark_changed(study.pk)
    run_jobs()


def test_pages_predictions_and_the_export_keep_the_groups_until_it_reopens(study, teams, admin, tmp_path):
    (sales, sellers), (legal, lawyers) = teams
    idle = make_person("idle", group=legal)
    voter_for(idle, study)
    close_study(study, by=admin)
    run_jobs()

    def read():
        paths = ["rankings/team?group=Legal", "rankings/team?group=Sales", f"reports/{idle.email}", "recommendations"]
        return [get(admin, path) for path in paths], groups_shown(admin)

    before = read()
    assert before[0][2]["predicted_from"] == "group"
    study.refresh_from_db()
    revision = study.revision
    change_group(lawyers[0], sales, by=admin)
    delete_group(legal, by=admin)
    sales.name = "Legal"
    save_group(sales)
    make_person("newcomer", group=Group.objects.create(name="Sales")).studies.add(study)
    study.refresh_from_db()
    assert study.revision == revision
    recompute(study)
    replies, shown = read()
    assert replies == before[0]
    assert shown.items() >= before[1].items()
    ranked = rank_file(save(study, "votes", "csv", tmp_path))
    assert ratings(ranked["groups"]["Legal"]) == pytest.approx(ratings(replies[0]), abs=0.05)
    assert ratings(ranked["groups"]["Sales"]) == pytest.approx(ratings(replies[1]), abs=0.05)

    reopen_study(study, by=admin)
    run_jobs()
    assert get(admin, "rankings/team?group=Legal")["votes"] == 5 * 12
    assert get(admin, f"reports/{idle.email}")["predicted_from"] is None
    assert groups_shown(admin)[sellers[0].email] == "Legal"


def test_a_study_closed_by_version_1_lists_its_groups_but_ranks_without_them(study, teams, admin, tmp_path):
    close_study(study, by=admin)
    release_groups(study.voters.all())  # As the upgrade leaves them.
    recompute(study)
    study.refresh_from_db()
    assert not load_votes(study).table.group_of
    assert groups_shown(admin)["legal-0@example.org"] == "Legal"
    assert get(admin, "rankings/team?group=Legal")["votes"] == 3 * 12
    ranked = rank_file(save(study, "votes", "csv", tmp_path))
    assert ranked["groups"] == {}
    assert ratings(ranked["team"]) == pytest.approx(ratings(get(admin, "rankings/team")), abs=0.05)


def test_voters_imported_or_linked_after_the_close_join_the_groups_that_it_kept(study, teams, admin):
    (sales, _), (legal, _) = teams
    legal_id = legal.pk
    close_study(study, by=admin)
    delete_group(legal, by=admin)
    votes = [VoteRow(*MODELS[:2], Winner.MODEL_A, key=name, where="", voter=name) for name in ("ann", "bo")]
    store_bundle(study, Bundle(votes=votes, group_of={"ann": "legal"}), name="late")
    bo = make_person("bo", group=sales)
    link_voter(study.voters.get(name="bo"), bo, by=admin)
    change_group(bo, None, by=admin)
    groups = Membership(study).for_ranking()
    assert groups[study.voters.get(name="ann").pk] == legal_id
    assert groups[study.voters.get(person=bo).pk] == sales.pk
    assert list(Membership(study).listed().values()) == ["Legal", "Sales"]


def test_a_move_reaches_the_persons_own_ranking_without_a_vote_of_theirs(study, teams, admin, tmp_path):
    (sales, _), (_, lawyers) = teams
    run_jobs()
    before = ratings(get(lawyers[0], "rankings/me"))
    change_group(lawyers[0], sales, by=admin)
    run_jobs()
    after = ratings(get(lawyers[0], "rankings/me"))
    assert after != pytest.approx(before, abs=1)
    afresh = rank_file(save(study, "votes", "csv", tmp_path))["people"][lawyers[0].email]
    assert after == pytest.approx(ratings(afresh), abs=0.05)
