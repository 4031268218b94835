import pytest

from accounts.models import Group
from judges.editing import add_judge
from judges.trust.habits import length_wished
from rankings.boards import Results
from scenes.making import make_person, make_study, run_jobs, signed_in
from scenes.needs import public_data
from studies.models import Study
from tests.exchange.files import import_files
from tests.judges.verdicts import BASE, RIVAL, add_votes
from voting.voters import voter_for


def trust_page(person, name, **query):
    run_jobs()
    judge = Study.objects.get().voters.get(name=name)
    return signed_in(person).get(f"/studies/demo/judges/{judge.pk}/", query)


def test_mt_bench_gives_the_papers_agreement(db, admin):
    import_files("demo", public_data("mtbench/human.jsonl"), public_data("mtbench/answers.jsonl"))
    import_files("demo", public_data("mtbench/gpt4_pair.jsonl"), "--judge", "gpt-4")
    page = trust_page(admin, "gpt-4")
    trust = page.context["trust"]
    with_judge = trust.found.agreement.decided
    among_people = trust.among_people.decided
    assert with_judge.percent == pytest.approx(85, abs=3)
    assert among_people.percent == pytest.approx(81, abs=3)
    assert f"{with_judge.percent:.1f}%" in page.text
    assert f"{among_people.percent:.1f}%" in page.text
    assert "It judges its own model: gpt-4." in page.text
    assert trust.board.ranking[0].contestant.name == "gpt-4"
    assert "expert_17" in page.text


def test_new_verdicts_reach_the_judges_board_and_never_the_teams(db, member):
    study = make_study(prompts=30)
    add_votes(study, "A person", RIVAL, "L" * 30, by_judge=False)
    run_jobs()
    add_votes(study, "Judge", RIVAL, "W" * 30)
    page = trust_page(member, "Judge")
    assert page.context["trust"].board.ranking[0].contestant.name == RIVAL
    team = Results(study).team()
    assert (team.votes, team.ranking[0].contestant.name) == (30, BASE)
    assert "agrees with people <strong>0%" in page.text
    assert "clearly favours longer answers" in page.text
    assert "always picks" not in page.text


def test_imported_verdicts_that_always_pick_the_first_answer_are_flagged(db, member):
    add_votes(make_study(prompts=8), "Judge", RIVAL, "WL" * 4)
    assert "always picks the first answer" in trust_page(member, "Judge").text
    for path in ("judges/", "team/win-rates/"):
        assert "Always picks the first answer" in signed_in(member).get(f"/studies/demo/{path}").text


def test_each_dimension_has_a_board_of_its_own(db, member):
    study = make_study(prompts=8)
    add_votes(study, "Judge", RIVAL, "L" * 8, dimension="Length: concise")
    add_votes(study, "Judge", RIVAL, "W" * 8, dimension="Length: thorough")
    for dimension, best in (("", BASE), ("Length: thorough", RIVAL)):
        board = trust_page(member, "Judge", dimension=dimension).context["trust"].board
        assert (board.votes, board.ranking[0].contestant.name) == (8, best)


def test_a_member_sees_only_their_own_row_and_a_manager_only_their_groups(db, admin):
    study, support, sales = make_study(), Group.objects.create(name="Support"), Group.objects.create(name="Sales")
    people = {name: make_person(name, group=group) for name, group in (("a", support), ("b", support), ("c", sales))}
    for name, person in people.items():
        add_votes(study, name, RIVAL, "WWLL", by_judge=False)
        study.voters.filter(name=name).update(linked_to=voter_for(person, study))
    add_votes(study, "Stranger", RIVAL, "WWLL", by_judge=False)
    add_votes(study, "Judge", RIVAL, "WWWL")
    manager = make_person("manager", "manager")
    manager.managed_groups.add(support)

    def rows(reader):
        return {row.voter: row.judge.decided.percent for row in trust_page(reader, "Judge").context["page"]}

    assert rows(people["a"]) == {str(people["a"]): 75}
    assert set(rows(manager)) == {str(people["a"]), str(people["b"])}
    assert set(rows(admin)) == {*map(str, people.values()), "Stranger"}


@pytest.mark.parametrize(
    ("dimension", "guidance", "is_flagged"),
    [
        ("Length: concise", "", False),
        ("Length: thorough", "", True),
        ("", "Prefer concise answers.", False),
        ("", "Do not reward shorter answers.", True),
    ],
)
def test_a_judge_is_not_flagged_for_the_length_that_it_was_told_to_prefer(db, member, dimension, guidance, is_flagged):
    study = make_study(prompts=30)
    add_judge(study, "Judge", "language", by=None, system_prompt=guidance)
    add_votes(study, "A person", RIVAL, "W" * 30, by_judge=False)
    add_votes(study, "Judge", RIVAL, "L" * 30, dimension=dimension)
    assert ("It was told to prefer shorter answers" in trust_page(member, "Judge").text) != is_flagged
    assert ("Favours shorter answers" in signed_in(member).get("/studies/demo/judges/").text) == is_flagged


@pytest.mark.parametrize(
    ("clause", "length"),
    [
        ("As long as both are correct prefer the concise one", "shorter"),
        ("Avoid overly verbose answers", "shorter"),
        ("Prefer the less wordy answer", "shorter"),
        ("Penalise terse answers", "longer"),
        ("Do not penalise short answers", ""),
        ("Avoid favouring longer answers", ""),
        ("Give a brief reason for your choice", ""),
    ],
)
def test_guidance_on_length_is_read_as_it_is_meant(clause, length):
    assert length_wished(clause) == length
