import pytest

from judges.profiles import add_profile, add_variant
from judges.win_rates.asking import ask
from scenes.making import add_answers, make_study, run_jobs, signed_in
from scenes.providers.fake import Behaviour, FakeProvider
from studies.contestants import add_contestant
from studies.models import Endpoint
from tests.judges.scenes import judge_at, run


@pytest.fixture
def provider(transactional_db):
    with FakeProvider({}) as provider:
        yield provider


def test_the_trust_page_flags_a_judge_that_always_picks_the_first_answer(provider, member):
    judge = judge_at(make_study(prompts=2), provider, Behaviour('{"verdict": "A"}'))
    run(judge)
    run_jobs()
    page = signed_in(member).get(f"/studies/demo/judges/{judge.voter.pk}/")
    assert "This judge always picks the first answer" in page.text
    assert page.context["trust"].board.votes == 6
    best = ask(judge.voter.study, "").records()[0]
    assert (best["wins"], best["ties"], best["losses"], best["win_rate"]) == (0, 2, 0, 50)


def test_a_prompted_variant_is_judged_on_its_own_profile_and_averaged_with_a_reward_model(provider):
    study = make_study(prompts=0)
    endpoint = Endpoint.objects.create(name="Test server", base_url=provider.base_url)
    plain = add_contestant(study, "Plain", endpoint=endpoint, model_id="plain")
    both = add_profile(study, ["Length: concise", "Tone: friendly"])
    add_variant(plain, add_profile(study, ["Length: concise"]), "Concise", by=None)
    add_variant(plain, both, "Both", by=None)
    models = ["Concise", "Both", "Plain"]
    add_answers(study, range(2), models, shortest_first=models)
    run(judge_at(study, provider, profile=both), baseline_id=plain.pk)  # It finds longer answers friendlier.
    run(judge_at(study, provider, Behaviour(), name="reward", kind="reward", route="classify"), baseline_id=plain.pk)

    def rates(**asked):
        return {row["model"]: row["win_rate"] for row in ask(study, "Plain", **asked).records()}

    assert rates(judge="referee") == {"Concise": 100, "Both": 50}
    assert rates(judge="reward") == {"Concise": 0, "Both": 0}
    assert rates() == {"Concise": 50, "Both": 25}
