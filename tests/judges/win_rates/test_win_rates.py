import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from scenes.making import Api, make_study, signed_in
from scenes.needs import public_data
from studies.models import Study
from tests.exchange.files import import_files
from tests.judges.verdicts import BASE, RIVAL, THIRD, add_votes

PAGE = "/studies/demo/team/win-rates/"


def winrate(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command("winrate", "--study", "demo", *arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def rows(*arguments, baseline=BASE):
    found = json.loads(winrate("--baseline", baseline, "--json", *arguments)[0])
    return {row["model"]: (row["wins"], row["ties"], row["losses"], row["win_rate"]) for row in found}


@pytest.fixture
def judged(db):
    study = make_study(prompts=4)
    add_votes(study, "A person", RIVAL, "WWTL", by_judge=False)
    add_votes(study, "Rubric", RIVAL, "WWWW", dimension="Length: concise")
    add_votes(study, "Rubric", RIVAL, "WL", dimension="Tone: friendly")
    add_votes(study, "Reward", RIVAL, "WLLL")
    return study


def test_alpaca_eval_gives_the_published_counts_and_win_rates(db):
    import_files("demo", *sorted(public_data("alpaca-eval").iterdir()), "--judge", "gpt-4")
    published = {
        "gpt4": (761, 12, 32, pytest.approx(95.280, abs=5e-4)),
        "vicuna-13b": (566, 2, 237, pytest.approx(70.435, abs=5e-4)),
    }
    assert rows("--judge", "GPT-4", baseline="text_davinci_003") == rows(baseline="text_davinci_003") == published
    out, err = winrate("--baseline", "text_davinci_003")
    assert "95.3%" in out
    assert "95.280%" in winrate("--baseline", "text_davinci_003", "--decimals", "3")[0]
    assert "judges' verdicts: gpt-4" in err


def test_peoples_votes_are_the_default_and_every_other_model_has_a_row(judged):
    assert rows() == {RIVAL: (2, 1, 1, 62.5), THIRD: (0, 0, 0, None)}
    assert rows(baseline=RIVAL)[BASE] == (1, 1, 2, 37.5)
    assert rows("--ties", "no_win")[RIVAL][3] == 50
    assert not winrate("--baseline", BASE)[1]


def test_judges_are_averaged_over_dimensions_and_then_with_each_other(judged):
    assert rows("--judge", "Rubric")[RIVAL] == (5, 0, 1, 75)
    assert rows("--by", "judges")[RIVAL] == (6, 0, 4, 50)
    assert rows("--dimension", "tone: friendly")[RIVAL] == (1, 0, 1, 50)
    assert rows("--dimension", "overall")[RIVAL] == (1, 0, 3, 25)


def test_someone_left_out_of_the_team_is_left_out_of_win_rates(judged):
    add_votes(judged, "Careless", RIVAL, "LLLL", by_judge=False)
    judged.voters.filter(name="Careless").update(excluded_at=timezone.now())
    assert rows()[RIVAL] == (2, 1, 1, 62.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--baseline", "nobody"], f"no model 'nobody'. Its models: {BASE}"),
        (["--baseline", BASE, "--judge", "A person"], "Its judges: Rubric, Reward"),
        (["--baseline", BASE, "--dimension", "Wit"], "Its dimensions: Length: concise"),
        (["--baseline", BASE, "--by", "people", "--judge", "Rubric"], "one or the other"),
    ],
)
def test_a_wrong_name_is_answered_with_the_right_ones(judged, arguments, message):
    with pytest.raises(CommandError, match=message):
        winrate(*arguments)


def test_the_page_the_export_and_the_api_give_the_same_figure(judged, member):
    client, query = signed_in(member), {"baseline": BASE, "by": "judge:Rubric", "ties": "dropped"}
    page = client.get(PAGE, query).text
    for words in ("a win rate of 75.0%", "wins / (wins + losses)", "Average of the judges", "Tone: friendly"):
        assert words in page
    exported = client.get("/studies/demo/team/win-rates.csv", query).getvalue().decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(exported)))["win_rate"] == "75.0"
    best = Api(member).get("/studies/demo/win-rates", baseline=BASE, judge="Rubric", ties="dropped").json()[0]
    assert (best["win_rate"], best["judges"], best["formula"]) == (75, ["Rubric"], "wins / (wins + losses)")


def test_a_models_name_stays_text_in_the_export(judged, member):
    judged.contestants.filter(name=RIVAL).update(name="=1+1")
    assert b"\n'=1+1," in signed_in(member).get("/studies/demo/team/win-rates.csv").getvalue()


def test_the_page_says_what_to_do_when_there_is_nothing_to_show(db, member):
    study = Study.objects.create(slug="demo", name="Empty")
    assert "need two models" in signed_in(member).get(PAGE).text
    study.delete()
    make_study()
    page = signed_in(member).get(PAGE, {"baseline": "gone", "ties": "x"}).text
    assert "no model &#x27;gone&#x27;" in page
    assert "collect more votes" in page
