import re

import numpy as np
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from rankings.boards import Results
from rankings.parts import HEAT_MAP
from rankings.stats import conduct
from rankings.stats.table import VoteTable
from reports.sharing.records import request_freeze
from scenes.making import MODELS, make_person, run_jobs, signed_in
from studies.models import Study
from tests.rankings.scenes import add_group, add_votes, text_of
from voting.models import Vote


def test_the_heat_map_marks_who_really_differs_and_can_be_sorted_and_searched(study, manager):
    add_group(study, "Sales", 6, MODELS, count=24)
    add_votes(study, make_person("zealot"), MODELS[::-1], count=36)
    run_jobs()
    text, last = text_of(manager, "team/heat-map/"), study.contestants.get(name=MODELS[2])
    assert text.index("zealot") < text.index("sales-0")
    assert set(Results(study).team_part(HEAT_MAP).people[str(study.voters.last().pk)].marks) >= {"+", "-"}
    for sort, zealot_first in [(last.pk, True), (study.contestants.first().pk, False), ("name", False), ("x", True)]:
        text = text_of(manager, f"team/heat-map/?sort={sort}")
        assert (text.index("zealot") < text.index("sales-0")) == zealot_first
    found = text_of(manager, "team/heat-map/?search=SALES")
    assert ("sales-5" in found, "zealot" in found) == (True, False)


def test_the_heat_map_shows_no_difference_between_people_who_only_differ_by_luck(study, manager):
    add_group(study, "Sales", 40, MODELS, count=18)
    votes = list(study.votes.order_by("pk"))
    random = np.random.default_rng(0)
    for vote in votes:
        vote.choice = vote.choice if random.random() < 0.75 else {"left": "right", "right": "left"}[vote.choice]
    Vote.objects.bulk_update(votes, ["choice"])
    run_jobs()
    marks = "".join(row.marks for row in Results(study).team_part(HEAT_MAP).people.values())
    assert (len(marks), marks.count("+") + marks.count("-") <= 3) == (120, True)


def test_a_manager_of_one_group_sees_no_other_name_in_any_report(study):
    sales, _ = add_group(study, "Sales", 2, MODELS)
    _, helpers = add_group(study, "Support", 3, MODELS[::-1])
    make_person("support-idle", group=helpers[0].group)
    helpers[0].voters.update(excluded_at=study.created_at, excluded_reason="support-reason")
    limited = make_person("limited", "manager")
    limited.managed_groups.add(sales)
    run_jobs()
    for path in ("team/heat-map/", "team/participation/", "team/share/whole/", "team/share/report.html"):
        assert ("sales-1" in text_of(limited, path), "support-" in text_of(limited, path)) == (True, False)


def test_participation_counts_those_who_never_came_and_flags_odd_voting(study, manager):
    add_group(study, "Sales", 3, MODELS, count=24, seconds=15)
    add_votes(study, make_person("lefty"), MODELS, count=24, choice="left", seconds=15)
    add_votes(study, make_person("speedy"), MODELS, count=12, seconds=0.7)
    study.contestants.create(name="Latecomer", key="latecomer", position=9)
    run_jobs()
    text = text_of(manager, "team/participation/")
    assert "4 of 6 people have reached the goal of 20 votes, and 1 has not voted at all" in text
    assert "lefty@example.org One-sided: chose A 24 of 24 times" in text
    assert "speedy@example.org Very fast: 12 of 12 votes" in text
    assert ("2 people are flagged" in text, "Latecomer Few votes" in text) == (True, True)
    assert "they chose the same one" in text


def test_honest_teams_are_rarely_flagged_even_at_the_edge_of_what_is_honest():
    random, alarms, voters = np.random.default_rng(0), 0, np.repeat(np.arange(100), 40).astype(str).tolist()
    for _ in range(60):
        winner = np.where(random.random(4000) < conduct.HONEST_LEAN, "model_a", "model_b").tolist()
        table = VoteTable.build(model_a=["x"] * 4000, model_b=["y"] * 4000, winner=winner, voter=voters)
        hasty = conduct.hasty(table, np.ones(4000, bool), random.random(4000) < conduct.HONEST_HASTE)
        alarms += (conduct.one_sided(table, np.full(4000, 0.5)) | hasty).any()
    assert alarms <= 60 * conduct.FALSE_ALARMS


def test_a_file_that_always_lists_the_better_model_first_flags_nobody():
    table = VoteTable.build(model_a=["x"] * 50, model_b=["y"] * 50, winner=["model_a"] * 48 + ["model_b"] * 2)
    assert [conduct.one_sided(table, np.full(50, chance))[0] for chance in (0.5, 0.95)] == [True, False]


def test_an_exclusion_is_visible_logged_and_reversible(study, admin, member):
    add_group(study, "Sales", 2, MODELS)
    voter = add_votes(study, make_person("lefty"), MODELS, choice="left")
    client, path = signed_in(admin), f"/studies/demo/team/participation/{voter.pk}"
    assert "required" in client.post(f"{path}/exclude/").text
    client.post(f"{path}/exclude/", {"reason": "Clicked through"})
    run_jobs()
    assert "left 1 person out of this result: lefty@example.org (Clicked through)" in text_of(admin, "team/")
    assert all(words in text_of(member, "team/") for words in ("left 1 person out of this result.", "after 24 votes"))
    client.post(f"{path}/include/")
    run_jobs()
    assert ("after 36 votes" in text_of(member, "team/"), "left 1" in text_of(member, "team/")) == (True, False)
    events = AuditEvent.objects.filter(actor=admin, person=voter.person).order_by("pk")
    assert [event.action for event in events] == ["voter excluded", "voter included"]


def test_no_reports_queries_grow_with_people_or_votes(study, manager):
    client, counts = signed_in(manager), []
    first, second = study.contestants.values_list("pk", flat=True)[:2]
    request_freeze(study, add_votes(study, manager, MODELS), by=manager)
    request_freeze(study, None, by=manager)
    run_jobs()
    for name, size in [("Sales", 3), ("Support", 15)]:
        group, _ = add_group(study, name, size, MODELS[:: 1 if size == 3 else -1], count=2 * size, comment="Why")
        record = request_freeze(study, None, by=manager)
        run_jobs()
        team = ["", f"?group={group.pk}", "decision/", "head-to-head/", f"head-to-head/{first}/{second}/", "heat-map/"]
        team += ["participation/", "share/", "share/whole/", "share/report.html", "share/report.xlsx"]
        paths = [*(f"team/{path}" for path in team), f"frozen/{record.pk}/", f"frozen/{record.pk}/report.xlsx"]
        counts.append({})
        for number, path in enumerate([*paths, f"people/{manager.voters.get().pk}/share/whole/"]):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(f"/studies/demo/{path}").status_code == 200
            counts[-1][number] = len(queries)
    assert counts[0] == counts[1]


def test_people_are_summed_up_by_group_paged_and_narrowed(study, manager):
    sales, _ = add_group(study, "Sales", 3, MODELS, count=24)
    legal, _ = add_group(study, "Legal", 3, MODELS[::-1], count=12)
    for number in range(24):
        make_person(f"idle-{number}", group=legal)
    run_jobs()

    def listed(query):
        return set(re.findall(r"([\w-]+)@example.org", text_of(manager, f"people/?{query}")))

    assert f"Legal 3 of 27 {MODELS[2]} Sales 3 of 3 {MODELS[0]}" in text_of(manager, "people/")
    assert (len(listed("")), len(listed("") | listed("page=2"))) == (25, 31)
    assert listed(f"group={sales.pk}") == listed("stage=reached") == {"sales-0", "sales-1", "sales-2"}
    assert listed(f"group={legal.pk}&stage=short&search=-1") == {"legal-1"}
    assert "Nobody matches" in text_of(manager, "people/?group=none")


def test_the_old_addresses_open_the_same_page(study, manager):
    add_group(study, "Sales", 3, MODELS, count=24)
    run_jobs()
    assert text_of(manager, "team/participation/?search=sales") == text_of(manager, "people/?search=sales")
    assert "3 of 4 people have reached the goal" in text_of(manager, "team/heat-map/")


def test_a_withheld_person_is_listed_with_their_votes_and_nothing_of_how_they_voted(study, admin):
    Study.objects.update(personal_reports="opt_in")
    group, (sharer, *_) = add_group(study, "Sales", 2, MODELS, count=24)
    sharer.voters.update(shares_report=True)
    lefty = add_votes(study, make_person("lefty", group=group), MODELS, count=24, choice="left")
    run_jobs()
    text = text_of(admin, "people/")
    html = signed_in(admin).get("/studies/demo/people/").text
    assert "lefty@example.org Sales 24 Not shared" in text
    assert f"{sharer} Sales 24 {MODELS[0]}" in text
    assert not re.search("One-sided|flagged", text)
    assert (f"/{lefty.pk}/" in html, f"/people/{sharer.voters.get().pk}/" in html) == (False, True)
    assert "lefty" not in text_of(admin, "team/heat-map/")
    exclusion = signed_in(admin).post(f"/studies/demo/team/participation/{lefty.pk}/exclude/", {"reason": "Why"})
    assert exclusion.status_code == 403


def test_where_groups_differ_a_row_of_the_heat_map_has_its_groups_shades(study, manager):
    add_group(study, "Sales", 6, MODELS, count=24)
    legal, _ = add_group(study, "Legal", 3, MODELS[::-1], count=24)
    add_votes(study, make_person("novice", group=legal), MODELS[::-1], count=1)
    run_jobs()
    html = signed_in(manager).get("/studies/demo/team/heat-map/?search=novice").text
    assert "Own taste" not in html
    assert re.findall(rf'<td class="(up|down)\d" title="{MODELS[2]}', html) == ["down", "up"]  # The team, and theirs.
