import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from plans.decision.running_costs import failure_rates, mean_costs, rate
from scenes.making import make_study
from scenes.simulations.teams import Team
from studies.models import Reply
from tests.plans.decision.teams import page, store_votes


def test_the_cheapest_good_enough_model_follows_the_margin_and_unknown_is_not_free(manager):
    study, team = make_study(prompts=0), Team.draw(0, models=4, personal=0)
    team.taste[:] = [1, 0.6, 0.9, -2]
    answers = [
        AnswerRow(PromptRow(turns=(f"Question {number}?",)), f"model {model:05}", ("Yes.",), "", "", latency, cost)
        for number in range(3)
        for model, (latency, cost) in enumerate([(900, 0.02), (2000, 0.001), (None, None), (100, 0.0)])
    ]
    store_bundle(study, Bundle(answers=answers), name="answers")
    store_votes(study, team.random_votes(60))
    narrow, wide = page(manager, "?margin=40"), page(manager, "?margin=150")
    assert "model 00000 is the cheapest model that is good enough, with 95% certainty: $20.00 for 1,000" in narrow
    assert "model 00001 is the cheapest model that is good enough, with 95% certainty: $1.00 for 1,000" in wide
    assert "model 00000 is the fastest model that is good enough, with 95% certainty: 0.9 s a reply" in wide
    assert "Unknown, and so not considered: model 00002." in wide


def test_prices_entered_later_apply_to_counted_tokens(study):
    priced = study.contestants.first()
    Reply.objects.update(input_tokens=1000, output_tokens=500)
    study.contestants.filter(pk=priced.pk).update(input_price=2, output_price=10)
    costs = mean_costs(study)
    assert {model: cost.value for model, cost in costs.items()} == {str(priced.pk): pytest.approx(0.007)}


def test_failures_come_from_calls_and_are_unknown_for_files_without_any(study):
    live, uploaded, _ = study.contestants.all()
    for status in ("complete", "refused", "complete", "failed", "cancelled"):
        study.calls.create(contestant=live, purpose="prompt_set", status=status)
    assert failure_rates(study) == {str(live.pk): rate(1, 4)}
    Reply.objects.filter(answer=uploaded.answers.first()).update(status="empty")
    assert failure_rates(study)[str(uploaded.pk)] == rate(1, 4)


@pytest.mark.parametrize(
    ("hits", "count", "low", "high"), [(0, 1, 0, 79.3451), (3, 40, 2.5836, 19.8642), (7, 7, 64.5670, 100)]
)
def test_rates_have_wilsons_interval(hits, count, low, high):
    assert (rate(hits, count).low, rate(hits, count).high) == pytest.approx((low, high), abs=1e-4)
