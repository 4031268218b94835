import pytest
from django.utils import timezone

from reports.team.head_to_head import Record
from scenes.making import MODELS, Api, make_person, make_study, next_ballot, run_jobs, signed_in, vote_for
from studies.models import Reply, Study
from tests.rankings.scenes import add_group, add_votes, sheets, text_of
from voting.ballots.casting import cast_vote
from voting.models import Ballot

PAIR = MODELS[:2]


@pytest.fixture
def study(db):
    return make_study(models=PAIR)


def pair_path(study):
    return "team/head-to-head/{}/{}/".format(*study.contestants.values_list("pk", flat=True))


def comment_on_a_ballot(person, study, comment):
    ballot = next_ballot(person, study)
    cast_vote(ballot, "left", reasons=["concise"], comment=comment)
    return ballot


def test_only_a_lead_beyond_chance_is_clear():
    records = [Record(5, 0), Record(6, 0), Record(60, 40), Record(61, 39), Record(527, 473), Record(467, 533)]
    assert [record.is_clear for record in records] == [False, True, False, True, False, True]
    assert (Record(5, 0).shade, Record(1, 1, 1, 1).percent) == ("up1", 50)


def test_the_matrix_and_its_cells_count_the_same_votes(study, manager):
    add_group(study, "Sales", 2, PAIR, count=10)
    add_votes(study, make_person("contrary"), PAIR[::-1], count=3)
    add_votes(study, make_person("unimpressed"), PAIR, count=1, choice="both_bad")
    run_jobs()
    matrix = signed_in(manager).get("/studies/demo/team/head-to-head/").text
    assert f"{PAIR[0]} against {PAIR[1]}: won 20, lost 3, of 24" in matrix
    assert pair_path(study) in matrix
    assert f"Of 24 votes, {PAIR[0]} won 20 and {PAIR[1]} won 3. Both were bad in 1." in text_of(
        manager, pair_path(study)
    )


def test_names_and_comments_reach_only_the_voters_own_managers(study, member, manager):
    (sales, [seller]), (_, [helper]) = (add_group(study, name, 1, PAIR, count=0) for name in ("Sales", "Support"))
    for person, comment in [(seller, "Pithy <b>"), (helper, "Verbose"), (make_person("third"), "")]:
        comment_on_a_ballot(person, study, comment)
    limited = make_person("limited", "manager")
    limited.managed_groups.add(sales)
    Study.objects.update(closed_at=timezone.now())
    run_jobs()
    planted = ("Pithy &lt;b&gt;", seller.email, "Verbose", helper.email, "More concise")
    seen = [[each in text_of(reader, pair_path(study)) for each in planted] for reader in (member, limited, manager)]
    assert seen == [[False] * 4 + [True], [True, True, False, False, True], [True] * 5]


def test_answers_and_explained_prompts_wait_until_the_study_closes(study, member, manager):
    for name in ("one", "two"):
        comment_on_a_ballot(make_person(name), study, "The short one")
    run_jobs()
    for reader in (member, manager):
        assert not any(each in text_of(reader, pair_path(study)) for each in ("Question ", "Answer "))
    Study.objects.update(closed_at=timezone.now())
    assert all(each in text_of(member, pair_path(study)) for each in ("Question ", "Answer "))


def test_answers_are_formatted_as_voters_saw_them_and_their_html_stays_text(study, member, admin):
    comment_on_a_ballot(member, study, "")
    Reply.objects.update(text="**Bold** <script>x</script>")
    run_jobs()
    html = signed_in(admin).get(f"/studies/demo/{pair_path(study)}").text
    assert ("<strong>Bold</strong> &lt;script&gt;" in html, html.count("Question ")) == (True, 1)


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_comment_on_an_own_task_is_never_shown_nor_a_private_tasks_text(study, member, admin, is_shared):
    ballot = comment_on_a_ballot(member, study, "My private note")
    Ballot.objects.update(kind=Ballot.Kind.OWN_TASK)
    study.prompts.filter(pk=ballot.prompt_id).update(is_private=not is_shared, is_dealable=False, author=member)
    Study.objects.update(closed_at=timezone.now())
    run_jobs()
    text = text_of(admin, pair_path(study))
    assert ("private note" in text, "Question " in text, "Answer " in text) == (False, is_shared, is_shared)


@pytest.mark.parametrize("role", ["member", "manager", "admin"])
def test_a_readers_own_blind_votes_move_no_count_that_they_see(study, role):
    add_group(study, "Sales", 2, PAIR, count=4)
    reader = make_person("reader", role)
    vote_for(reader, study, PAIR, times=2)
    run_jobs()
    assert "Of 8 votes" in text_of(reader, pair_path(study))
    assert "won 8, lost 0" in signed_in(reader).get("/studies/demo/team/head-to-head/").text
    assert sheets(reader, "team/share/report.xlsx")["Head to head"][1][2] == 8
    assert "0–0–8" in text_of(reader, "team/win-rates/")
    assert Api(reader).get("/studies/demo/win-rates").json()[0]["losses"] == 8
    assert role == "member" or f"{PAIR[0]} Few votes 8" in text_of(reader, "team/participation/")
    Study.objects.update(closed_at=timezone.now())
    assert "Of 10 votes" in text_of(reader, pair_path(study))
    assert "0–0–10" in text_of(reader, "team/win-rates/")


def test_a_lone_colleagues_votes_are_not_laid_out_for_a_member(study, member, colleague):
    add_votes(study, colleague, PAIR)
    run_jobs()
    for path in ("team/head-to-head/", pair_path(study), pair_path(study).rsplit("/", 2)[0] + "/"):
        assert "would show how they voted" in text_of(member, path)
    assert "Head to head" not in sheets(member, "team/share/report.xlsx")


def test_win_rates_keep_back_a_lone_colleagues_votes_too(study, member, colleague, manager):
    add_votes(study, colleague, PAIR)
    text = text_of(member, "team/win-rates/")
    assert ("would show how they voted" in text, "0–0–12" in text) == (True, False)
    assert [Api(each).get("/studies/demo/win-rates").status_code for each in (member, manager)] == [409, 200]
    download = "/studies/demo/team/win-rates.csv"
    assert [",12," in signed_in(each).get(download).getvalue().decode() for each in (member, manager)] == [False, True]
    add_votes(study, manager, PAIR)
    assert "0–0–24" in text_of(member, "team/win-rates/")


def test_a_blind_reader_who_alone_has_voted_is_told_why_there_are_no_counts(study, member):
    vote_for(member, study, PAIR, times=2)
    run_jobs()
    assert "after a colleague’s first votes. Your own votes are left out" in text_of(member, "team/head-to-head/")
    assert "Nobody else has compared" in text_of(member, "team/win-rates/")
